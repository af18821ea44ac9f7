// The histories, masks and lists that go with a set of rows.
#pragma once

#include "cases.h"
#include "rows.h"

using History = std::vector<int32_t>;
using Mask = std::vector<uint32_t>; // empty for none

const History &history_for(const HistorySpec &spec, RowSet &rows);

// At least one, to be used in turn.
const std::vector<Mask> &masks_for(const MaskSpec &spec, RowSet &rows);

using Ids = std::vector<int32_t>;

// Distinct, and so at most n_vocab of them.
Ids random_ids(size_t count, size_t n_vocab, unsigned seed);
std::vector<float> random_biases(size_t count);

// Everything but the row and the mask that a contestant is given.
struct Inputs {
    static constexpr size_t n_draft = 3;
    static constexpr size_t chore_tokens = 16; // accepted or rolled back at a time

    Inputs(const Case &timed_case, RowSet &rows);

    // Proposes the row's top token at every position, if the work needs a draft.
    void draft_from(const float *row, sampling_isa isa);

    // The same entries for every contestant.
    Ids list(const std::string &setting) const;

    const Case &timed;
    const size_t n_vocab;
    const History &history;
    Ids ids, bias_ids, named, draft;
    std::vector<float> biases, draft_probs;
    std::vector<std::string> stop_strings, pieces;
    size_t n_logits;
    double temperature, top_p;
    size_t top_k;
};
