#include "sweep/line.h"

#include "ours.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>

const char line_grammar[] =
    "A LINE is PART+PART+.../ROWS/ISA/TYPE/CACHE/ALIGNMENT. Fields after ROWS may be left out.\n"
    "\n"
    "  PART       a case of sampling_bench, such as 02-chain or 16-xtc; or SETTING=NUMBER, where\n"
    "             the number of a list setting is its length and that of order is a seed; or\n"
    "             history=TOKENS, mask=SHARE, ids=N, shuffled-ids=N, step-bias=N, stops=N;\n"
    "             raw=N, tempered=N or final=N for N top logprobs, named=N, entropy; or in place\n"
    "             of a draw: score, distribution, candidates, verify, verify-probs, argmax,\n"
    "             softmax, log-softmax, log-sum-exp, top-k, top-p, first-draw, set-up, request,\n"
    "             prompt, accept, rollback, clone, save, load, stop-set-up, stop-feed\n"
    "  ROWS       as for sampling_bench; synthetic rows may end in :SIZE\n"
    "  ISA        avx512, avx2, neon, scalar (the fastest)\n"
    "  TYPE       f32, f16, bf16 (f32)\n"
    "  CACHE      warm, cold (warm)\n"
    "  ALIGNMENT  aligned, unaligned (aligned)\n";

namespace
{

using Names = std::vector<std::string>;

// In the order of the enum.
const Names works = {"draw",         "score",       "distribution", "candidates",  "verify",
                     "verify-probs", "argmax",      "softmax",      "log-softmax", "log-sum-exp",
                     "top-k",        "top-p",       "first-draw",   "set-up",      "request",
                     "prompt",       "accept",      "rollback",     "clone",       "save",
                     "load",         "stop-set-up", "stop-feed"};

template <typename Enum> std::optional<Enum> find(const Names &names, const std::string &name)
{
    auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end())
        return {};
    return static_cast<Enum>(found - names.begin());
}

template <typename Enum> Enum choose(const Names &names, const std::string &name)
{
    if (auto found = find<Enum>(names, name))
        return *found;
    throw std::runtime_error("'" + name + "' is unknown or misplaced; try --help");
}

LogprobsSpec &logprobs_of(Case &timed)
{
    return timed.logprobs ? *timed.logprobs : timed.logprobs.emplace();
}

void add_setting(Case &timed, const std::string &name, double value)
{
    sampling_setting setting;
    sampling_setting_info info = {};
    info.size = sizeof info;
    if (sampling_setting_find(name.c_str(), &setting) || sampling_setting_describe(setting, &info))
        throw std::runtime_error("'" + name + "' is no setting; try --help");
    if (info.kind == SAMPLING_KIND_STAGES)
        timed.order_seed = static_cast<unsigned>(value);
    else if (info.kind >= SAMPLING_KIND_TOKENS)
        timed.lists[info.name] = static_cast<size_t>(value);
    else
        timed.settings[info.name] = value;
}

void add_number(Case &timed, const std::string &key, double value)
{
    const auto count = static_cast<size_t>(std::max(value, 0.0));
    if (key == "history") {
        if (count < Inputs::chore_tokens)
            throw std::runtime_error("a history has at least 16 tokens");
        timed.history = {count, std::min(count * 3 / 4, 400 + count / 7)};
    } else if (key == "mask") {
        timed.mask = {MaskSpec::scattered, value};
    } else if (key == "ids" || key == "shuffled-ids") {
        timed.step.n_ids = count;
        timed.step.shuffled = key != "ids";
    } else if (key == "step-bias") {
        timed.step.n_biases = count;
    } else if (key == "stops") {
        timed.n_stop_strings = count;
    } else if (key == "named") {
        logprobs_of(timed).n_named = count;
    } else if (auto mode = find<sampling_logprobs_mode>({"raw", "tempered", "final"}, key)) {
        logprobs_of(timed).mode = *mode;
        logprobs_of(timed).n_top = count;
    } else {
        add_setting(timed, key, value);
    }
}

void add_case(Case &timed, const std::string &name)
{
    static const std::vector<Case> cases = single_cases();
    auto found =
        std::find_if(cases.begin(), cases.end(), [&](const Case &c) { return c.name == name; });
    if (found == cases.end())
        throw std::runtime_error("'" + name + "' is no case; try --help");
    for (const auto &[setting, value] : found->settings)
        timed.settings[setting] = value;
    if (found->history.n_tokens)
        timed.history = found->history;
    if (found->mask.kind != MaskSpec::none)
        timed.mask = found->mask;
    if (found->logprobs)
        timed.logprobs = found->logprobs;
    if (found->work != Work::draw)
        timed.work = found->work;
    if (timed.name == name)
        timed.target = found->target;
}

Case parse_case(const std::string &name)
{
    Case timed = {name, {}, {}};
    for (const std::string &part : split(name, '+')) {
        if (size_t sign = part.find('='); sign != std::string::npos)
            add_number(timed, part.substr(0, sign), std::stod(part.substr(sign + 1)));
        else if (part == "entropy")
            logprobs_of(timed).entropy = true;
        else if (auto work = find<Work>(works, part))
            timed.work = *work;
        else
            add_case(timed, part);
    }
    if (timed.work == Work::score)
        logprobs_of(timed);
    for (Work needs_history : {Work::prompt, Work::accept, Work::rollback})
        if (timed.work == needs_history && !timed.history.n_tokens)
            throw std::runtime_error(name + " needs a history");
    return timed;
}

} // namespace

const std::string &work_name(Work work)
{
    return works[static_cast<size_t>(work)];
}

Names split(const std::string &text, char separator)
{
    Names parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);)
        parts.push_back(part);
    return parts;
}

RowSet &row_set(const std::string &name, const std::filesystem::path &data)
{
    static std::map<size_t, std::vector<RowSet>> by_size;
    const size_t colon = name.find(':');
    const size_t n_vocab = colon == name.npos ? target_vocab : std::stoul(name.substr(colon + 1));
    std::vector<RowSet> &sets = by_size[n_vocab];
    if (sets.empty())
        sets = find_row_sets(n_vocab == target_vocab ? data : "", n_vocab);
    for (RowSet &set : sets)
        if (set.name == name.substr(0, colon))
            return set;
    throw std::runtime_error("there are no rows named " + name + "; see --data");
}

Line::Line(const std::string &line_name, const std::filesystem::path &data)
{
    const Names defaults = {"draw",
                            "synthetic-realistic",
                            sampling_isa_name(sampling_workspace_isa(make_workspace(1).get())),
                            "f32",
                            "warm",
                            "aligned"};
    Names fields = split(line_name, '/');
    while (fields.size() < defaults.size())
        fields.push_back(defaults[fields.size()]);
    for (const std::string &field : fields)
        name += (name.empty() ? "" : "/") + field;

    timed = parse_case(fields[0]);
    rows = &row_set(fields[1], data);
    isa = choose<sampling_isa>({"scalar", "avx2", "avx512", "neon"}, fields[2]);
    dtype = choose<sampling_dtype>({"f32", "f16", "bf16"}, fields[3]);
    cache = choose<Cache>({"warm", "cold"}, fields[4]);
    aligned = choose<bool>({"unaligned", "aligned"}, fields[5]);
}
