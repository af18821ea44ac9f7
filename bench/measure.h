// Times a read, us and the peer in turn, so that a change in the machine's speed hits all three.
#pragma once

#include "cases.h"
#include "read.h"
#include "rows.h"

#include <benchmark/benchmark.h>

struct Conditions {
    RowSet *rows;
    sampling_isa isa;
    sampling_dtype dtype;
    Cache cache;
};

struct Timings {
    ReadLaps read;
    Laps ours;
    Laps peer;
    double start = now_us();

    // The peer can be thousands of times slower, so it sits out rounds to keep to half the run.
    bool peer_is_due() const
    {
        return peer.total() <= (now_us() - start) / 2;
    }
};

Timings measure(benchmark::State &state, const Case &timed, const Conditions &conditions);
Timings measure(benchmark::State &state, const BatchCase &timed, const Conditions &conditions);
