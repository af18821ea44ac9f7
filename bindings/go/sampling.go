// Package sampling turns a language model's logits into the next token, through libsampling.
//
// A [Sampler] holds one sequence's settings, history and seed, and a [StopMatcher] watches its
// text. A [Template] makes both from a JSON request. Functions such as [Softmax] and [TopK] need no
// sampler. Scratch memory comes from a pool, and drawing a token allocates nothing.
//
// A sampler or matcher serves one goroutine at a time, though any number may read, clone or save
// one that none changes. A call that breaks this rule returns [ErrBusy], and one after Close
// returns [ErrClosed]. What is not closed is freed by the garbage collector.
package sampling

// The directives keep what a per-token call points to on the Go stack.

/*
#cgo pkg-config: libsampling
#cgo noescape go_next
#cgo nocallback go_next
#cgo noescape go_pick
#cgo nocallback go_pick
#cgo noescape go_inspect
#cgo nocallback go_inspect
#cgo noescape go_next_batch
#cgo nocallback go_next_batch
#cgo noescape go_verify
#cgo nocallback go_verify
#cgo noescape go_argmax
#cgo nocallback go_argmax
#cgo noescape go_softmax
#cgo nocallback go_softmax
#cgo noescape go_log_sum_exp
#cgo nocallback go_log_sum_exp
#cgo noescape go_top_k
#cgo nocallback go_top_k
#cgo noescape go_top_p
#cgo nocallback go_top_p
#cgo noescape sampling_prompt
#cgo nocallback sampling_prompt
#cgo noescape sampling_history
#cgo nocallback sampling_history
#cgo noescape sampling_get
#cgo nocallback sampling_get
#cgo noescape go_stop_feed
#cgo nocallback go_stop_feed
#include "shim.h"
*/
import "C"

// The library's limits.
const (
	LimitVocab     = C.SAMPLING_LIMIT_VOCAB      // tokens in a vocabulary
	LimitHistory   = C.SAMPLING_LIMIT_HISTORY    // prompt and output tokens of one sequence
	LimitList      = C.SAMPLING_LIMIT_LIST       // ids in one list setting or one-step bias
	LimitSequence  = C.SAMPLING_LIMIT_SEQUENCE   // tokens in one banned, biased or marker sequence
	LimitStopBytes = C.SAMPLING_LIMIT_STOP_BYTES // all the stop strings of one matcher
	LimitText      = C.SAMPLING_LIMIT_TEXT       // bytes fed to one matcher
	LimitSaved     = C.SAMPLING_LIMIT_SAVED      // bytes of saved state
)

// The version of the header that this package was built with.
const (
	VersionMajor = C.SAMPLING_VERSION_MAJOR
	VersionMinor = C.SAMPLING_VERSION_MINOR
	VersionPatch = C.SAMPLING_VERSION_PATCH
)

// Version returns the version of the loaded library, such as "1.0.0".
func Version() string { return C.GoString(C.sampling_version()) }
