// What is timed.
#pragma once

#include <sampling/sampling.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

using Settings = std::map<std::string, double>; // by the library's names

inline double value_or(const Settings &settings, const std::string &name, double fallback)
{
    auto found = settings.find(name);
    return found == settings.end() ? fallback : found->second;
}

enum class Cache {
    warm,
    cold
};

// A field of 0 sets no target.
struct Target {
    double avx512_reads = 0; // NEON is held to the AVX2 figure
    double avx2_reads = 0;
    double cold_reads = 0;
    double speedup = 0; // over the peer

    double reads(sampling_isa isa, Cache cache) const;
};

struct HistorySpec {
    size_t n_tokens = 0;
    size_t n_distinct = 0;
};

struct MaskSpec {
    enum Kind {
        none,
        scattered,
        every_16th,
        recorded
    };
    Kind kind = none;
    double share_allowed = 0; // of a scattered mask, whose ids are random
};

struct LogprobsSpec {
    sampling_logprobs_mode mode = SAMPLING_LOGPROBS_RAW;
    size_t n_top = 0;
    size_t n_named = 0; // each with its rank
    bool entropy = false;
};

// Random inputs of one call.
struct StepSpec {
    size_t n_ids = 0; // if not 0, the row is a list
    bool shuffled = false;
    size_t n_biases = 0;
};

enum class Work {
    draw,
    score,
    distribution,
    candidates,
    verify,
    verify_probs,
    argmax,
    softmax,
    log_softmax,
    log_sum_exp,
    top_k,
    top_p,
    first_draw,

    // Chores, which take no row.
    set_up,
    request,
    prompt,
    accept,
    rollback,
    clone,
    save,
    load,
    stop_set_up,
    stop_feed
};

inline bool is_chore(Work work)
{
    return work >= Work::set_up;
}

struct Case {
    std::string name;
    Settings settings;
    Target target;
    HistorySpec history = {};
    MaskSpec mask = {};
    Work work = Work::draw;
    std::vector<std::string> row_sets = {}; // if empty, all the typical ones
    std::optional<LogprobsSpec> logprobs = {};
    StepSpec step = {};
    std::map<std::string, size_t> lists = {}; // how many random entries each list setting has
    unsigned order_seed = 0;                  // if not 0, it shuffles the stages
    size_t n_stop_strings = 4;
};

// Its rows take the settings of the cases in `mix` in turn.
struct BatchCase {
    std::string name;
    std::vector<Case> mix;
    size_t n_threads;
    Target target;
};

std::vector<Case> single_cases();
std::vector<BatchCase> batch_cases();
