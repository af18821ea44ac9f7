#include "sweep/driver.h"

#include "ours.h"
#include "sweep/chores.h"
#include "sweep/sweep.h"

#include <cstdio>
#include <string_view>

namespace
{

std::optional<Sweep> sweep;
std::map<std::string, double> numbers;
std::map<std::string, std::string_view> arrays;

template <typename Call> auto or_exit(Call call)
{
    try {
        return call();
    } catch (const std::exception &error) {
        std::fprintf(stderr, "sweep: %s\n", error.what());
        std::exit(2);
    }
}

template <typename Array> std::string_view bytes_of(const Array &array)
{
    return {reinterpret_cast<const char *>(array.data()), array.size() * sizeof array[0]};
}

std::string join(const std::vector<std::string> &words)
{
    std::string joined;
    for (const std::string &word : words)
        joined += (joined.empty() ? "" : ",") + word;
    return joined;
}

void describe_line()
{
    const Line &line = sweep->entry->line;
    const Inputs &inputs = *sweep->inputs;
    const LogprobsSpec logprobs = line.timed.logprobs.value_or(LogprobsSpec{});
    numbers = {
        {"isa", line.isa},
        {"dtype", line.dtype},
        {"temperature", inputs.temperature},
        {"top_k", inputs.top_k},
        {"top_p", inputs.top_p},
        {"chore_tokens", Inputs::chore_tokens},
        {"has_mask", line.timed.mask.kind != MaskSpec::none},
        {"has_logprobs", line.timed.logprobs.has_value()},
        {"logprobs_mode", logprobs.mode},
        {"n_top", logprobs.n_top},
        {"entropy", logprobs.entropy},
    };

    std::vector<std::string> names;
    for (const auto &setting : line.timed.settings)
        names.push_back(setting.first);
    for (const auto &list : line.timed.lists)
        names.push_back(list.first);
    if (line.timed.order_seed)
        names.push_back("order");
    static std::vector<char> saved;
    static std::string settings, stop_strings, pieces;
    arrays = {
        {"work", work_name(line.timed.work)},
        {"sampler", bytes_of(saved = save(make_sampler(inputs, sweep->pass).get()))},
        {"history", bytes_of(inputs.history)},
        {"ids", bytes_of(inputs.ids)},
        {"bias_ids", bytes_of(inputs.bias_ids)},
        {"biases", bytes_of(inputs.biases)},
        {"named", bytes_of(inputs.named)},
        {"settings", settings = join(names)},
        {"stop_strings", stop_strings = join(inputs.stop_strings)},
        {"pieces", pieces = join(inputs.pieces)},
    };
}

void describe_round()
{
    arrays["row"] = {static_cast<const char *>(sweep->row()), sweep->row_size()};
    arrays["mask"] = bytes_of(sweep->mask());
    arrays["draft"] = bytes_of(sweep->inputs->draft);
    arrays["draft_probs"] = bytes_of(sweep->inputs->draft_probs);
    sweep->set_cache_of(sweep->row());
}

} // namespace

void sweep_start(const char *arguments)
{
    or_exit([&] { sweep.emplace(split(arguments, '\n'), true); });
}

int sweep_next_line(void)
{
    return or_exit([] {
        bool more = sweep->next_line();
        more ? describe_line() : sweep->print_csv();
        return more;
    });
}

int sweep_start_turn(const char *who, int is_peer)
{
    return sweep->start_turn(who, is_peer);
}

int sweep_next_round(void)
{
    return or_exit([] {
        bool more = sweep->next_round();
        if (more)
            describe_round();
        return more;
    });
}

void sweep_record(double microseconds, size_t n_tokens)
{
    sweep->record(microseconds, n_tokens);
}

double sweep_number(const char *name)
{
    return or_exit([&] { return numbers.at(name); });
}

const void *sweep_array(const char *name, size_t *size)
{
    std::string_view bytes = or_exit([&] { return arrays.at(name); });
    *size = bytes.size();
    return bytes.data();
}
