package sampling

// #include "shim.h"
import "C"

import (
	"slices"
	"unsafe"
)

// A Sampler holds one sequence's settings, history and seed.
type Sampler struct {
	h      *handle
	nVocab int
}

// New returns a sampler with the options applied in order. Without any it is neutral: temperature
// 1, no cut, no penalty, and a seed from the operating system.
func New(nVocab int, options ...Option) (*Sampler, error) {
	var raw *C.sampling_sampler
	s, err := madeSampler(C.sampling_sampler_create(C.size_t(nVocab), &raw), &raw)
	if err != nil {
		return nil, err
	}
	for _, option := range options {
		if err := s.Set(option); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Load continues from what [Sampler.Save] gave.
func Load(saved []byte) (*Sampler, error) {
	var raw *C.sampling_sampler
	return madeSampler(C.go_sampler_load(cBytes(saved), cLen(saved), &raw), &raw)
}

func madeSampler(status C.sampling_status, raw **C.sampling_sampler) (*Sampler, error) {
	if err := check(status); err != nil {
		return nil, err
	}
	return ownSampler(*raw), nil
}

func ownSampler(raw *C.sampling_sampler) *Sampler {
	nVocab := int(C.sampling_sampler_n_vocab(raw))
	destroy := func(raw unsafe.Pointer) { C.sampling_sampler_destroy((*C.sampling_sampler)(raw)) }
	return &Sampler{newHandle(unsafe.Pointer(raw), destroy), nVocab}
}

func (s *Sampler) handle() *handle {
	if s == nil {
		return nil
	}
	return s.h
}

// raw may be used only between the handle's begin and end.
func (s *Sampler) raw() *C.sampling_sampler { return (*C.sampling_sampler)(s.h.object) }

func (s *Sampler) check(status C.sampling_status) error {
	if status == C.SAMPLING_OK {
		return nil
	}
	return failure(status, C.sampling_sampler_error(s.raw()))
}

func (s *Sampler) change(call func(raw *C.sampling_sampler) C.sampling_status) error {
	if err := s.handle().beginChange(); err != nil {
		return err
	}
	defer s.h.endChange()
	return s.check(call(s.raw()))
}

// Close frees the sampler. Closing it again does nothing.
func (s *Sampler) Close() error { return s.handle().close() }

// NVocab returns the number of tokens in the vocabulary.
func (s *Sampler) NVocab() int {
	if s == nil {
		return 0
	}
	return s.nVocab
}

// Clone returns a sampler that continues exactly like this one.
func (s *Sampler) Clone() (*Sampler, error) {
	return read(s.handle(), func() (*Sampler, error) {
		var clone *C.sampling_sampler
		return madeSampler(C.sampling_sampler_clone(s.raw(), &clone), &clone)
	})
}

// Fork returns a clone with random numbers of its own, for n > 1 or a tree search. It is independent
// of its parent, of other branches and of their forks.
func (s *Sampler) Fork(branch uint64) (*Sampler, error) {
	return read(s.handle(), func() (*Sampler, error) {
		var fork *C.sampling_sampler
		return madeSampler(C.sampling_sampler_fork(s.raw(), C.uint64_t(branch), &fork), &fork)
	})
}

// Save returns the settings, locks, seed and history as portable bytes.
func (s *Sampler) Save() ([]byte, error) {
	return save(s.handle(), func(bytes unsafe.Pointer, capacity C.size_t, size *C.size_t) C.sampling_status {
		return C.sampling_sampler_save(s.raw(), bytes, capacity, size)
	})
}

// Prompt appends to the prompt. It is refused once there is output.
func (s *Sampler) Prompt(tokens []int32) error {
	return s.change(func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_prompt(raw, cInts(tokens), cLen(tokens))
	})
}

// Accept appends any token to the output.
func (s *Sampler) Accept(token int32) error {
	return s.change(func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_accept(raw, C.int32_t(token))
	})
}

// Rollback undoes the last tokens, output first and then prompt, and all that followed from them.
func (s *Sampler) Rollback(nTokens int) error {
	if err := notNegative("the tokens to roll back", nTokens); err != nil {
		return err
	}
	return s.change(func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_rollback(raw, C.size_t(nTokens))
	})
}

// Reset forgets the whole history. Settings and seed stay.
func (s *Sampler) Reset() error {
	return s.change(func(raw *C.sampling_sampler) C.sampling_status { return C.sampling_reset(raw) })
}

// History returns copies of the prompt and the output.
func (s *Sampler) History() (prompt, output []int32, err error) {
	output, err = read(s.handle(), func() ([]int32, error) {
		var nPrompt, nOutput C.size_t
		start := C.sampling_history(s.raw(), &nPrompt, &nOutput)
		tokens := slices.Clone(borrowed[int32](start, nPrompt+nOutput))
		prompt = tokens[:nPrompt:nPrompt]
		return tokens[nPrompt:], nil
	})
	return prompt, output, err
}

// IsThinking reports whether a thinking block is open: the time to pause a stop matcher.
func (s *Sampler) IsThinking() (bool, error) {
	return read(s.handle(), func() (bool, error) { return C.sampling_is_thinking(s.raw()) != 0, nil })
}

// A Finish says why a sequence is over.
type Finish int

// The reasons.
const (
	FinishNone       Finish = C.SAMPLING_FINISH_NONE
	FinishEndToken   Finish = C.SAMPLING_FINISH_END_TOKEN
	FinishStopToken  Finish = C.SAMPLING_FINISH_STOP_TOKEN
	FinishStopString Finish = C.SAMPLING_FINISH_STOP_STRING
	FinishLength     Finish = C.SAMPLING_FINISH_LENGTH
)

func (f Finish) String() string {
	return C.GoString(C.sampling_finish_name(C.sampling_finish(cEnum(f))))
}

// FinishReason returns the first reason that arose, here or in stop, which may be nil.
func (s *Sampler) FinishReason(stop *StopMatcher) (Finish, error) {
	return readBoth(s, stop, func(stop *C.sampling_stop) (Finish, error) {
		return Finish(C.sampling_finish_reason(s.raw(), stop)), nil
	})
}

// readBoth runs a call that reads a sampler and, unless it is nil, a matcher.
func readBoth[T any](s *Sampler, stop *StopMatcher, call func(*C.sampling_stop) (T, error)) (T, error) {
	return read(s.handle(), func() (T, error) {
		if stop == nil {
			return call(nil)
		}
		return read(stop.h, func() (T, error) { return call(stop.raw()) })
	})
}
