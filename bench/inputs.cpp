#include "inputs.h"

#include "ours.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <random>
#include <stdexcept>
#include <tuple>
#include <unordered_set>

namespace
{

size_t mask_words(size_t n_vocab)
{
    return (n_vocab + 31) / 32;
}

// Drawn from the rows without replacement, so that penalties fall on tokens that run high.
History draw_from_rows(size_t count, const Matrix &rows)
{
    Workspace work = make_workspace(rows.n_vocab);
    Sampler sampler = make_sampler({}, rows.n_vocab, 0);
    Mask unseen(mask_words(rows.n_vocab), UINT32_MAX);
    sampling_step step = step_for(unseen);
    History tokens(count);
    for (size_t i = 0; i < tokens.size(); i++) {
        check(sampling_next_with(work.get(), sampler.get(), rows.row(i % rows.n_rows), rows.dtype,
                                 rows.n_vocab, &step, nullptr, &tokens[i]),
              sampler);
        unseen[static_cast<size_t>(tokens[i]) / 32] &= ~(1u << tokens[i] % 32);
    }
    return tokens;
}

// Drawing is slow, so the rarest tokens are random, as are all those of rows unlike a model's.
History draw_distinct(size_t count, RowSet &rows)
{
    const size_t n_vocab = rows.matrix().n_vocab;
    const size_t most_draws = !rows.typical ? 0 : n_vocab > 1'000'000 ? 200 : 5000;
    count = std::min(count, n_vocab);
    History tokens = draw_from_rows(std::min(count, most_draws), rows.matrix());
    const std::unordered_set<int32_t> drawn(tokens.begin(), tokens.end());
    for (int32_t id : random_ids(count, n_vocab, 0))
        if (tokens.size() < count && !drawn.count(id))
            tokens.push_back(id);
    return tokens;
}

// Like text: new tokens arrive steadily, old ones recur by Zipf's law, and phrases repeat. It ends
// inside a repeat, so that DRY and the n-gram ban have something to find.
History make_history(const HistorySpec &spec, RowSet &rows)
{
    const size_t phrase = 8, body = spec.n_tokens - phrase;
    const History distinct = draw_distinct(spec.n_distinct, rows);
    std::mt19937 random;
    std::uniform_real_distribution<double> unit;
    History history;
    size_t n_seen = 0, copy_from = 0, copy_end = 0;
    while (history.size() < body) {
        if (copy_from == copy_end && history.size() > phrase && unit(random) < 0.03) {
            copy_from = random() % (history.size() - phrase);
            copy_end = copy_from + phrase;
        }
        if (n_seen * body < distinct.size() * (history.size() + 1))
            history.push_back(distinct[n_seen++]);
        else if (copy_from < copy_end)
            history.push_back(history[copy_from++]);
        else
            history.push_back(
                distinct[static_cast<size_t>(std::pow(n_seen + 1, unit(random))) - 1]);
    }
    for (size_t i = 0; i < phrase; i++)
        history.push_back(history[body / 2 + i]);
    return history;
}

// The file is a count of words, then masks of that many words, all as little-endian uint32.
std::vector<Mask> load_masks(const std::filesystem::path &path, size_t n_vocab)
{
    std::ifstream file(path, std::ios::binary);
    auto read = [&](uint32_t *words, size_t count) {
        return !file.read(reinterpret_cast<char *>(words), static_cast<std::streamsize>(count * 4))
                    .fail();
    };
    uint32_t n_words = 0;
    std::vector<Mask> masks;
    if (read(&n_words, 1) && n_words >= mask_words(n_vocab) && n_words <= SAMPLING_LIMIT_VOCAB / 32)
        for (Mask mask(n_words); read(mask.data(), n_words);)
            if (std::any_of(mask.data(), mask.data() + n_vocab / 32, [](uint32_t w) { return w; }))
                masks.emplace_back(mask.data(), mask.data() + mask_words(n_vocab));
    if (masks.empty())
        throw std::runtime_error(path.string() + " has no mask for these rows");
    std::shuffle(masks.begin(), masks.end(), std::mt19937());
    return masks;
}

std::vector<Mask> random_masks(double share_allowed, size_t n_vocab)
{
    std::mt19937 random;
    std::geometric_distribution<size_t> gap(share_allowed);
    std::vector<Mask> masks(7, Mask(mask_words(n_vocab)));
    for (Mask &mask : masks)
        for (size_t id = gap(random) % n_vocab; id < n_vocab; id += 1 + gap(random))
            mask[id / 32] |= 1u << id % 32;
    return masks;
}

std::vector<Mask> make_masks(const MaskSpec &spec, RowSet &rows)
{
    size_t n_vocab = rows.matrix().n_vocab;
    switch (spec.kind) {
    case MaskSpec::scattered:
        return random_masks(spec.share_allowed, n_vocab);
    case MaskSpec::every_16th:
        return {Mask(mask_words(n_vocab), 0x00010001)};
    case MaskSpec::recorded:
        return load_masks(rows.masks_file, n_vocab);
    case MaskSpec::none:
        break;
    }
    return {Mask()};
}

// Few letters, so that the text often runs into the start of a stop string. None is completed.
std::vector<std::string> random_words(size_t count, size_t least_size, const char *ending)
{
    std::mt19937 random(static_cast<unsigned>(least_size));
    std::vector<std::string> words(count);
    for (std::string &word : words) {
        std::generate_n(std::back_inserter(word), least_size + random() % 6,
                        [&] { return " \netaoin"[random() % 8]; });
        word += ending;
    }
    return words;
}

} // namespace

const History &history_for(const HistorySpec &spec, RowSet &rows)
{
    static std::map<std::tuple<const RowSet *, size_t, size_t>, History> made;
    History &history = made[{&rows, spec.n_tokens, spec.n_distinct}];
    if (history.size() != spec.n_tokens)
        history = make_history(spec, rows);
    return history;
}

const std::vector<Mask> &masks_for(const MaskSpec &spec, RowSet &rows)
{
    static std::map<std::tuple<size_t, MaskSpec::Kind, double, std::string>, std::vector<Mask>>
        made;
    auto &masks = made[{rows.matrix().n_vocab, spec.kind, spec.share_allowed, rows.masks_file}];
    if (masks.empty())
        masks = make_masks(spec, rows);
    return masks;
}

Ids random_ids(size_t count, size_t n_vocab, unsigned seed)
{
    static std::map<size_t, Ids> shuffles;
    Ids &all = shuffles[n_vocab];
    if (all.empty()) {
        all.resize(n_vocab);
        std::iota(all.begin(), all.end(), 0);
        std::shuffle(all.begin(), all.end(), std::mt19937());
    }
    count = std::min(count, n_vocab);
    const int32_t *first = all.data() + std::mt19937(seed)() % (n_vocab - count + 1);
    return {first, first + count};
}

std::vector<float> random_biases(size_t count)
{
    std::mt19937 random;
    std::vector<float> biases(count);
    for (float &bias : biases)
        bias = std::uniform_real_distribution<float>(-5, 5)(random);
    return biases;
}

Inputs::Inputs(const Case &timed_case, RowSet &rows)
    : timed(timed_case), n_vocab(rows.matrix().n_vocab), history(history_for(timed.history, rows)),
      ids(random_ids(timed.step.n_ids, n_vocab, 1)),
      bias_ids(random_ids(timed.step.n_biases, n_vocab, 2)),
      named(random_ids(timed.logprobs ? timed.logprobs->n_named : 0, n_vocab, 3)),
      biases(random_biases(bias_ids.size())), n_logits(ids.empty() ? n_vocab : ids.size()),
      temperature(value_or(timed.settings, "temperature", 1)),
      top_p(value_or(timed.settings, "top_p", 0.95)),
      top_k(std::min(n_vocab, static_cast<size_t>(value_or(timed.settings, "top_k", 40))))
{
    if (!timed.step.shuffled)
        std::sort(ids.begin(), ids.end());
    if (timed.work == Work::stop_set_up || timed.work == Work::stop_feed) {
        stop_strings = random_words(timed.n_stop_strings, 3, ":");
        pieces = random_words(256, 1, "");
    }
}

void Inputs::draft_from(const float *row, sampling_isa isa)
{
    if (timed.work != Work::verify && timed.work != Work::verify_probs)
        return;
    sampling_workspace *work = shared_workspace(n_vocab, isa);
    int32_t top;
    check(sampling_argmax(work, row, SAMPLING_F32, n_vocab, &top));
    draft.assign(n_draft, top);
    if (timed.work == Work::verify)
        return;
    draft_probs.resize(n_draft * n_vocab);
    for (size_t i = 0; i < n_draft; i++)
        check(sampling_softmax(work, row, SAMPLING_F32, n_vocab, 1.2 * temperature,
                               &draft_probs[i * n_vocab], n_vocab));
}

// A quarter of the vocabulary at most, so that bans leave tokens to draw.
Ids Inputs::list(const std::string &setting) const
{
    return random_ids(std::min(timed.lists.at(setting), (n_vocab + 3) / 4), n_vocab,
                      std::accumulate(setting.begin(), setting.end(), 0u));
}
