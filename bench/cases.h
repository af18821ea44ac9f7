// What is timed.
#pragma once

#include <map>
#include <string>
#include <vector>

using Settings = std::map<std::string, double>; // by the library's names

inline double value_or(const Settings &settings, const std::string &name, double fallback)
{
    auto found = settings.find(name);
    return found == settings.end() ? fallback : found->second;
}

// A field of 0 sets no target.
struct Target {
    double avx512_reads = 0; // NEON is held to the AVX2 figure
    double avx2_reads = 0;
    double cold_reads = 0;
    double speedup = 0; // over the peer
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

enum class Work {
    draw,
    draw_with_logprobs,
    softmax
};

struct Case {
    std::string name;
    Settings settings;
    Target target;
    HistorySpec history = {};
    MaskSpec mask = {};
    Work work = Work::draw;
    std::vector<std::string> row_sets = {}; // if empty, all the typical ones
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
