package sampling

// #include "shim.h"
import "C"

import (
	"sync"
	"sync/atomic"
)

// A workspace is the scratch memory of one call.
type workspace struct {
	raw      *C.sampling_workspace
	capacity int
	isa      ISA
	matrix
}

// The pool holds as many workspaces as there have been calls at once. A sync.Pool would drop them
// between tokens whenever the collector is busy, and each costs far more to make than a draw.
var pool struct {
	last atomic.Pointer[workspace] // spares a lone goroutine the lock
	sync.Mutex
	spare []*workspace
}

const defaultISA ISA = -1

var chosenISA atomic.Pointer[ISA]

func takeSpare() (w *workspace) {
	pool.Lock()
	defer pool.Unlock()
	last := len(pool.spare) - 1
	if last < 0 {
		return new(workspace)
	}
	w, pool.spare = pool.spare[last], pool.spare[:last]
	return w
}

func takeWorkspace(nVocab int) (*workspace, error) {
	w, isa := pool.last.Swap(nil), defaultISA
	if w == nil {
		w = takeSpare()
	}
	if chosen := chosenISA.Load(); chosen != nil {
		isa = *chosen
	}
	if w.raw == nil || w.capacity < nVocab || w.isa != isa {
		if err := w.prepare(nVocab, isa); err != nil {
			w.release()
			return nil, err
		}
	}
	return w, nil
}

func (w *workspace) prepare(nVocab int, isa ISA) error {
	if w.raw == nil || w.capacity < nVocab {
		var larger *C.sampling_workspace
		if err := check(C.sampling_workspace_create(C.size_t(max(nVocab, 1)), &larger)); err != nil {
			return err
		}
		C.sampling_workspace_destroy(w.raw)
		w.raw, w.capacity, w.isa = larger, nVocab, defaultISA
	}
	if w.isa == isa {
		return nil
	}
	return w.setISA(isa)
}

func (w *workspace) setISA(isa ISA) error {
	err := w.check(C.sampling_workspace_set_isa(w.raw, isa.raw()))
	if err == nil {
		w.isa = isa
	}
	return err
}

func (w *workspace) release() {
	if pool.last.CompareAndSwap(nil, w) {
		return
	}
	pool.Lock()
	pool.spare = append(pool.spare, w)
	pool.Unlock()
}

func (w *workspace) check(status C.sampling_status) error {
	if status == C.SAMPLING_OK {
		return nil
	}
	return failure(status, C.sampling_workspace_error(w.raw))
}

// An ISA is a kernel set. All give the same bits.
type ISA int

// The kernel sets.
const (
	ISAScalar ISA = C.SAMPLING_ISA_SCALAR
	ISAAVX2   ISA = C.SAMPLING_ISA_AVX2
	ISAAVX512 ISA = C.SAMPLING_ISA_AVX512
	ISANEON   ISA = C.SAMPLING_ISA_NEON
)

func (isa ISA) raw() C.sampling_isa { return C.sampling_isa(cEnum(isa)) }

func (isa ISA) String() string { return C.GoString(C.sampling_isa_name(isa.raw())) }

// Available reports whether this build, CPU and operating system can run the set.
func (isa ISA) Available() bool { return C.sampling_isa_available(isa.raw()) != 0 }

// CurrentISA returns the set in use: that of [SetISA], the one that the environment variable
// SAMPLING_ISA names, or the fastest.
func CurrentISA() (ISA, error) {
	w, err := takeWorkspace(1)
	if err != nil {
		return 0, err
	}
	defer w.release()
	return ISA(C.sampling_workspace_isa(w.raw)), nil
}

// SetISA makes all later calls, from any goroutine, use the set.
func SetISA(isa ISA) error {
	w, err := takeWorkspace(1)
	if err != nil {
		return err
	}
	defer w.release()
	if err := w.setISA(isa); err != nil {
		return err
	}
	chosenISA.Store(&isa)
	return nil
}
