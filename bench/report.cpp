#include "report.h"

#include <cstdio>
#include <sstream>

namespace
{

constexpr double half_precision_allowance = 1.15;

// A shorter read is lost in the clock's own jitter, so its line is given in microseconds alone.
constexpr double shortest_read_us = 0.05;

void print_number(double value, int width, int decimals)
{
    if (value > 0)
        std::printf(" %*.*f", width, decimals, value);
    else
        std::printf(" %*s", width, "-");
}

} // namespace

void set_counters(benchmark::State &state, const std::string &name, const Timings &timings,
                  const Target &target, const Conditions &conditions)
{
    const size_t n_vocab = conditions.rows->matrix().n_vocab;
    const double read = timings.read.fastest().median(), ours = timings.ours.median();
    const double peer = timings.peer.count() ? timings.peer.median() : 0;
    auto in_reads = [&](double us) { return read < shortest_read_us ? 0 : us / read; };
    double most_reads =
        n_vocab == target_vocab ? target.reads(conditions.isa, conditions.cache) : 0;

    static std::map<std::pair<std::string, Cache>, double> float32_reads;
    double &float32 = float32_reads[{name, conditions.cache}];
    if (conditions.dtype == SAMPLING_F32)
        float32 = in_reads(ours);
    else
        most_reads = half_precision_allowance * (float32 > 0 ? float32 : most_reads);

    state.counters = {
        {"vocab", static_cast<double>(n_vocab)},
        {"read_us", read},
        {"ours_us", ours},
        {"peer_us", peer},
        {"peer_rounds", static_cast<double>(timings.peer.count())},
        {"median_reads", in_reads(ours)},
        {"mean_reads", in_reads(timings.ours.total() / static_cast<double>(timings.ours.count()))},
        {"p99_reads", in_reads(timings.ours.percentile(99))},
        {"speedup", peer / ours},
        {"target_reads", most_reads},
        {"target_speedup", n_vocab == target_vocab ? target.speedup : 0},
    };
}

bool TableReporter::ReportContext(const Context &context)
{
    PrintBasicContext(&GetErrorStream(), context);
    std::printf("%-21s %-19s %-6s %-4s %-5s %7s %7s %8s %7s %7s %7s %9s %7s %s\n", "case", "rows",
                "isa", "type", "cache", "vocab", "read_us", "ours_us", "median", "mean", "p99",
                "llama_us", "speedup", "target");
    return true;
}

void TableReporter::ReportRuns(const std::vector<Run> &runs)
{
    for (const Run &run : runs) {
        if (run.run_type != Run::RT_Iteration || run.counters.empty())
            continue;
        std::istringstream name(run.run_name.function_name);
        for (int width : {21, 19, 6, 4, 5}) {
            std::string part;
            std::getline(name, part, '/');
            std::printf("%-*s ", width, part.c_str());
        }
        auto counter = [&](const char *key) { return run.counters.at(key).value; };
        std::printf("%7.0f", counter("vocab"));
        print_number(counter("read_us"), 7, 2);
        print_number(counter("ours_us"), 8, 2);
        for (const char *key : {"median_reads", "mean_reads", "p99_reads"})
            print_number(counter(key), 7, 2);
        print_number(counter("peer_us"), 9, 0);
        print_number(counter("speedup"), 7, 1);

        if (double most = counter("target_reads"); most > 0)
            std::printf(" %.3g %s", most, counter("median_reads") <= most ? "ok" : "MISS");
        if (double least = counter("target_speedup"); least > 0 && counter("speedup") > 0)
            std::printf(" %.3gx %s", least, counter("speedup") >= least ? "ok" : "MISS");
        std::printf("\n");
        std::fflush(stdout);
    }
}
