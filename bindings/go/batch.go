package sampling

// #include "shim.h"
import "C"

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"
)

// Rows are Count rows of one length.
type Rows struct {
	Logits Row // the rows end to end, padding included
	Count  int
	Shared bool   // Logits is one row, which serves for all
	Steps  []Step // empty, or one for each row
}

// A matrix holds rows, steps and logprobs as C takes them. It is reused from call to call.
type matrix struct {
	first    Row
	repeats  C.int32_t
	steps    []C.sampling_step
	logprobs []C.sampling_logprobs
	samplers []*C.sampling_sampler
	statuses []C.sampling_status
	tokens   []int32

	// A Pinner allocates when it holds more than five pointers, so each struct has its own.
	pinners  []runtime.Pinner
	nPinners int
}

func (m *matrix) nextPinner() *runtime.Pinner {
	if m.nPinners == len(m.pinners) {
		m.pinners = append(m.pinners, runtime.Pinner{})
	}
	m.nPinners++
	return &m.pinners[m.nPinners-1]
}

func pinned[T any](pinner *runtime.Pinner, pointer *T) *T {
	if pointer != nil {
		pinner.Pin(pointer)
	}
	return pointer
}

func shareArray[T any](a, b []T) bool {
	return cap(a) > 0 && cap(b) > 0 && &a[:cap(a)][cap(a)-1] == &b[:cap(b)][cap(b)-1]
}

func (m *matrix) setRows(rows Rows) error {
	if err := rows.Logits.requireDense(); err != nil {
		return err
	}
	if err := notNegative("the number of rows", rows.Count); err != nil {
		return err
	}
	m.first, m.repeats = rows.Logits, C.int32_t(oneIf(rows.Shared))
	if rows.Shared {
		return nil
	}
	m.first.length /= max(rows.Count, 1)
	if m.first.length*rows.Count != rows.Logits.length {
		return invalid("%d logits do not make %d whole rows", rows.Logits.length, rows.Count)
	}
	return nil
}

// open must be followed by close, even if it fails.
func (m *matrix) open(rows Rows, logprobs []*Logprobs, nVocab int) error {
	if err := m.setRows(rows); err != nil {
		return err
	}
	if len(rows.Steps) != 0 && len(rows.Steps) != rows.Count || len(logprobs) != 0 && len(logprobs) != rows.Count {
		return invalid("there are %d steps and %d logprobs for %d rows", len(rows.Steps), len(logprobs), rows.Count)
	}
	var pinnedMask []uint32
	for i := range rows.Steps {
		if err := m.addStep(&rows.Steps[i], pinnedMask); err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
		if mask := rows.Steps[i].Mask; mask != nil {
			pinnedMask = mask
		}
	}
	for i, wanted := range logprobs {
		if err := m.addLogprobs(wanted, nVocab); err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
	}
	return nil
}

func (m *matrix) addStep(step *Step, pinnedMask []uint32) error {
	ids, _, err := step.listing(&m.first)
	if err != nil {
		return err
	}
	m.steps = append(m.steps, C.sampling_step{size: C.sizeof_sampling_step})
	raw, pinner := &m.steps[len(m.steps)-1], m.nextPinner()
	// A pin holds a whole array, and grammar engines put the masks of a batch in one.
	if !shareArray(step.Mask, pinnedMask) {
		pinned(pinner, cWords(step.Mask))
	}
	raw.mask, raw.n_mask_words = cWords(step.Mask), cLen(step.Mask)
	raw.ids, raw.retry = pinned(pinner, ids), C.uint64_t(step.Retry)
	raw.bias_ids, raw.n_biases = pinned(pinner, cInts(step.BiasIDs)), cLen(step.BiasIDs)
	raw.biases = pinned(pinner, cFloats(step.Biases))
	return nil
}

func (m *matrix) addLogprobs(l *Logprobs, nVocab int) (err error) {
	m.logprobs = append(m.logprobs, C.sampling_logprobs{})
	if l == nil {
		return nil
	}
	raw, pinner := &m.logprobs[len(m.logprobs)-1], m.nextPinner()
	raw.top_capacity, err = l.reserve(nVocab)
	raw.size, raw.mode = C.sizeof_sampling_logprobs, cEnum(l.Mode)
	raw.want_entropy = C.int32_t(oneIf(l.WantEntropy))
	raw.top_ids = pinned(pinner, cInts(l.TopIDs))
	raw.top_logprobs = pinned(pinner, cFloats(l.TopLogprobs))
	raw.named_ids, raw.n_named = pinned(pinner, cInts(l.NamedIDs)), cLen(l.NamedIDs)
	raw.named_logprobs = pinned(pinner, cFloats(l.NamedLogprobs))
	raw.named_ranks = pinned(pinner, cInts(l.NamedRanks))
	return err
}

func (m *matrix) close(logprobs []*Logprobs) {
	for i := range m.logprobs {
		if out := &m.logprobs[i]; logprobs[i] != nil {
			logprobs[i].collect(out.n_top, out.entropy, out.logprob, out.rank)
		}
	}
	// Stale pointers would keep the caller's memory alive.
	clear(m.steps)
	clear(m.logprobs)
	for i := range m.nPinners {
		m.pinners[i].Unpin()
	}
	m.first, m.steps, m.logprobs, m.samplers = Row{}, m.steps[:0], m.logprobs[:0], m.samplers[:0]
	m.nPinners = 0
}

func bytesOrNil[T any](items []T) *C.char {
	if len(items) == 0 {
		return nil
	}
	return cBytes(items)
}

// A BatchError has an entry for each row of a batch, which is nil if the row gave a token.
type BatchError struct {
	Rows []error
}

func (e *BatchError) Error() string {
	for i, err := range e.Rows {
		if err != nil {
			return fmt.Sprintf("row %d: %v", i, err)
		}
	}
	return "no row failed"
}

// Unwrap returns the rows' errors.
func (e *BatchError) Unwrap() []error {
	return slices.DeleteFunc(slices.Clone(e.Rows), func(err error) bool { return err == nil })
}

// NextBatch does [Sampler.NextWith] on each row with its own sampler, and writes a token for each.
// logprobs is empty or has an entry, which may be nil, for each row.
//
// A row that fails gets the token -1 and affects no other; the error is then a [*BatchError]. Any
// other error means that nothing was drawn. To use several cores, give each goroutine some rows.
func NextBatch(samplers []*Sampler, rows Rows, logprobs []*Logprobs, tokens []int32) error {
	if err := sameLength("samplers", len(samplers), "rows", rows.Count); err != nil {
		return err
	}
	if len(tokens) < rows.Count {
		return &Error{ErrShortBuffer, fmt.Sprintf("there is room for %d tokens of %d", len(tokens), rows.Count)}
	}
	nVocab, nTaken := 1, 0
	defer func() {
		for _, s := range samplers[:nTaken] {
			s.h.endChange()
		}
	}()
	for _, s := range samplers {
		if err := s.handle().beginChange(); err != nil {
			return fmt.Errorf("row %d: %w", nTaken, err)
		}
		nVocab, nTaken = max(nVocab, s.nVocab), nTaken+1
	}
	w, err := takeWorkspace(nVocab)
	if err != nil {
		return err
	}
	defer w.release()
	defer w.close(logprobs)
	if err := w.open(rows, logprobs, nVocab); err != nil {
		return err
	}
	for _, s := range samplers {
		w.samplers = append(w.samplers, s.raw())
	}
	w.statuses = resized(w.statuses, rows.Count)
	if w.first.length == 0 && rows.Count > 0 {
		return invalid("the rows are empty")
	}
	status := C.go_next_batch(w.raw, cBytes(w.samplers), w.first.logits, w.first.dtype,
		C.size_t(w.first.length), C.size_t(rows.Count), w.repeats, bytesOrNil(w.steps),
		bytesOrNil(w.logprobs), cInts(tokens), unsafe.SliceData(w.statuses))
	if status == C.SAMPLING_OK {
		return nil
	}
	failed := &BatchError{make([]error, rows.Count)}
	for i, s := range samplers {
		failed.Rows[i] = s.check(w.statuses[i])
	}
	return failed
}

// A Draft holds the tokens that a draft model proposes.
type Draft struct {
	Tokens []int32

	// Optional: the distribution that each token was drawn from, end to end. It is indexed by token,
	// or by ProbIDs of the same shape, in which -1 is padding.
	Probs   []float32
	ProbIDs []int32
}

// nProbs checks the draft's shape, and returns how many probabilities each token has.
func (d *Draft) nProbs(nVocab int) (int, error) {
	if d.ProbIDs != nil {
		if err := sameLength("ids", len(d.ProbIDs), "draft probabilities", len(d.Probs)); err != nil {
			return 0, err
		}
	}
	n := nVocab
	if len(d.Tokens) > 0 {
		n = len(d.Probs) / len(d.Tokens)
	}
	if n*len(d.Tokens) != len(d.Probs) {
		return 0, invalid("%d draft probabilities do not divide among %d tokens", len(d.Probs), len(d.Tokens))
	}
	return n, nil
}

// Verify accepts the draft up to its first rejected token, that token's replacement, and nothing
// past the sequence's finish. It appends those tokens to dst.
//
// Row i is the target model's after i draft tokens. A row after the last token is optional, and
// yields one more. Without draft probabilities the result is what Next gives, token for token. With
// them more is accepted, and the result follows the same distribution.
func (s *Sampler) Verify(dst []int32, rows Rows, draft Draft, logprobs []*Logprobs) ([]int32, error) {
	err := s.onWorkspace(func(w *workspace) error {
		nProbs, err := draft.nProbs(s.nVocab)
		if err != nil {
			return err
		}
		defer w.close(logprobs)
		if err := w.open(rows, logprobs, s.nVocab); err != nil {
			return err
		}
		// Not straight into dst, whose spare room may be the draft itself.
		w.tokens = resized(w.tokens, len(draft.Tokens)+1)
		var count C.size_t
		err = s.check(C.go_verify(w.raw, s.raw(), w.first.logits, w.first.dtype, C.size_t(w.first.length),
			C.size_t(rows.Count), w.repeats, bytesOrNil(w.steps), bytesOrNil(w.logprobs),
			cInts(draft.Tokens), cLen(draft.Tokens), cFloats(draft.Probs), cInts(draft.ProbIDs),
			C.size_t(nProbs), cInts(w.tokens), &count))
		dst = append(dst, w.tokens[:count]...)
		return err
	})
	return dst, err
}
