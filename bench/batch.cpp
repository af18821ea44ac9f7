// A matrix of rows at a time, split evenly over threads.
#include "measure.h"
#include "ours.h"
#include "peer.h"

#include <atomic>
#include <cstring>
#include <deque>
#include <future>

namespace
{

constexpr size_t batch_size = 256;

// From the first thread's start to the last one's end. Starting the threads is not counted, because
// a server keeps them.
template <typename Work> double time_threads(size_t n_threads, Work work)
{
    std::atomic<size_t> n_ready = 0;
    std::vector<double> starts(n_threads), ends(n_threads);
    auto run = [&](size_t thread) {
        for (n_ready++; n_ready < n_threads;)
            ;
        starts[thread] = now_us();
        work(thread);
        ends[thread] = now_us();
    };
    std::vector<std::future<void>> others;
    for (size_t thread = 1; thread < n_threads; thread++)
        others.push_back(std::async(std::launch::async, run, thread));
    run(0);
    for (std::future<void> &other : others)
        other.get();
    return *std::max_element(ends.begin(), ends.end()) -
           *std::min_element(starts.begin(), starts.end());
}

Matrix fill_batch(const Matrix &rows)
{
    Matrix batch(batch_size, rows.n_vocab, rows.dtype);
    for (size_t i = 0; i < batch_size; i++)
        std::memcpy(batch.row(i), rows.row(i % rows.n_rows), rows.stride);
    return batch;
}

} // namespace

Timings measure(benchmark::State &state, const BatchCase &timed, const Conditions &conditions)
{
    const Matrix wide = fill_batch(conditions.rows->matrix());
    const Matrix rows = fill_batch(conditions.rows->matrix(conditions.dtype));
    const ReadKernels &reads = read_kernels(conditions.isa);
    const size_t share = batch_size / timed.n_threads;

    std::vector<Workspace> workspaces;
    for (size_t thread = 0; thread < timed.n_threads; thread++)
        workspaces.push_back(make_workspace(rows.n_vocab, conditions.isa));
    std::vector<Sampler> owners;
    std::vector<sampling_sampler *> samplers;
    std::deque<Inputs> inputs;
    std::vector<std::unique_ptr<Contestant>> peers;
    for (size_t i = 0; i < batch_size; i++) {
        const Case &recipe = timed.mix[i % timed.mix.size()];
        owners.push_back(make_sampler(recipe.settings, rows.n_vocab, i));
        samplers.push_back(owners.back().get());
        if (auto peer = make_peer(inputs.emplace_back(recipe, *conditions.rows)))
            peers.push_back(std::move(peer));
    }
    std::vector<int32_t> tokens(batch_size);
    std::vector<sampling_status> statuses(batch_size);

    auto time = [&](Laps &laps, const Matrix &matrix, auto work) {
        set_cache(conditions.cache, matrix.row(0), batch_size * matrix.stride);
        laps.add(time_threads(timed.n_threads, work));
    };
    auto each_row = [&](auto work) {
        return [=](size_t thread) {
            for (size_t i = thread * share; i < (thread + 1) * share; i++)
                work(i);
        };
    };

    Timings timings;
    for ([[maybe_unused]] auto iteration : state) {
        if (peers.size() == batch_size && timings.peer_is_due())
            time(timings.peer, wide,
                 each_row([&](size_t i) { peers[i]->run(wide.floats(i), {}); }));
        for (size_t kernel = 0; kernel < n_read_kernels; kernel++)
            time(timings.read.by_kernel[kernel], wide, each_row([&](size_t i) {
                     benchmark::DoNotOptimize(reads[kernel](wide.floats(i), wide.n_vocab));
                 }));
        time(timings.ours, rows, [&](size_t thread) {
            size_t first = thread * share;
            sampling_rows part = {};
            part.size = sizeof part;
            part.logits = rows.row(first);
            part.dtype = rows.dtype;
            part.n_logits = rows.n_vocab;
            part.n_rows = share;
            part.row_stride = rows.stride;
            check(sampling_next_batch(workspaces[thread].get(), &samplers[first], &part,
                                      &tokens[first], &statuses[first]));
        });
    }
    return timings;
}
