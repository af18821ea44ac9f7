#include "cases.h"

#include <algorithm>

namespace
{

Settings with(Settings settings, const Settings &more)
{
    settings.insert(more.begin(), more.end());
    return settings;
}

const Settings top_k = {{"top_k", 40}};
const Settings top_p = {{"top_p", 0.95}};
const Settings chain = with(top_k, {{"top_p", 0.95}, {"min_p", 0.05}, {"temperature", 0.8}});
const Settings penalties = with(
    top_k, {{"repetition_penalty", 1.1}, {"frequency_penalty", 0.1}, {"presence_penalty", 0.1}});
const Settings dry = with(top_k, {{"dry_multiplier", 0.8}});
const Settings ngram_ban = with(top_k, {{"no_repeat_ngram_size", 3}});

const HistorySpec short_history = {64, 48};
const HistorySpec long_history = {32768, 5000};
const HistorySpec one_token_repeated = {32768, 1};

const Case chain_case = {"02-chain", chain, {2, 2.6, 1.3}};
const std::vector<Case> common_cases = {
    {"01-greedy", {{"temperature", 0}}, {1.25, 1.5, 1.3}},
    chain_case,
    {"03-min-p", {{"min_p", 0.05}}, {1.5, 1.8, 1.3}},
    {"04-temperature", {{"temperature", 0.8}}, {2.5, 3, 1.3}},
    {"05-top-p", top_p, {3, 4, 1.3}},
};

const std::vector<Case> other_cases = {
    {"02-chain-llama-order", with(chain, {{"dialect", SAMPLING_DIALECT_LLAMA_CPP}}), {2, 2.6, 1.3}},
    {"06-top-p-flat", top_p, {8, 12}, {}, {}, Work::draw, {"synthetic-flat"}},
    {"07-top-k-1000", {{"top_k", 1000}}, {8, 12}},
    {"08-softmax", {{"temperature", 0.8}}, {7, 12}, {}, {}, Work::softmax},
    {"09-penalties-64", penalties, {2.5, 3}, short_history},
    {"10-penalties-32768", penalties, {5, 6}, long_history},
    {"11-mask-random-half", top_k, {3, 4}, {}, {MaskSpec::scattered, 0.5}},
    {"11-mask-random-few", top_k, {3, 4}, {}, {MaskSpec::scattered, 0.001}},
    {"11-mask-every-16th", top_k, {3, 4}, {}, {MaskSpec::every_16th}},
    {"11-mask-grammar", top_k, {3, 4}, {}, {MaskSpec::recorded}},
    {"12-logprobs-20",
     top_k,
     {7, 13},
     {},
     {},
     Work::draw,
     {},
     LogprobsSpec{SAMPLING_LOGPROBS_RAW, 20}},
    {"13-top-n-sigma", {{"top_n_sigma", 1}}, {4, 6}},
    {"14-mirostat-2", {{"mirostat", 2}}, {8, 14}},
    {"15-typical-p", {{"typical_p", 0.9}}, {20, 30}},
    {"dry-32768", dry, {0, 0, 0, 2}, long_history},
    {"dry-one-token", dry, {0, 0, 0, 2}, one_token_repeated},
    {"ngram-32768", ngram_ban, {}, long_history},
    {"ngram-one-token", ngram_ban, {}, one_token_repeated},
};

const std::vector<std::string> hard_rows = {"synthetic-flat", "synthetic-ties",
                                            "synthetic-ascending", "synthetic-sparse"};

const std::vector<std::pair<std::string, Settings>> stages = {
    {"greedy", {{"temperature", 0}}},
    {"temperature", {{"temperature", 0.8}}},
    {"dynatemp", {{"dynatemp_range", 0.5}}},
    {"top-k-40", top_k},
    {"top-k-1000", {{"top_k", 1000}}},
    {"top-p", top_p},
    {"top-p-tiny", {{"top_p", 0.01}}},
    {"min-p", {{"min_p", 0.05}}},
    {"typical-p", {{"typical_p", 0.9}}},
    {"top-n-sigma", {{"top_n_sigma", 1}}},
    {"epsilon", {{"epsilon_cutoff", 3e-4}}},
    {"eta", {{"eta_cutoff", 3e-4}}},
    {"top-h", {{"top_h", 0.4}}},
    {"xtc", {{"xtc_probability", 1}}},
    {"mirostat-1", {{"mirostat", 1}}},
    {"mirostat-2", {{"mirostat", 2}}},
    {"adaptive-p", {{"adaptive_target", 0.5}}},
};

} // namespace

double Target::reads(sampling_isa isa, Cache cache) const
{
    if (isa == SAMPLING_ISA_SCALAR)
        return 0;
    if (cache == Cache::cold)
        return cold_reads;
    return isa == SAMPLING_ISA_AVX512 ? avx512_reads : avx2_reads;
}

std::vector<Case> single_cases()
{
    std::vector<Case> cases = common_cases;
    cases.insert(cases.end(), other_cases.begin(), other_cases.end());
    for (const auto &[name, settings] : stages)
        cases.push_back({"16-" + name, settings, {40, 60}, {}, {}, Work::draw, hard_rows});
    std::sort(cases.begin(), cases.end(),
              [](const Case &a, const Case &b) { return a.name < b.name; });
    return cases;
}

std::vector<BatchCase> batch_cases()
{
    return {
        {"batch-mix-1-thread", common_cases, 1, {0, 0, 1.3}},
        {"batch-mix-2-threads", common_cases, 2, {0, 0, 1.3}},
        {"batch-chain-1-thread", {chain_case}, 1, {0, 0, 0, 4}},
        {"batch-chain-2-threads", {chain_case}, 2, {0, 0, 0, 4}},
    };
}
