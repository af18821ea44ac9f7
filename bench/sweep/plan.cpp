#include "sweep/plan.h"

#include "sweep/line.h"

#include <random>

namespace
{

using Names = std::vector<std::string>;

// The stages themselves are the cases 16-*.
const Names stage_options = {"16-top-p+min_keep=100",
                             "16-typical-p+min_keep=100",
                             "16-min-p+min_keep=100",
                             "16-top-k-40+keep_ties=1",
                             "16-xtc+xtc_threshold=0.001+xtc_exempt_tokens=100",
                             "top_k=20000",
                             "top_p=0.5",
                             "top_p=0.999",
                             "min_p=0.0001",
                             "typical_p=0.2",
                             "top_n_sigma=4",
                             "mirostat=2+mirostat_tau=10"};

const Names history_edits = {
    "repetition_penalty=1.1",  "frequency_penalty=0.1+presence_penalty=0.1",
    "frequency_penalty=-0.01", "repetition_penalty=1.1+penalty_last_n=64",
    "dry_multiplier=0.8",      "dry_multiplier=0.8+dry_breakers=1000",
    "no_repeat_ngram_size=1",  "no_repeat_ngram_size=3",
    "banned_sequences=10",     "banned_sequences=10000",
    "sequence_bias=10000",     "thinking_budget=1000000+thinking_end=2"};
const Names histories = {"history=64", "history=4096", "history=32768", "history=131072"};

const Names list_edits = {"logit_bias=10",       "logit_bias=300",
                          "logit_bias=30000",    "banned_tokens=10",
                          "banned_tokens=30000", "step-bias=10",
                          "step-bias=10000",     "min_tokens=1000000+end_tokens=3+stop_tokens=100"};

const Names restrictions = {"mask=0.99",
                            "mask=0.5",
                            "mask=0.05",
                            "mask=0.001",
                            "allowed_tokens=10",
                            "allowed_tokens=30000",
                            "ids=40",
                            "shuffled-ids=1000",
                            "ids=16777216",
                            "shuffled-ids=16777216"};

const Names reports = {
    "raw=0",    "raw=20",        "raw=1000",        "tempered=20",    "final=0",
    "final=20", "raw=0+entropy", "final=0+entropy", "raw=0+named=10", "tempered=0+named=1000"};

const Names other_calls = {"score",
                           "distribution+02-chain",
                           "distribution+16-top-p",
                           "distribution",
                           "candidates+top_k=40",
                           "verify+02-chain",
                           "verify-probs+02-chain",
                           "verify-probs"};
const Names kernels = {"argmax",         "softmax",          "log-softmax",     "log-sum-exp",
                       "top-k+top_k=40", "top-k+top_k=1000", "top-p+top_p=0.95"};

const Names temperatures = {"0.3", "0.6", "0.8", "1", "1.2", "1.5", "2"};
const Names short_sizes = {"7", "1000"};
const Names sizes = {"32000", "50257", "128256", "151936", "262144"};
const std::string huge_size = "2600000";

class Planner
{
  public:
    Planner(const std::filesystem::path &folder, unsigned seed) : data(folder), random(seed)
    {
        for (const RowSet &set : find_row_sets(data, target_vocab)) {
            (set.recorded() ? recorded : synthetic).push_back(set.name);
            if (set.name == "xlm-roberta-cut")
                usual = set.name;
        }
        for (auto isa : {SAMPLING_ISA_AVX512, SAMPLING_ISA_AVX2, SAMPLING_ISA_NEON})
            if (sampling_isa_available(isa))
                isas.push_back(sampling_isa_name(isa));
        if (isas.empty())
            isas = {"scalar"};
        for (const Case &timed : single_cases())
            if (timed.name.rfind("16-", 0) == 0)
                stages.push_back(timed.name);

        for (const Names &group :
             {stages, stage_options, list_edits, restrictions, reports, other_calls, kernels})
            features.insert(features.end(), group.begin(), group.end());
        for (const std::string &edit : history_edits)
            for (const std::string &history : {histories.front(), histories.back()})
                features.push_back(edit + "+" + history);
    }

    void add_targets()
    {
        for (const Case &timed : single_cases()) {
            if (timed.mask.kind == MaskSpec::recorded && row_set(usual, data).masks_file.empty())
                continue;
            const bool first_15 = timed.name.rfind("16-", 0) != 0;
            for (const std::string &rows : timed.row_sets.empty() ? Names{usual} : timed.row_sets)
                for (const std::string &isa : isas) {
                    const std::string name = timed.name + "/" + rows + "/" + isa;
                    lines.push_back({"targets", name, first_15 && isa == isas[0]});
                    if (first_15 && timed.target.avx2_reads > 0)
                        for (const char *type : {"/f16", "/bf16"})
                            lines.push_back({"targets", name + type, false});
                    if (timed.target.cold_reads > 0)
                        lines.push_back({"targets", name + "/f32/cold", false});
                }
        }
    }

    // Each alone, on the usual rows. On short ones the cost of a call shows.
    void add_features()
    {
        for (const std::string &feature : features)
            lines.push_back({"features", feature + "/" + usual, true});
        for (const std::string &size : short_sizes)
            for (const Names &group : {stages, reports, kernels})
                for (const std::string &feature : group)
                    lines.push_back({"features", feature + "/synthetic-realistic:" + size, true});
    }

    void add_conditions(size_t samples)
    {
        for (const std::string &feature : features)
            for (size_t i = 0; i < 5 * samples; i++) {
                const bool fixed = feature == "16-greedy";
                add_sample("conditions", fixed ? feature : feature + temperature(), i % 5 == 0);
            }
    }

    void add_combinations(size_t samples)
    {
        for (size_t i = 0; i < 300 * samples; i++) {
            std::string name = pick(stages);
            while (one_in(2))
                name += "+" + pick(one_in(4) ? stage_options : stages);
            if (name.find("greedy") == name.npos)
                name += temperature();
            if (one_in(3))
                name += "+order=" + std::to_string(1 + random() % 999);
            if (one_in(3))
                name += "+dialect=" + std::to_string(1 + random() % 3);
            if (one_in(2)) {
                do
                    name += "+" + pick(history_edits);
                while (one_in(3));
                name += "+" + pick(histories);
            }
            for (const Names &group : {list_edits, restrictions, reports})
                if (one_in(4))
                    name += "+" + pick(group);
            if (one_in(10))
                name += "+" + pick({"distribution", "verify"});
            add_sample("combinations", name, i % 6 == 0);
        }
    }

    void add_chores()
    {
        auto add = [&](const std::string &name, bool everywhere) {
            lines.push_back({"chores", name + "/" + usual, everywhere});
        };
        const std::string all_edits = "+09-penalties-64+dry_multiplier=0.8+no_repeat_ngram_size=3";
        for (const std::string &recipe :
             Names{"+02-chain", "+09-penalties-64", "+dry-32768", all_edits})
            for (std::string work :
                 {"first-draw", "prompt", "accept", "rollback", "clone", "save", "load"})
                for (const std::string &history : {histories.front(), histories.back()})
                    add(work + recipe + "+" + history, recipe == all_edits && work != "first-draw");
        add("set-up+02-chain", false);
        for (std::string lists :
             {"", "+logit_bias=30000", "+banned_tokens=30000", "+banned_sequences=10000"})
            for (std::string work : {"request", "clone", "save", "load"})
                add(work + "+02-chain" + lists, false);
        for (std::string count : {"4", "10000"}) {
            add("stop-set-up+stops=" + count, true);
            add("stop-feed+stops=" + count, true);
        }
    }

    std::vector<PlannedLine> lines;

  private:
    bool one_in(unsigned n)
    {
        return random() % n == 0;
    }

    std::string pick(const Names &names)
    {
        return names[random() % names.size()];
    }

    std::string temperature()
    {
        return "+temperature=" + pick(temperatures);
    }

    // The other interfaces get rows on which every feature leaves a token to draw.
    void add_sample(const char *part, std::string name, bool everywhere)
    {
        std::string rows;
        if (!recorded.empty() && one_in(2)) {
            rows = pick(recorded);
            if (!everywhere && !row_set(rows, data).masks_file.empty() && one_in(8))
                name.insert(0, "11-mask-grammar+top_k=0+");
        } else {
            rows = everywhere ? "synthetic-realistic" : pick(synthetic);
            rows += ":" + (one_in(40) ? huge_size
                                      : pick(!everywhere && one_in(12) ? short_sizes : sizes));
        }
        name += "/" + rows + "/" + pick(isas);
        name += "/" + pick({"f32", "f32", "f16", "bf16"});
        name += one_in(6) ? "/cold" : "/warm";
        name += one_in(4) ? "/unaligned" : "/aligned";
        lines.push_back({part, name, everywhere});
    }

    const std::filesystem::path data;
    std::mt19937 random;
    std::string usual = "synthetic-realistic";
    Names recorded, synthetic, isas, stages, features;
};

} // namespace

std::vector<PlannedLine> plan_sweep(const std::filesystem::path &data, unsigned seed,
                                    size_t samples)
{
    Planner planner(data, seed);
    planner.add_targets();
    planner.add_features();
    planner.add_conditions(samples);
    planner.add_combinations(samples);
    planner.add_chores();
    return planner.lines;
}
