package sampling

// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
)

// A Status is the cause of an [Error]. Test for one with [errors.Is].
type Status int

// The causes.
const (
	ErrInvalidArgument Status = C.SAMPLING_INVALID_ARGUMENT // a bad size, id, value or JSON text
	ErrNaNLogit        Status = C.SAMPLING_NAN_LOGIT        // an allowed token has a NaN logit
	ErrNoTokenLeft     Status = C.SAMPLING_NO_TOKEN_LEFT    // every token is masked, banned or -Inf
	ErrOutOfMemory     Status = C.SAMPLING_OUT_OF_MEMORY
	ErrUnsupportedISA  Status = C.SAMPLING_UNSUPPORTED_ISA
	ErrShortBuffer     Status = C.SAMPLING_SHORT_BUFFER
	ErrUnknownName     Status = C.SAMPLING_UNKNOWN_NAME
	ErrLocked          Status = C.SAMPLING_LOCKED // the host has locked the setting at another value
	ErrBadVocabSize    Status = C.SAMPLING_BAD_VOCAB_SIZE
	ErrDamagedState    Status = C.SAMPLING_DAMAGED_STATE // saved bytes are truncated or altered
	ErrNewerState      Status = C.SAMPLING_NEWER_STATE   // saved bytes come from a later release
	ErrNoEntropy       Status = C.SAMPLING_NO_ENTROPY    // the operating system gave no random seed
	ErrWrongKind       Status = C.SAMPLING_WRONG_KIND    // the setting holds another kind of value
	ErrBadStruct       Status = C.SAMPLING_BAD_STRUCT    // the C library is too old for an input
)

var (
	// ErrClosed reports a sampler, matcher or template that is closed or nil.
	ErrClosed = errors.New("sampling: the handle is closed or was never made")
	// ErrBusy reports a call that overlaps another on one sampler or matcher. It did nothing.
	ErrBusy = errors.New("sampling: the handle is in use by another goroutine, or twice in a batch")
)

func (s Status) Error() string { return C.GoString(C.sampling_status_text(C.sampling_status(s))) }

// An Error is a refusal. The call changed no setting and no history.
type Error struct {
	Status  Status
	Message string // names the cause, and is fit to show to the author of a request
}

func (e *Error) Error() string { return "sampling: " + e.Message }

// Unwrap returns the Status.
func (e *Error) Unwrap() error { return e.Status }

func invalid(format string, args ...any) error {
	return &Error{ErrInvalidArgument, fmt.Sprintf(format, args...)}
}

func sameLength(these string, nThese int, those string, nThose int) error {
	if nThese == nThose {
		return nil
	}
	return invalid("there are %d %s for %d %s", nThese, these, nThose, those)
}

func notNegative(name string, n int) error {
	if n >= 0 {
		return nil
	}
	return invalid("%s must be 0 or more, not %d", name, n)
}

func failure(status C.sampling_status, message *C.char) error {
	return &Error{Status(status), C.GoString(message)}
}

// check is for calls that leave their message on no handle.
func check(status C.sampling_status) error {
	if status == C.SAMPLING_OK {
		return nil
	}
	return failure(status, C.sampling_status_text(status))
}
