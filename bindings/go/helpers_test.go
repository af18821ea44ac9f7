package sampling

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
)

var inf = float32(math.Inf(1))

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func failed[T any](_ T, err error) error { return err }

func greedy(nVocab int, options ...Option) *Sampler {
	return must(New(nVocab, append(options, WithTemperature(0))...))
}

func withOutput(s *Sampler, output ...int32) *Sampler {
	for _, token := range output {
		ok(s.Accept(token))
	}
	return s
}

func equal[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %+v, want %+v", actual, expected)
	}
}

func near[T float32 | float64](t *testing.T, actual T, expected float64) {
	t.Helper()
	if !(math.Abs(float64(actual)-expected) < 1e-4) {
		t.Errorf("got %v, want %v", actual, expected)
	}
}

func refused(t *testing.T, err, kind error, cause string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want %q about %q", err, kind, cause)
	}
}

func bad(t *testing.T, err error, cause string) {
	t.Helper()
	refused(t, err, ErrInvalidArgument, cause)
}
