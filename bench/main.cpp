// Registers each case under the conditions that the options select.
#include "report.h"

#include <cstdio>
#include <regex>

namespace
{

const char usage[] =
    "usage: sampling_bench [--OPTION=VALUE...] [Google Benchmark's options]\n"
    "\n"
    "  --data=FOLDER  recorded rows (NAME.npy) and grammar masks (NAME.masks)\n"
    "  --vocab=N      the size of synthetic rows (151936)\n"
    "  --seconds=S    the least time for a line (0.2)\n"
    "\n"
    "Each of these is a list of regular expressions, separated by commas, one of which must\n"
    "match the start of a name:\n"
    "\n"
    "  --case=LIST    01 to 16, dry, ngram, batch (all)\n"
    "  --rows=LIST    each NAME, xlm-roberta-cut (its first 151,936 logits), and synthetic-\n"
    "                 realistic, -flat, -ties, -ascending and -sparse (all)\n"
    "  --isa=LIST     avx512, avx2, neon, scalar (avx,neon)\n"
    "  --type=LIST    f32, f16, bf16 (f32)\n"
    "  --cache=LIST   warm, cold; a batch is always cold (warm)\n"
    "\n"
    "The columns median, mean, p99 and target are in reads. A read is the fastest plain vector\n"
    "maximum over the row as float32, with the same instruction set and cache state.\n";

std::map<std::string, std::string> options = {
    {"data", ""},       {"vocab", std::to_string(target_vocab)},
    {"seconds", "0.2"}, {"case", ""},
    {"rows", ""},       {"isa", "avx,neon"},
    {"type", "f32"},    {"cache", "warm"},
};

bool any_line_failed = false;

void parse_option(const std::string &argument)
{
    std::smatch parts;
    if (!std::regex_match(argument, parts, std::regex("--(\\w+)=(.*)")) || !options.count(parts[1]))
        throw std::runtime_error("unknown option " + argument + "; try --help");
    options[parts[1]] = parts[2];
}

bool selects(const std::string &option, const std::string &name)
{
    std::string pattern = options.at(option);
    std::replace(pattern.begin(), pattern.end(), ',', '|');
    return std::regex_search(name, std::regex(pattern), std::regex_constants::match_continuous);
}

bool fits(const Case &timed, const RowSet &rows)
{
    if (timed.mask.kind == MaskSpec::recorded && rows.masks_file.empty())
        return false;
    const std::vector<std::string> &named = timed.row_sets;
    return named.empty() ? rows.typical : std::count(named.begin(), named.end(), rows.name) > 0;
}

bool fits(const BatchCase &, const RowSet &rows)
{
    return rows.typical;
}

template <typename AnyCase>
benchmark::internal::Benchmark *register_line(const AnyCase &timed, const Conditions &conditions,
                                              const std::string &variant)
{
    std::string name =
        timed.name + "/" + conditions.rows->name + "/" + sampling_isa_name(conditions.isa);
    auto run = [=](benchmark::State &state) {
        try {
            set_counters(state, name, measure(state, timed, conditions), timed.target, conditions);
        } catch (const std::exception &error) {
            std::fprintf(stderr, "%s/%s: %s\n", name.c_str(), variant.c_str(), error.what());
            state.SkipWithError(error.what());
            any_line_failed = true;
        }
    };
    return benchmark::RegisterBenchmark((name + "/" + variant).c_str(), run)->UseRealTime();
}

void register_variants(const Case &timed, Conditions conditions, const std::string &type)
{
    for (auto [cache, name] : {std::pair{Cache::warm, "warm"}, {Cache::cold, "cold"}}) {
        conditions.cache = cache;
        if (selects("cache", name))
            register_line(timed, conditions, type + "/" + name)
                ->MinTime(std::stod(options["seconds"]));
    }
}

// A round takes a good part of a second, so a least time would leave too few for a median.
void register_variants(const BatchCase &timed, Conditions conditions, const std::string &type)
{
    conditions.cache = Cache::cold;
    register_line(timed, conditions, type + "/cold")->Iterations(9);
}

template <typename AnyCase>
void register_cases(const std::vector<AnyCase> &cases, std::vector<RowSet> &row_sets)
{
    const std::pair<sampling_dtype, const char *> types[] = {
        {SAMPLING_F32, "f32"}, {SAMPLING_F16, "f16"}, {SAMPLING_BF16, "bf16"}};
    std::vector<sampling_isa> isas;
    for (auto isa :
         {SAMPLING_ISA_AVX512, SAMPLING_ISA_AVX2, SAMPLING_ISA_NEON, SAMPLING_ISA_SCALAR})
        if (sampling_isa_available(isa) && selects("isa", sampling_isa_name(isa)))
            isas.push_back(isa);

    for (const AnyCase &timed : cases)
        for (RowSet &rows : row_sets) {
            if (!selects("case", timed.name) || !selects("rows", rows.name) || !fits(timed, rows))
                continue;
            for (sampling_isa isa : isas)
                for (auto [dtype, type] : types)
                    if (selects("type", type))
                        register_variants(timed, {&rows, isa, dtype, Cache::warm}, type);
        }
}

} // namespace

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv, [] { std::fputs(usage, stdout); });
    try {
        std::for_each(argv + 1, argv + argc, parse_option);
        size_t n_vocab = std::stoul(options["vocab"]);
        if (n_vocab < 1 || n_vocab > SAMPLING_LIMIT_VOCAB)
            throw std::runtime_error(sampling_status_text(SAMPLING_BAD_VOCAB_SIZE));
        std::vector<RowSet> row_sets = find_row_sets(options["data"], n_vocab);
        register_cases(single_cases(), row_sets);
        register_cases(batch_cases(), row_sets);
        TableReporter table;
        size_t n_lines = benchmark::RunSpecifiedBenchmarks(&table);
        return n_lines == 0 || any_line_failed;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "sampling_bench: %s\n", error.what());
        return 2;
    }
}
