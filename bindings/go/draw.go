package sampling

// #include "shim.h"
import "C"

import "unsafe"

// handles gives both as the shims take them.
func (s *Sampler) handles(w *workspace) (work, sampler C.uintptr_t) {
	return C.uintptr_t(uintptr(unsafe.Pointer(w.raw))), C.uintptr_t(uintptr(s.h.object))
}

// onWorkspace runs a call that takes the sampler and a workspace.
func (s *Sampler) onWorkspace(call func(*workspace) error) error {
	if err := s.handle().beginChange(); err != nil {
		return err
	}
	defer s.h.endChange()
	w, err := takeWorkspace(s.nVocab)
	if err != nil {
		return err
	}
	defer w.release()
	return call(w)
}

// Next draws a token from float32 logits and accepts it.
func (s *Sampler) Next(logits []float32) (int32, error) {
	token := C.int32_t(-1)
	err := s.onWorkspace(func(w *workspace) error {
		work, sampler := s.handles(w)
		return s.check(C.go_next(work, sampler, cBytes(logits), C.SAMPLING_F32, cLen(logits), &token))
	})
	return int32(token), err
}

// NextWith is Next for any row, with a step and logprobs, either of which may be nil. Asking for
// logprobs never changes the token.
func (s *Sampler) NextWith(row Row, step *Step, logprobs *Logprobs) (int32, error) {
	return s.pick(C.GO_NEXT, row, step, logprobs, -1)
}

// Draw draws without accepting, so the same call gives the same token again.
func (s *Sampler) Draw(row Row, step *Step, logprobs *Logprobs) (int32, error) {
	return s.pick(C.GO_DRAW, row, step, logprobs, -1)
}

// Score fills in the logprobs that a draw of token would report, as for a prompt. It does not
// change the sampler.
func (s *Sampler) Score(row Row, step *Step, logprobs *Logprobs, token int32) error {
	_, err := s.pick(C.GO_SCORE, row, step, logprobs, C.int32_t(token))
	return err
}

var noLogprobs Logprobs

func (s *Sampler) pick(call C.int, row Row, step *Step, logprobs *Logprobs, token C.int32_t) (int32, error) {
	err := s.onWorkspace(func(w *workspace) error {
		in := step.orNone()
		ids, stride, err := in.listing(&row)
		if err != nil {
			return err
		}
		out, report := &noLogprobs, (*C.go_report)(nil)
		if logprobs != nil {
			nTop, err := logprobs.reserve(s.nVocab)
			if err != nil {
				return err
			}
			out, report = logprobs, &C.go_report{mode: cEnum(logprobs.Mode), top_capacity: nTop,
				want_entropy: C.int32_t(oneIf(logprobs.WantEntropy)), n_named: cLen(logprobs.NamedIDs)}
		}
		work, sampler := s.handles(w)
		err = s.check(C.go_pick(call, work, sampler, row.logits, row.dtype, C.size_t(row.length),
			cWords(in.Mask), cLen(in.Mask), ids, stride,
			cInts(in.BiasIDs), cFloats(in.Biases), cLen(in.Biases), C.uint64_t(in.Retry),
			report, cInts(out.TopIDs), cFloats(out.TopLogprobs),
			cInts(out.NamedIDs), cFloats(out.NamedLogprobs), cInts(out.NamedRanks), &token))
		if logprobs != nil {
			logprobs.collect(report.n_top, report.entropy, report.logprob, report.rank)
		}
		return err
	})
	return int32(token), err
}

// Distribution finds what a draw picks from, with its probabilities. It does not change the sampler.
func (s *Sampler) Distribution(row Row, step *Step, out *Ranked) error {
	return s.inspect(C.GO_DISTRIBUTION, row, step, s.NVocab(), out, nil)
}

// Candidates finds the first k tokens and their logits after mask and edits, before any stage. There
// are none if no token is left. It does not change the sampler.
func (s *Sampler) Candidates(row Row, step *Step, k int, out *Ranked) error {
	if err := notNegative("k", k); err != nil {
		return err
	}
	return s.inspect(C.GO_CANDIDATES, row, step, min(k, s.NVocab()), out, nil)
}

// The entries of [Explanation.CutBy] that are no stage.
const (
	Survived Setting = C.SAMPLING_SURVIVED
	Excluded Setting = C.SAMPLING_EXCLUDED // masked, banned or -Inf; or finite beside a +Inf
)

// An Explanation says what the edits and the stages did to each token of the vocabulary.
type Explanation struct {
	EditedLogits []float32
	CutBy        []Setting // a stage, Survived or Excluded
	Temperature  float64   // the one applied
}

// Explain is for tools. It does not change the sampler.
func (s *Sampler) Explain(row Row, step *Step) (Explanation, error) {
	var out Ranked
	var temperature C.double
	if err := s.inspect(C.GO_EXPLAIN, row, step, s.NVocab(), &out, &temperature); err != nil {
		return Explanation{}, err
	}
	return Explanation{out.Values, asSettings(out.IDs), float64(temperature)}, nil
}

func (s *Sampler) inspect(call C.int, row Row, step *Step, capacity int, out *Ranked, temperature *C.double) error {
	return out.fill(capacity, func(integers *C.int32_t, reals *C.float) (count C.size_t, err error) {
		err = s.onWorkspace(func(w *workspace) error {
			in := step.orNone()
			ids, stride, err := in.listing(&row)
			if err != nil {
				return err
			}
			work, sampler := s.handles(w)
			return s.check(C.go_inspect(call, work, sampler, row.logits, row.dtype, C.size_t(row.length),
				cWords(in.Mask), cLen(in.Mask), ids, stride,
				cInts(in.BiasIDs), cFloats(in.Biases), cLen(in.Biases), C.uint64_t(in.Retry),
				integers, reals, C.size_t(capacity), &count, temperature))
		})
		return count, err
	})
}
