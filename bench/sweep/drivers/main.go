//go:build ignore

// The sweep through the Go package. ../driver.h describes the functions that it calls.
package main

// #cgo LDFLAGS: -lsweep_driver
// #include "../driver.h"
import "C"

import (
	"bytes"
	"log"
	"os"
	"slices"
	"strings"
	"time"
	"unsafe"

	sampling "git.example/libsampling.git/bindings/go"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func cText(text string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text + "\x00")))
}

func number(name string) float64 { return float64(C.sweep_number(cText(name))) }

func array[T any](name string) []T {
	var size C.size_t
	start := (*T)(C.sweep_array(cText(name), &size))
	if size == 0 {
		return nil
	}
	return unsafe.Slice(start, uintptr(size)/unsafe.Sizeof(*start))
}

func currentRow() sampling.Row {
	switch number("dtype") {
	case 1:
		return sampling.F16(array[uint16]("row"))
	case 2:
		return sampling.BF16(array[uint16]("row"))
	}
	return sampling.F32(array[float32]("row"))
}

func wantedLogprobs() *sampling.Logprobs {
	if number("has_logprobs") == 0 {
		return nil
	}
	return &sampling.Logprobs{Mode: sampling.LogprobsMode(number("logprobs_mode")),
		NTop: int(number("n_top")), NamedIDs: array[int32]("named"), WantEntropy: number("entropy") != 0}
}

func takeTurn() {
	check(sampling.SetISA(sampling.ISA(number("isa"))))
	work, saved, history := string(array[byte]("work")), array[byte]("sampler"), array[int32]("history")
	temperature, p, k, few := number("temperature"), number("top_p"), int(number("top_k")), int(number("chore_tokens"))
	stops := strings.FieldsFunc(string(array[byte]("stop_strings")), func(r rune) bool { return r == ',' })
	pieces := bytes.Split(array[byte]("pieces"), []byte(","))
	sampler, stop := must(sampling.Load(saved)), must(sampling.NewStopMatcher(stops...))
	defer sampler.Close()
	defer stop.Close()
	logprobs, values := wantedLogprobs(), make([]float32, sampler.NVocab())
	var ranked sampling.Ranked
	var kept []int32
	var text []byte

	for stream := uint64(1); C.sweep_next_round() != 0; stream++ {
		row, draft := currentRow(), sampling.Draft{Tokens: array[int32]("draft"), Probs: array[float32]("draft_probs")}
		step := sampling.Step{Mask: array[uint32]("mask"), IDs: array[int32]("ids"),
			BiasIDs: array[int32]("bias_ids"), Biases: array[float32]("biases")}
		steps := slices.Repeat([]sampling.Step{step}, len(draft.Tokens)+1)
		nTokens, added := 1, 0
		start := time.Now()
		switch work {
		case "draw":
			must(sampler.NextWith(row, &step, logprobs))
			added = 1
		case "score":
			check(sampler.Score(row, &step, logprobs, 0))
		case "distribution":
			check(sampler.Distribution(row, &step, &ranked))
		case "candidates":
			check(sampler.Candidates(row, &step, k, &ranked))
		case "verify", "verify-probs":
			kept = must(sampler.Verify(kept[:0], sampling.Rows{Logits: row, Count: len(steps), Shared: true, Steps: steps}, draft, nil))
			nTokens, added = len(kept), len(kept)
		case "argmax":
			must(sampling.Argmax(row))
		case "softmax":
			check(sampling.Softmax(row, temperature, values))
		case "log-softmax":
			check(sampling.LogSoftmax(row, temperature, values))
		case "log-sum-exp":
			must(sampling.LogSumExp(row, temperature))
		case "top-k":
			check(sampling.TopK(row, k, &ranked))
		case "top-p":
			check(sampling.TopP(row, temperature, p, &ranked))
		case "prompt":
			check(sampler.Reset())
			check(sampler.Prompt(history))
			nTokens = len(history)
		case "accept":
			for _, token := range history[:few] {
				check(sampler.Accept(token))
			}
			nTokens, added = few, few
		case "rollback":
			check(sampler.Rollback(few))
			nTokens, added = few, -few
		case "clone":
			check(must(sampler.Clone()).Close())
		case "save":
			must(sampler.Save())
		case "load":
			check(must(sampling.Load(saved)).Close())
		case "stop-set-up":
			check(must(sampling.NewStopMatcher(stops...)).Close())
		case "stop-feed":
			for _, piece := range pieces {
				text = must(stop.Feed(text[:0], piece))
			}
			nTokens = len(pieces)
		default:
			return // timed in C alone
		}
		C.sweep_record(C.double(time.Since(start))/1e3, C.size_t(nTokens))

		if len(history) > 0 {
			check(sampler.Rollback(max(added, 0)))
			for _, token := range history[len(history)+min(added, 0):] {
				check(sampler.Accept(token))
			}
			check(sampler.Set(sampling.WithStream(stream)))
		}
	}
}

func main() {
	C.sweep_start(cText(strings.Join(os.Args[1:], "\n")))
	for C.sweep_next_line() != 0 {
		if C.sweep_start_turn(cText("go"), 0) != 0 {
			takeTurn()
		}
	}
}
