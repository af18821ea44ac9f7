// The sweep through C and the llama.cpp adapter, beside llama.cpp's own samplers.
#include "ours.h"
#include "peer.h"
#include "sweep/chores.h"
#include "sweep/sweep.h"

#include <cstdio>

namespace
{

// False if a round had no token left, as random masks and bans can bring about. It is not counted.
template <typename Make> bool take_turn(Sweep &sweep, const char *who, bool is_peer, Make make)
{
    std::unique_ptr<Contestant> contestant = sweep.start_turn(who, is_peer) ? make() : nullptr;
    bool has_tokens = true;
    while (contestant && sweep.next_round()) {
        const Mask &mask = sweep.mask();
        const void *row = contestant->place(sweep.row());
        sweep.set_cache_of(row);
        try {
            size_t n_tokens = 0;
            double lap = Laps::duration([&] { n_tokens = contestant->run(row, mask); });
            contestant->restore();
            sweep.record(lap, n_tokens);
        } catch (const NoTokenLeft &) {
            has_tokens = false;
        }
    }
    return has_tokens;
}

void visit_line(Sweep &sweep)
{
    const Line &line = sweep.entry->line;
    const Inputs &inputs = *sweep.inputs;
    bool has_tokens = take_turn(sweep, "c", false, [&]() -> std::unique_ptr<Contestant> {
        if (is_chore(line.timed.work))
            return make_chore(inputs);
        return std::make_unique<Ours>(inputs, line.dtype, line.isa, sweep.pass);
    });
    if (sweep.entry->in_every_interface && line.dtype == SAMPLING_F32) {
        take_turn(sweep, "llama-next", false,
                  [&] { return make_llama_next(inputs, line.isa, sweep.pass); });
        take_turn(sweep, "llama-link", false,
                  [&] { return make_llama_link(inputs, line.isa, sweep.pass); });
    }
    // llama.cpp may abort on a row with no token.
    if (has_tokens)
        take_turn(sweep, "llama.cpp", true, [&] { return make_peer(inputs); });
}

} // namespace

int main(int argc, char **argv)
{
    std::optional<Sweep> sweep;
    try {
        sweep.emplace(std::vector<std::string>(argv + 1, argv + argc), false);
        while (sweep->next_line())
            visit_line(*sweep);
        sweep->print_csv();
    } catch (const std::exception &error) {
        const char *line = sweep && sweep->entry ? sweep->entry->line.name.c_str() : "arguments";
        std::fprintf(stderr, "sampling_sweep: %s: %s\n", line, error.what());
        return 2;
    }
}
