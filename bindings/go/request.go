package sampling

// #include "shim.h"
import "C"

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// A Template is what every request to one model starts from. Any number of goroutines may apply
// requests to it while none changes it.
type Template struct {
	// The settings and locks. The history is not passed on, nor the seed unless that was set.
	Sampler *Sampler
	// The stop strings, or nil.
	Stop *StopMatcher
	// The fields of the configuration that are not about sampling.
	HostFields map[string]json.RawMessage
}

// A Request is what a request's body asks for.
type Request struct {
	Sampler *Sampler
	Stop    *StopMatcher
	// Nil if none are asked for, and else ready for [Sampler.NextWith].
	Logprobs *Logprobs
	// The fields that are the host's, such as "messages", nested as in the body.
	HostFields map[string]json.RawMessage
}

// NewTemplate applies the options, and then the text of a generation_config.json, which may be nil,
// to a neutral sampler. To lock a value of the configuration, set [WithLock] on the result's Sampler.
func NewTemplate(nVocab int, config []byte, options ...Option) (*Template, error) {
	sampler, err := New(nVocab, options...)
	if err != nil {
		return nil, err
	}
	defer sampler.Close()
	if config == nil {
		config = []byte("{}")
	}
	applied, err := (&Template{Sampler: sampler}).Apply(config)
	if err != nil {
		return nil, err
	}
	return &Template{applied.Sampler, applied.Stop, applied.HostFields}, nil
}

// Close frees the template's sampler and matcher. Requests that came from it live on.
func (t *Template) Close() error {
	if t == nil {
		return nil
	}
	return errors.Join(t.Sampler.Close(), t.Stop.Close())
}

// Close frees the request's sampler and matcher.
func (r *Request) Close() error {
	if r == nil {
		return nil
	}
	return errors.Join(r.Sampler.Close(), r.Stop.Close())
}

// Apply reads the JSON text of an OpenAI, Anthropic, Gemini, Ollama, vLLM or llama-server body.
func (t *Template) Apply(body []byte) (*Request, error) {
	if t == nil {
		return nil, ErrClosed
	}
	w, err := readBoth(t.Sampler, t.Stop, func(stop *C.sampling_stop) (walk, error) {
		var raw *C.sampling_request
		err := check(C.sampling_request_create(t.Sampler.raw(), stop, &raw))
		return walk{raw}, err
	})
	if err != nil {
		return nil, err
	}
	defer C.sampling_request_destroy(w.raw)
	hostFields, err := w.members(bytes.TrimPrefix(body, []byte("\ufeff")))
	if err != nil {
		return nil, err
	}

	result := C.sampling_request_result{size: C.sizeof_sampling_request_result}
	if err := w.check(C.sampling_request_finish(w.raw, &result)); err != nil {
		return nil, err
	}
	request := &Request{Sampler: ownSampler(result.sampler), Stop: ownStopMatcher(result.stop), HostFields: hostFields}
	if result.n_top_logprobs >= 0 {
		request.Logprobs = &Logprobs{Mode: LogprobsMode(result.logprobs_mode), NTop: int(result.n_top_logprobs)}
	}
	return request, nil
}

// A walk tells C, which knows the names and the rules, of each JSON value. Its methods return the
// part of their input that is the host's. C bounds their depth, since it opens nothing that is nested
// deeper than a field can be.
type walk struct {
	raw *C.sampling_request
}

func (w walk) check(status C.sampling_status) error {
	if status == C.SAMPLING_OK {
		return nil
	}
	return failure(status, C.sampling_request_error(w.raw))
}

func (w walk) members(object []byte) (map[string]json.RawMessage, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); errors.As(err, new(*json.SyntaxError)) {
		return nil, invalid("the JSON cannot be read: %v", err)
	} else if err != nil || members == nil {
		return nil, invalid("the JSON must be an object")
	}
	// In order, so that a body with two faults always gets the same message.
	for _, key := range slices.Sorted(maps.Keys(members)) {
		name := cName(key)
		left, err := w.value(name, members[key])
		C.free(unsafe.Pointer(name))
		if err != nil {
			return nil, err
		}
		if members[key] = left; left == nil {
			delete(members, key)
		}
	}
	return members, nil
}

func (w walk) items(list []byte) error {
	var items []json.RawMessage
	err := json.Unmarshal(list, &items)
	for i := 0; err == nil && i < len(items); i++ {
		_, err = w.value(nil, items[i])
	}
	return err
}

// value takes valid JSON with no space before it.
func (w walk) value(name *C.char, value json.RawMessage) (json.RawMessage, error) {
	status := w.announce(name, value)
	if status == C.SAMPLING_UNKNOWN_NAME {
		return value, nil
	}
	var left map[string]json.RawMessage
	err := w.check(status)
	switch {
	case err == nil && value[0] == '{':
		left, err = w.members(value)
	case err == nil && value[0] == '[':
		err = w.items(value)
	default:
		return nil, err
	}
	if err == nil {
		err = w.check(C.sampling_request_close(w.raw))
	}
	if err != nil || len(left) == 0 {
		return nil, err
	}
	return json.Marshal(left)
}

func (w walk) announce(name *C.char, value json.RawMessage) C.sampling_status {
	switch value[0] {
	case '{':
		return C.sampling_request_open_object(w.raw, name)
	case '[':
		return C.sampling_request_open_list(w.raw, name)
	case 'n':
		return C.sampling_request_set_null(w.raw, name)
	case 't', 'f':
		return C.sampling_request_set_flag(w.raw, name, oneIf(value[0] == 't'))
	case '"':
		var text string
		_ = json.Unmarshal(value, &text) // It is a valid string.
		return C.sampling_request_set_text(w.raw, name, cBytes([]byte(text)), C.size_t(len(text)))
	}
	digits, negative := strings.CutPrefix(string(value), "-")
	if magnitude, err := strconv.ParseUint(digits, 10, 64); err == nil {
		return C.sampling_request_set_integer(w.raw, name, oneIf(negative), C.uint64_t(magnitude))
	}
	number, _ := strconv.ParseFloat(string(value), 64) // Beyond its range it is an infinity.
	return C.sampling_request_set_number(w.raw, name, C.double(number))
}
