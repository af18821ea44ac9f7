#include "sweep/sweep.h"

#include "sweep/plan.h"

#include <cstdio>
#include <cstring>
#include <regex>

namespace
{

const char usage[] =
    "usage: sampling_sweep [--OPTION=VALUE...] [LINE...]\n"
    "\n"
    "Times the lines given, or a seeded plan of them, and writes CSV for bench/sweep/report.py.\n"
    "\n"
    "  --data=FOLDER  recorded rows (NAME.npy) and grammar masks (NAME.masks)\n"
    "  --part=LIST    targets, features, conditions, combinations, chores (all)\n"
    "  --match=REGEX  only lines whose name contains this\n"
    "  --who=LIST     c, llama-link, llama-next, python, rust, go; and the peers llama.cpp,\n"
    "                 transformers, pytorch, numpy, onnxruntime (all)\n"
    "  --seed=N       of the plan (1)\n"
    "  --samples=N    multiplies the number of random lines (1)\n"
    "  --passes=N     through all the lines (3)\n"
    "  --effort=X     multiplies the rounds and the time of each visit to a line (1)\n"
    "\n";

constexpr double rounds_per_turn = 40, us_per_turn = 3000;
constexpr size_t rounds_per_read = 8;
constexpr size_t least_laps = 3; // in a turn, so that one interruption is no median

// The first lap of a turn warms the code and state up, and is dropped unless a peer takes this
// long.
constexpr double long_lap_us = 10000;

bool lists(const std::string &list, const std::string &name)
{
    return list.empty() || ("," + list + ",").find("," + name + ",") != list.npos;
}

size_t element_size(sampling_dtype dtype)
{
    return dtype == SAMPLING_F32 ? 4 : 2;
}

} // namespace

Sweep::Sweep(const std::vector<std::string> &arguments, bool in_binding)
    : options{{"data", ""},  {"part", ""},     {"match", ""},   {"who", ""},
              {"seed", "1"}, {"samples", "1"}, {"passes", "3"}, {"effort", "1"}}
{
    std::vector<PlannedLine> plan;
    for (const std::string &argument : arguments) {
        std::smatch parts;
        if (argument == "--help") {
            std::printf("%s%s", usage, line_grammar);
            std::exit(0);
        } else if (argument[0] != '-') {
            plan.push_back({"given", argument, true});
        } else if (std::regex_match(argument, parts, std::regex("--(\\w+)=(.*)")) &&
                   options.count(parts[1])) {
            options[parts[1]] = parts[2];
        } else {
            throw std::runtime_error("unknown option " + argument + "; try --help");
        }
    }
    n_passes = std::stoul(options["passes"]);
    base_effort = std::stod(options["effort"]);
    if (plan.empty())
        plan = plan_sweep(options["data"], static_cast<unsigned>(std::stoul(options["seed"])),
                          std::stoul(options["samples"]));

    const std::regex match(options["match"]);
    for (const PlannedLine &planned : plan) {
        Line line(planned.name, options["data"]);
        if (lists(options["part"], planned.part) && std::regex_search(line.name, match) &&
            (planned.in_every_interface || !in_binding))
            entries.push_back({planned.part, line, planned.in_every_interface});
    }
    if (entries.empty() && !in_binding)
        throw std::runtime_error("the options select no line");
}

// Lines that are judged against a target, or asked for by name, need finer figures.
double Sweep::effort() const
{
    const bool judged = entry->part == "targets" && entry->line.timed.name.rfind("16-", 0) != 0;
    return base_effort * (entry->part == "given" ? 8 : judged ? 3 : 1);
}

bool Sweep::has_time() const
{
    return turn.score->spent_us < us_per_turn * effort() * static_cast<double>(pass + 1);
}

bool Sweep::next_line()
{
    if (n_visits == n_passes * entries.size())
        return false;
    pass = n_visits / entries.size();
    entry = &entries[n_visits++ % entries.size()];
    inputs.emplace(entry->line.timed, *entry->line.rows);
    return true;
}

bool Sweep::start_turn(const std::string &who, bool is_peer)
{
    turn = {&entry->scores[who], is_peer, 0, 0};
    return lists(options.at("who"), who) && (!is_peer || has_time());
}

const Matrix &Sweep::matrix() const
{
    return entry->line.rows->matrix(turn.is_peer ? SAMPLING_F32 : entry->line.dtype);
}

bool Sweep::next_round()
{
    const Line &line = entry->line;
    if (static_cast<double>(turn.n_rounds) > std::max(1.0, rounds_per_turn * effort()) ||
        (turn.n_laps >= (turn.is_peer ? 1 : least_laps) && !has_time()))
        return false;
    const Matrix &rows = matrix();
    const size_t index = ++turn.score->n_rounds % rows.n_rows;
    const float *floats = line.rows->matrix().floats(index);
    if (!line.aligned) {
        unaligned.resize(std::max(unaligned.size(), rows.stride + sizeof(float)));
        std::memcpy(&unaligned[element_size(rows.dtype)], rows.row(index), rows.stride);
    }
    inputs->draft_from(floats, line.isa);
    // The first round is a warm-up, so a chore's state is back in cache by the second.
    if (is_chore(line.timed.work) ? turn.n_rounds == 0 : turn.n_rounds % rounds_per_read == 0)
        for (size_t kernel = 0; kernel < n_read_kernels; kernel++) {
            const ReadKernel read = read_kernels(line.isa)[kernel];
            set_cache(line.cache, floats, rows.n_vocab * sizeof(float));
            entry->read.by_kernel[kernel].time([&] { read(floats, rows.n_vocab); });
        }
    turn.n_rounds++;
    return true;
}

const void *Sweep::row() const
{
    const Matrix &rows = matrix();
    return entry->line.aligned ? rows.row(turn.score->n_rounds % rows.n_rows)
                               : &unaligned[element_size(rows.dtype)];
}

size_t Sweep::row_size() const
{
    return inputs->n_logits * element_size(matrix().dtype);
}

const Mask &Sweep::mask() const
{
    const std::vector<Mask> &masks = masks_for(entry->line.timed.mask, *entry->line.rows);
    return masks[turn.score->n_rounds % masks.size()];
}

void Sweep::set_cache_of(const void *logits) const
{
    if (is_chore(entry->line.timed.work))
        return;
    set_cache(entry->line.cache, logits, row_size());
    set_cache(Cache::warm, mask().data(), mask().size() * sizeof(uint32_t));
}

void Sweep::record(double lap_us, size_t n_tokens)
{
    if (turn.n_rounds == 1 && (!turn.is_peer || lap_us < long_lap_us))
        return;
    turn.score->laps.add(lap_us / static_cast<double>(n_tokens));
    turn.score->spent_us += lap_us;
    turn.n_laps++;
}

void Sweep::print_csv() const
{
    std::puts("part,line,who,vocab,kind,unit,rounds,read_us,median_us,p99_us,target");
    for (const Entry &done : entries) {
        const Line &line = done.line;
        const Work work = line.timed.work;
        const size_t n_vocab = line.rows->matrix().n_vocab;
        const char *kind = is_chore(work)          ? "chore"
                           : line.rows->recorded() ? "recorded"
                                                   : "synthetic";
        const bool by_token = work == Work::prompt || work == Work::accept ||
                              work == Work::rollback || work == Work::stop_feed ||
                              work == Work::verify || work == Work::verify_probs;
        const bool has_target =
            n_vocab == target_vocab && line.dtype == SAMPLING_F32 && line.aligned;
        for (const auto &[who, score] : done.scores)
            if (const Laps &laps = score.laps; laps.count())
                std::printf("%s,%s,%s,%zu,%s,%s,%zu,%.4f,%.4f,%.4f,%g\n", done.part.c_str(),
                            line.name.c_str(), who.c_str(), n_vocab, kind,
                            by_token ? "token" : "call", laps.count(), done.read.fastest().median(),
                            laps.median(), laps.percentile(99),
                            has_target ? line.timed.target.reads(line.isa, line.cache) : 0);
            else if (score.n_rounds && who == "c")
                std::fprintf(stderr, "no token is left to draw in %s\n", line.name.c_str());
    }
    std::fflush(stdout);
}
