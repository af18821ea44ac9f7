package sampling

// #include "shim.h"
import "C"

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// A handle's state is one of these, or the number of calls that are reading the object.
const (
	idle     = 0
	changing = -1
	closed   = -2
)

// A handle owns a C object. It never waits: a call that would overlap a change is refused. Every
// use ends by touching the handle, which keeps the cleanup from running meanwhile.
type handle struct {
	state   atomic.Int32
	object  unsafe.Pointer
	destroy func(unsafe.Pointer)
	cleanup runtime.Cleanup
}

func newHandle(object unsafe.Pointer, destroy func(unsafe.Pointer)) *handle {
	h := &handle{object: object, destroy: destroy}
	h.cleanup = runtime.AddCleanup(h, destroy, object)
	return h
}

func (h *handle) refusal() error {
	if h == nil || h.state.Load() == closed {
		return ErrClosed
	}
	return ErrBusy
}

func (h *handle) beginChange() error {
	if h != nil && h.state.CompareAndSwap(idle, changing) {
		return nil
	}
	return h.refusal()
}

func (h *handle) endChange() { h.state.Store(idle) }

// beginRead admits calls that write nothing to the object, not even a message.
func (h *handle) beginRead() error {
	for h != nil {
		readers := h.state.Load()
		if readers < idle {
			break
		}
		if h.state.CompareAndSwap(readers, readers+1) {
			return nil
		}
	}
	return h.refusal()
}

func (h *handle) endRead() { h.state.Add(-1) }

func (h *handle) close() error {
	if h != nil && h.state.CompareAndSwap(idle, closed) {
		h.cleanup.Stop()
		h.destroy(h.object)
		return nil
	}
	if err := h.refusal(); err != ErrClosed {
		return err
	}
	return nil
}

// read runs a call that only reads the object.
func read[T any](h *handle, call func() (T, error)) (T, error) {
	if err := h.beginRead(); err != nil {
		var none T
		return none, err
	}
	defer h.endRead()
	return call()
}

func save(h *handle, call func(bytes unsafe.Pointer, capacity C.size_t, size *C.size_t) C.sampling_status) ([]byte, error) {
	return read(h, func() ([]byte, error) {
		var size C.size_t
		if status := call(nil, 0, &size); status != C.SAMPLING_SHORT_BUFFER {
			return nil, check(status)
		}
		bytes := make([]byte, size)
		if err := check(call(unsafe.Pointer(&bytes[0]), size, &size)); err != nil {
			return nil, err
		}
		return bytes, nil
	})
}

// Nil slices become NULL, and empty ones do not.

func cInts(items []int32) *C.int32_t    { return (*C.int32_t)(unsafe.SliceData(items)) }
func cWords(items []uint32) *C.uint32_t { return (*C.uint32_t)(unsafe.SliceData(items)) }
func cFloats(items []float32) *C.float  { return (*C.float)(unsafe.SliceData(items)) }
func cBytes[T any](items []T) *C.char   { return (*C.char)(unsafe.Pointer(unsafe.SliceData(items))) }
func cLen[T any](items []T) C.size_t    { return C.size_t(len(items)) }

// borrowed views a C array, which may be NULL, as items of the Go type with the same layout.
func borrowed[T, Raw any](items *Raw, n C.size_t) []T {
	if items == nil {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(items)), n)
}

// resized returns n items, in the memory of items if they fit there.
func resized[T any](items []T, n int) []T {
	if cap(items) < n {
		return make([]T, n)
	}
	return items[:n]
}

// cEnum keeps a number that is out of range from wrapping round to one that C knows.
func cEnum[T ~int](value T) C.int32_t { return C.int32_t(min(max(value, -1), 1<<31-1)) }

func oneIf(condition bool) C.int {
	if condition {
		return 1
	}
	return 0
}

// cStrings are copies in C's memory, since an array that goes to C may hold no Go pointer.
type cStrings struct {
	starts []*C.char
	sizes  []C.size_t
}

func newCStrings(texts []string) cStrings {
	strings := cStrings{make([]*C.char, len(texts)), make([]C.size_t, len(texts))}
	for i, text := range texts {
		strings.starts[i], strings.sizes[i] = C.CString(text), C.size_t(len(text))
	}
	return strings
}

func (s cStrings) table() (**C.char, *C.size_t, C.size_t) {
	return unsafe.SliceData(s.starts), unsafe.SliceData(s.sizes), cLen(s.sizes)
}

func (s cStrings) free() {
	for _, start := range s.starts {
		C.free(unsafe.Pointer(start))
	}
}
