// One row at a time.
#include "measure.h"
#include "ours.h"
#include "peer.h"

// Each round takes the next row and draws from it once. Drawing from one row over and over would
// teach the branch predictor the answer.
Timings measure(benchmark::State &state, const Case &timed, const Conditions &conditions)
{
    const Matrix &wide = conditions.rows->matrix();
    const Matrix &rows = conditions.rows->matrix(conditions.dtype);
    const Inputs inputs(timed, *conditions.rows);
    const std::vector<Mask> &masks = masks_for(timed.mask, *conditions.rows);
    const ReadKernels &reads = read_kernels(conditions.isa);
    Ours ours(inputs, rows.dtype, conditions.isa, 0);
    std::unique_ptr<Contestant> peer = make_peer(inputs);
    if (peer)
        peer->run(wide.floats(0), masks[0]);

    Timings timings;
    size_t round = 0;
    for ([[maybe_unused]] auto iteration : state) {
        const size_t index = round % rows.n_rows;
        const Mask &mask = masks[round % masks.size()];
        const float *floats = wide.floats(index);
        auto time = [&](Laps &laps, const Matrix &matrix, auto work) {
            set_cache(conditions.cache, matrix.row(index), matrix.stride);
            set_cache(Cache::warm, mask.data(), mask.size() * sizeof(uint32_t));
            laps.time(work);
        };

        bool peer_runs = peer && timings.peer_is_due();
        if (peer_runs)
            time(timings.peer, wide, [&] { peer->run(floats, mask); });
        if (peer_runs || round == 0) {
            // The peer's records push our code and state out of cache. Another row brings them in.
            ours.run(rows.row((index + rows.n_rows / 2) % rows.n_rows), mask);
            ours.restore();
        }
        for (size_t kernel = 0; kernel < n_read_kernels; kernel++)
            time(timings.read.by_kernel[kernel], wide,
                 [&] { benchmark::DoNotOptimize(reads[kernel](floats, wide.n_vocab)); });
        time(timings.ours, rows, [&] { ours.run(rows.row(index), mask); });
        ours.restore();
        round++;
    }
    return timings;
}
