package sampling

// #include "shim.h"
import "C"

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
		return s.check(C.go_next(w.raw, s.raw(), cBytes(logits), C.SAMPLING_F32, cLen(logits), &token))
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

func (s *Sampler) pick(call C.int, row Row, step *Step, logprobs *Logprobs, token C.int32_t) (int32, error) {
	err := s.onWorkspace(func(w *workspace) error {
		in, err := step.toC(row)
		if err != nil {
			return err
		}
		var out C.sampling_logprobs
		var report *C.go_report
		if logprobs != nil {
			if out, err = logprobs.toC(s.nVocab); err != nil {
				return err
			}
			report = &C.go_report{mode: out.mode, want_entropy: out.want_entropy,
				top_capacity: out.top_capacity, n_named: out.n_named}
		}
		err = s.check(C.go_pick(call, w.raw, s.raw(), row.logits, row.dtype, C.size_t(row.length),
			in.mask, in.n_mask_words, in.ids, in.id_stride, in.bias_ids, in.biases, in.n_biases, in.retry,
			report, out.top_ids, out.top_logprobs, out.named_ids, out.named_logprobs, out.named_ranks,
			&token))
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

// Candidates finds the first k tokens and their logits after mask and edits, before any stage. It
// does not change the sampler.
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
			in, err := step.toC(row)
			if err != nil {
				return err
			}
			return s.check(C.go_inspect(call, w.raw, s.raw(), row.logits, row.dtype, C.size_t(row.length),
				in.mask, in.n_mask_words, in.ids, in.id_stride, in.bias_ids, in.biases, in.n_biases, in.retry,
				integers, reals, C.size_t(capacity), &count, temperature))
		})
		return count, err
	})
}
