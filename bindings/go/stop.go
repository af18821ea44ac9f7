package sampling

// #include "shim.h"
import "C"

import "unsafe"

// A StopMatcher takes the text of each output token, and gives back what is safe to show. It holds
// only what could still become a stop string, or is an unfinished UTF-8 character. The stop that
// ends first wins, then the longest, however the text is split.
type StopMatcher struct {
	h *handle
}

// NewStopMatcher returns a matcher of these strings, none of which may be empty.
func NewStopMatcher(strings ...string) (*StopMatcher, error) {
	var raw *C.sampling_stop
	m, err := madeStopMatcher(C.sampling_stop_create(&raw), &raw)
	if err != nil {
		return nil, err
	}
	if err := m.SetStrings(strings...); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// LoadStopMatcher continues from what [StopMatcher.Save] gave.
func LoadStopMatcher(saved []byte) (*StopMatcher, error) {
	var raw *C.sampling_stop
	return madeStopMatcher(C.go_stop_load(cBytes(saved), cLen(saved), &raw), &raw)
}

func madeStopMatcher(status C.sampling_status, raw **C.sampling_stop) (*StopMatcher, error) {
	if err := check(status); err != nil {
		return nil, err
	}
	return ownStopMatcher(*raw), nil
}

func ownStopMatcher(raw *C.sampling_stop) *StopMatcher {
	destroy := func(raw unsafe.Pointer) { C.sampling_stop_destroy((*C.sampling_stop)(raw)) }
	return &StopMatcher{newHandle(unsafe.Pointer(raw), destroy)}
}

func (m *StopMatcher) handle() *handle {
	if m == nil {
		return nil
	}
	return m.h
}

func (m *StopMatcher) raw() *C.sampling_stop { return (*C.sampling_stop)(m.h.object) }

func (m *StopMatcher) change(call func(raw *C.sampling_stop) C.sampling_status) error {
	if err := m.handle().beginChange(); err != nil {
		return err
	}
	defer m.h.endChange()
	if status := call(m.raw()); status != C.SAMPLING_OK {
		return failure(status, C.sampling_stop_error(m.raw()))
	}
	return nil
}

// Close frees the matcher. Closing it again does nothing.
func (m *StopMatcher) Close() error { return m.handle().close() }

// Feed takes one token's text, which may be empty, and appends to dst what is safe to show. After
// a match, tokens are counted and nothing more is given back.
func (m *StopMatcher) Feed(dst, piece []byte) ([]byte, error) {
	err := m.change(func(raw *C.sampling_stop) C.sampling_status {
		shown := C.go_stop_feed(raw, cBytes(piece), cLen(piece))
		dst = append(dst, borrowed[byte](shown.text, shown.size)...)
		return shown.status
	})
	return dst, err
}

// Flush appends to dst what is held, at the end of the output.
func (m *StopMatcher) Flush(dst []byte) ([]byte, error) {
	err := m.change(func(raw *C.sampling_stop) C.sampling_status {
		shown := C.go_stop_flush(raw)
		dst = append(dst, borrowed[byte](shown.text, shown.size)...)
		return shown.status
	})
	return dst, err
}

// SetStrings replaces the stop strings. It is refused once text has been fed.
func (m *StopMatcher) SetStrings(strings ...string) error {
	copies := newCStrings(strings)
	defer copies.free()
	return m.change(func(raw *C.sampling_stop) C.sampling_status {
		starts, sizes, n := copies.table()
		return C.sampling_stop_set_strings(raw, starts, sizes, n)
	})
}

// Strings returns the stop strings.
func (m *StopMatcher) Strings() ([]string, error) {
	return read(m.handle(), func() (strings []string, err error) {
		for {
			var size C.size_t
			start := C.sampling_stop_string(m.raw(), cLen(strings), &size)
			if start == nil {
				return strings, nil
			}
			strings = append(strings, string(borrowed[byte](start, size)))
		}
	})
}

func (m *StopMatcher) set(field C.sampling_stop_field, value C.int64_t) error {
	return m.change(func(raw *C.sampling_stop) C.sampling_status {
		return C.sampling_stop_set(raw, field, value)
	})
}

// SetMinTokens makes stops that end within this many tokens plain text.
func (m *StopMatcher) SetMinTokens(nTokens int) error {
	return m.set(C.SAMPLING_STOP_FIELD_MIN_TOKENS, C.int64_t(nTokens))
}

// SetIncludesStop makes the matcher show the matched stop too.
func (m *StopMatcher) SetIncludesStop(include bool) error {
	return m.set(C.SAMPLING_STOP_FIELD_INCLUDE, C.int64_t(oneIf(include)))
}

// SetPaused begins or ends a pause. Text fed during one is part of no stop.
func (m *StopMatcher) SetPaused(paused bool) error {
	return m.set(C.SAMPLING_STOP_FIELD_PAUSED, C.int64_t(oneIf(paused)))
}

// StopState is a matcher's settings and progress.
type StopState struct {
	MinTokens    int
	IncludesStop bool
	Paused       bool

	// These count from 0, and are -1 until a stop matches.
	Matched    int // which stop string
	MatchToken int // the token that completed it
	MatchByte  int // where it begins in all the text fed

	FedTokens      int
	ReleasedTokens int // those whose text has been given back whole
}

// State returns the matcher's settings and progress.
func (m *StopMatcher) State() (StopState, error) {
	return read(m.handle(), func() (StopState, error) {
		values := C.go_stop_state(m.raw()).values
		return StopState{
			MinTokens:      int(values[C.SAMPLING_STOP_FIELD_MIN_TOKENS]),
			IncludesStop:   values[C.SAMPLING_STOP_FIELD_INCLUDE] != 0,
			Paused:         values[C.SAMPLING_STOP_FIELD_PAUSED] != 0,
			Matched:        int(values[C.SAMPLING_STOP_FIELD_MATCHED]),
			MatchToken:     int(values[C.SAMPLING_STOP_FIELD_MATCH_TOKEN]),
			MatchByte:      int(values[C.SAMPLING_STOP_FIELD_MATCH_BYTE]),
			FedTokens:      int(values[C.SAMPLING_STOP_FIELD_FED_TOKENS]),
			ReleasedTokens: int(values[C.SAMPLING_STOP_FIELD_RELEASED_TOKENS]),
		}, nil
	})
}

// Rollback returns to the state before the last tokens were fed.
func (m *StopMatcher) Rollback(nTokens int) error {
	if err := notNegative("the tokens to roll back", nTokens); err != nil {
		return err
	}
	return m.change(func(raw *C.sampling_stop) C.sampling_status {
		return C.sampling_stop_rollback(raw, C.size_t(nTokens))
	})
}

// Reset forgets all the text. The strings stay.
func (m *StopMatcher) Reset() error {
	return m.change(func(raw *C.sampling_stop) C.sampling_status { return C.sampling_stop_reset(raw) })
}

// Clone returns a matcher that continues exactly like this one.
func (m *StopMatcher) Clone() (*StopMatcher, error) {
	return read(m.handle(), func() (*StopMatcher, error) {
		var clone *C.sampling_stop
		return madeStopMatcher(C.sampling_stop_clone(m.raw(), &clone), &clone)
	})
}

// Save returns the whole state as portable bytes.
func (m *StopMatcher) Save() ([]byte, error) {
	return save(m.handle(), func(bytes unsafe.Pointer, capacity C.size_t, size *C.size_t) C.sampling_status {
		return C.sampling_stop_save(m.raw(), bytes, capacity, size)
	})
}
