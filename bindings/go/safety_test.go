package sampling

import (
	"errors"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
)

func TestEveryMethodRefusesAClosedOrMissingHandle(t *testing.T) {
	s, m, template := greedy(3), must(NewStopMatcher("x")), must(NewTemplate(3, nil))
	copied := *s
	ok(errors.Join(s.Close(), m.Close(), template.Close()))
	arguments := map[string]any{"Number": SettingTopK, "Tokens": SettingEndTokens, "Sequences": SettingDRYBreakers, "Set": WithTopK(1)}
	for _, receiver := range []any{s, &copied, (*Sampler)(nil), &Sampler{}, m, (*StopMatcher)(nil), &StopMatcher{}, template, (*Template)(nil), &Template{}} {
		value := reflect.ValueOf(receiver)
		for i := range value.NumMethod() {
			name, method := value.Type().Method(i).Name, value.Method(i)
			var inputs []reflect.Value
			for k := range method.Type().NumIn() {
				input := reflect.Zero(method.Type().In(k))
				if argument, special := arguments[name]; special {
					input = reflect.ValueOf(argument)
				} else if input.Type() == reflect.TypeFor[*Ranked]() {
					input = reflect.ValueOf(&Ranked{})
				}
				inputs = append(inputs, input)
			}
			if method.Type().IsVariadic() {
				inputs = nil
			}
			outputs := method.Call(inputs)
			err, _ := outputs[len(outputs)-1].Interface().(error)
			if errors.Is(err, ErrClosed) == (name == "Close" || name == "NVocab") {
				t.Errorf("%T.%s gave %v", receiver, name, err)
			}
		}
	}
	refused(t, failed(greedy(1).FinishReason(m)), ErrClosed, "")
}

func TestARefusedBatchLeavesItsSamplersFree(t *testing.T) {
	s := greedy(1)
	rows := Rows{Logits: F32([]float32{0, 0}), Count: 2}
	refused(t, NextBatch([]*Sampler{s, s}, rows, nil, make([]int32, 2)), ErrBusy, "row 1")
	refused(t, NextBatch([]*Sampler{s, nil}, rows, nil, make([]int32, 2)), ErrClosed, "row 1")
	_, output, err := s.History()
	equal(t, []any{len(output), err}, []any{0, nil})
}

func TestOverlappingCallsAreRefused(t *testing.T) {
	s := greedy(1)
	ok(s.h.beginRead())
	must(s.Clone())
	refused(t, s.Accept(0), ErrBusy, "")
	refused(t, s.Close(), ErrBusy, "")
	s.h.endRead()
	ok(s.h.beginChange())
	refused(t, failed(s.Save()), ErrBusy, "")
	s.h.endChange()
	ok(s.Close())
}

func inParallel(work func()) {
	var group sync.WaitGroup
	for range 8 {
		group.Add(1)
		go func() {
			defer group.Done()
			for range 200 {
				work()
			}
		}()
	}
	group.Wait()
}

func TestRacingDrawsEitherCountOrAreRefused(t *testing.T) {
	s, logits := must(New(5000, WithFrequencyPenalty(1))), make([]float32, 5000)
	var drawn atomic.Int64
	inParallel(func() {
		if _, err := s.Next(logits); err == nil {
			drawn.Add(1)
		} else {
			refused(t, err, ErrBusy, "")
		}
	})
	_, output, _ := s.History()
	equal(t, int64(len(output)), drawn.Load())
}

func TestATemplateServesManyGoroutines(t *testing.T) {
	template := must(NewTemplate(9, nil, WithTopK(1)))
	inParallel(func() {
		request := must(template.Apply([]byte(`{"logit_bias": {"4": 1}}`)))
		equal(t, must(request.Sampler.Next(make([]float32, 9))), 4)
	})
}

func TestTheCollectorFreesOnlyWhatWasNotClosed(t *testing.T) {
	freed := make(chan string, 4)
	object := unsafe.Pointer(new(int64))
	ok(newHandle(object, func(unsafe.Pointer) { freed <- "closed" }).close())
	newHandle(object, func(unsafe.Pointer) { freed <- "dropped" })
	for tries := 0; len(freed) < 2 && tries < 10000; tries++ {
		runtime.GC()
	}
	runtime.GC()
	if len(freed) != 2 {
		t.Fatalf("%d objects were freed, not 2", len(freed))
	}
	equal(t, <-freed+" "+<-freed, "closed dropped")
}

// cgo panics if it is given such memory as a void pointer, or unpinned in a struct.
func TestInputsMayLieBesideGoPointers(t *testing.T) {
	holder := &struct {
		pointer *int
		logits  [2]float32
		mask    [1]uint32
		bytes   [4]byte
	}{new(int), [2]float32{1, 0}, [1]uint32{0b10}, [4]byte{}}
	s, row, step := greedy(2), F32(holder.logits[:]), Step{Mask: holder.mask[:]}
	equal(t, must(Argmax(row)), 0)
	equal(t, must(s.NextWith(row, &step, nil)), 1)
	equal(t, must(s.Verify(nil, Rows{Logits: row, Count: 1, Steps: []Step{step}}, Draft{}, nil)), []int32{1})
	refused(t, failed(Load(holder.bytes[:])), ErrDamagedState, "")
}

func TestATokenAllocatesNothing(t *testing.T) {
	s, m := must(New(64, WithTopK(4))), must(NewStopMatcher("\nQ:"))
	logits, mask, named := make([]float32, 64), []uint32{0xFF, 0xFF}, []int32{1}
	logprobs, text := &Logprobs{NTop: 3, NamedIDs: named}, make([]byte, 0, 16)
	const n = 8
	samplers, wanted, tokens := make([]*Sampler, n), make([]*Logprobs, n), make([]int32, n)
	rows := Rows{Logits: F32(logits), Count: n, Shared: true, Steps: make([]Step, n)}
	for i := range n {
		samplers[i], wanted[i] = must(s.Clone()), &Logprobs{NTop: 3, NamedIDs: named}
		rows.Steps[i] = Step{Mask: mask, BiasIDs: named, Biases: []float32{1}}
	}
	var out Ranked
	probs, draft := make([]float32, 64), make([]int32, n-1)
	for name, call := range map[string]func(){
		"Next":         func() { must(s.Next(logits)) },
		"NextWith":     func() { must(s.NextWith(F32(logits), &Step{Mask: mask}, logprobs)) },
		"Draw, Accept": func() { ok(s.Accept(must(s.Draw(F32(logits), &Step{Retry: 1}, nil)))) },
		"Score":        func() { ok(s.Score(F32(logits), nil, logprobs, 0)) },
		"Distribution": func() { ok(s.Distribution(F32(logits), nil, &out)) },
		"Set":          func() { ok(s.Set(WithTemperature(0.5))) },
		"FinishReason": func() { must(s.FinishReason(m)); must(s.IsThinking()) },
		"Feed":         func() { must(m.Feed(text, []byte("word"))); must(m.State()) },
		"NextBatch":    func() { ok(NextBatch(samplers, rows, wanted, tokens)) },
		"Verify":       func() { must(s.Verify(tokens[:0], rows, Draft{Tokens: draft}, wanted)) },
		"kernels":      func() { must(Argmax(F32(logits))); ok(Softmax(F32(logits), 1, probs)); ok(TopK(F32(logits), 5, &out)) },
	} {
		if allocations := testing.AllocsPerRun(100, call); allocations != 0 {
			t.Errorf("%s allocates %v times", name, allocations)
		}
	}
}
