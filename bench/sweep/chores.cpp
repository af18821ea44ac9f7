#include "sweep/chores.h"

#include "ours.h"

namespace
{

using Stop = std::unique_ptr<sampling_stop, void (*)(sampling_stop *)>;

class Chore : public Contestant
{
  public:
    explicit Chore(const Inputs &given)
        : inputs(given), sampler(make_sampler(inputs, 0)), saved(save(sampler.get()))
    {
        for (const std::string &string : inputs.stop_strings) {
            strings.push_back(string.data());
            sizes.push_back(string.size());
        }
        stop = make_stop();
    }

    // The time of a chore that makes a handle includes destroying it.
    size_t run(const void *, const Mask &) override
    {
        const History &history = inputs.history;
        sampling_sampler *made = nullptr;
        size_t n_tokens = 1, size;
        const char *text;
        switch (inputs.timed.work) {
        case Work::set_up:
            make_sampler(inputs.timed.settings, inputs.n_vocab, 0);
            break;
        case Work::request:
            read_request();
            break;
        case Work::prompt:
            check(sampling_reset(sampler.get()), sampler);
            check(sampling_prompt(sampler.get(), history.data(), history.size()), sampler);
            return history.size();
        case Work::accept:
            for (n_tokens = 0; n_tokens < Inputs::chore_tokens; n_tokens++)
                check(sampling_accept(sampler.get(), history[n_tokens]), sampler);
            break;
        case Work::rollback:
            check(sampling_rollback(sampler.get(), Inputs::chore_tokens), sampler);
            return Inputs::chore_tokens;
        case Work::clone:
            check(sampling_sampler_clone(sampler.get(), &made));
            break;
        case Work::save:
            check(sampling_sampler_save(sampler.get(), saved.data(), saved.size(), &size));
            break;
        case Work::load:
            check(sampling_sampler_load(saved.data(), saved.size(), &made));
            break;
        case Work::stop_set_up:
            make_stop();
            break;
        case Work::stop_feed:
            for (const std::string &piece : inputs.pieces)
                check(sampling_stop_feed(stop.get(), piece.data(), piece.size(), &text, &size));
            return inputs.pieces.size();
        default:
            throw std::logic_error("this work needs a row");
        }
        sampling_sampler_destroy(made);
        return n_tokens;
    }

    void restore() override
    {
        if (inputs.timed.work == Work::accept || inputs.timed.work == Work::rollback)
            restore_history(sampler.get(), inputs.history);
    }

  private:
    Stop make_stop() const
    {
        sampling_stop *created;
        check(sampling_stop_create(&created));
        Stop owner(created, sampling_stop_destroy);
        check(sampling_stop_set_strings(created, strings.data(), sizes.data(), strings.size()));
        return owner;
    }

    // The sampler is the template, lists and all, and the body repeats its numbers.
    void read_request() const
    {
        sampling_request *request;
        check(sampling_request_create(sampler.get(), nullptr, &request));
        for (const auto &[name, value] : inputs.timed.settings)
            check(sampling_request_set_number(request, name.c_str(), value));
        check(sampling_request_set_text(request, "stop", "\nQ:", 3));
        sampling_request_result result = {};
        result.size = sizeof result;
        check(sampling_request_finish(request, &result));
        sampling_stop_destroy(result.stop);
        sampling_sampler_destroy(result.sampler);
        sampling_request_destroy(request);
    }

    const Inputs &inputs;
    Sampler sampler;
    std::vector<char> saved;
    std::vector<const char *> strings;
    std::vector<size_t> sizes;
    Stop stop{nullptr, sampling_stop_destroy};
};

} // namespace

std::unique_ptr<Contestant> make_chore(const Inputs &inputs)
{
    return std::make_unique<Chore>(inputs);
}

std::vector<char> save(const sampling_sampler *sampler)
{
    size_t size;
    (void)sampling_sampler_save(sampler, nullptr, 0, &size);
    std::vector<char> bytes(size);
    check(sampling_sampler_save(sampler, bytes.data(), size, &size));
    return bytes;
}
