// Overhead measures what the Go package adds to a call, against a loop that never leaves C. The row
// is short, so that the difference shows.
package main

/*
#cgo pkg-config: libsampling
#include <sampling/sampling.h>

enum { NEXT, NEXT_WITH, ARGMAX, FEED, BATCH, N_ROWS = 16 };

static sampling_workspace *work;
static sampling_sampler *samplers[N_ROWS];
static sampling_stop *stop;

static int set_up(size_t n) {
	int failed = sampling_workspace_create(n, &work) || sampling_stop_create(&stop) ||
		sampling_stop_set_strings(stop, &(const char *){"\nQ:"}, &(size_t){3}, 1);
	for (int i = 0; i < N_ROWS; i++)
		failed |= sampling_sampler_create(n, &samplers[i]) || sampling_set(samplers[i], SAMPLING_TOP_K, 4);
	return failed;
}

static int repeat(int call, int times, const float *row, size_t n) {
	uint32_t mask = 0x55555555;
	int32_t tokens[N_ROWS], top_ids[2];
	float top_logprobs[2];
	sampling_status statuses[N_ROWS];
	sampling_step steps[N_ROWS];
	for (int i = 0; i < N_ROWS; i++)
		steps[i] = (sampling_step){.size = sizeof *steps, .mask = &mask, .n_mask_words = 1};
	sampling_logprobs logprobs = {.size = sizeof logprobs, .top_ids = top_ids,
		.top_logprobs = top_logprobs, .top_capacity = 2};
	sampling_rows rows = {.size = sizeof rows, .logits = row, .repeat_row = 1, .n_logits = n,
		.n_rows = N_ROWS, .steps = steps, .step_stride = sizeof *steps};
	const char *text;
	size_t size;
	int failed = 0;
	while (times--)
		failed |= call == NEXT ? sampling_next(work, *samplers, row, SAMPLING_F32, n, tokens)
			: call == NEXT_WITH ? sampling_next_with(work, *samplers, row, SAMPLING_F32, n, steps, &logprobs, tokens)
			: call == ARGMAX ? sampling_argmax(work, row, SAMPLING_F32, n, tokens)
			: call == FEED ? sampling_stop_feed(stop, " word", 5, &text, &size)
			: sampling_next_batch(work, samplers, &rows, tokens, statuses);
	return failed;
}
*/
import "C"

import (
	"fmt"
	"log"
	"slices"
	"time"

	sampling "git.example/libsampling.git/bindings/go"
)

var logits = make([]float32, 32)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// compare prints medians, for each row, of interleaved rounds.
func compare(name string, cCall C.int, nRows int, goCall func()) {
	calls := 2048 / nRows
	var inC, inGo [101]float64
	for round := range inC {
		start := time.Now()
		if C.repeat(cCall, C.int(calls), (*C.float)(&logits[0]), C.size_t(len(logits))) != 0 {
			log.Fatal(name, " failed in C")
		}
		middle := time.Now()
		for range calls {
			goCall()
		}
		inC[round], inGo[round] = float64(middle.Sub(start))/2048, float64(time.Since(middle))/2048
	}
	slices.Sort(inC[:])
	slices.Sort(inGo[:])
	fmt.Printf("%-24s C %6.0f ns   Go %6.0f ns   added %4.0f ns\n", name, inC[50], inGo[50], inGo[50]-inC[50])
}

func main() {
	for id := range logits {
		logits[id] = float32(id*7%32) / 4
	}
	if C.set_up(C.size_t(len(logits))) != 0 {
		log.Fatal("the C handles could not be made")
	}
	row, step := sampling.F32(logits), sampling.Step{Mask: []uint32{0x55555555}}
	samplers, tokens := make([]*sampling.Sampler, C.N_ROWS), make([]int32, C.N_ROWS)
	for i := range samplers {
		samplers[i] = must(sampling.New(len(logits), sampling.WithTopK(4)))
	}
	together := sampling.Rows{Logits: row, Count: C.N_ROWS, Shared: true}
	apart, masks := together, slices.Repeat(step.Mask, C.N_ROWS)
	for i := range C.N_ROWS {
		together.Steps = append(together.Steps, sampling.Step{Mask: masks[i : i+1]})
		apart.Steps = append(apart.Steps, sampling.Step{Mask: slices.Clone(step.Mask)})
	}
	logprobs := sampling.Logprobs{NTop: 2}
	stop, text, piece := must(sampling.NewStopMatcher("\nQ:")), make([]byte, 0, 8), []byte(" word")

	compare("Next", C.NEXT, 1, func() { must(samplers[0].Next(logits)) })
	compare("Next, mask and logprobs", C.NEXT_WITH, 1, func() { must(samplers[0].NextWith(row, &step, &logprobs)) })
	compare("Argmax", C.ARGMAX, 1, func() { must(sampling.Argmax(row)) })
	compare("Feed", C.FEED, 1, func() { must(stop.Feed(text, piece)) })
	compare("a masked row of a batch", C.BATCH, C.N_ROWS, func() { must(0, sampling.NextBatch(samplers, together, nil, tokens)) })
	compare("the same, masks apart", C.BATCH, C.N_ROWS, func() { must(0, sampling.NextBatch(samplers, apart, nil, tokens)) })
}
