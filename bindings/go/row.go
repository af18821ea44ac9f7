package sampling

// #include "shim.h"
import "C"

import "unsafe"

// A Row is borrowed logits, from [F32], [F16], [BF16] or [Records]. Entries past the vocabulary
// are padding.
type Row struct {
	logits  *C.char
	length  int
	dtype   C.sampling_dtype
	records *TokenData
}

// F32 makes a row of float32 logits.
func F32(logits []float32) Row { return Row{cBytes(logits), len(logits), C.SAMPLING_F32, nil} }

// F16 makes a row from the bits of float16 logits.
func F16[T ~uint16](bits []T) Row { return Row{cBytes(bits), len(bits), C.SAMPLING_F16, nil} }

// BF16 makes a row from the bits of bfloat16 logits.
func BF16[T ~uint16](bits []T) Row { return Row{cBytes(bits), len(bits), C.SAMPLING_BF16, nil} }

// TokenData is laid out like llama.cpp's llama_token_data. P is not read.
type TokenData struct {
	ID       int32
	Logit, P float32
}

// Records makes a row that lists some tokens, each at most once. The others are masked. Only
// calls that take a sampler and one row accept it.
func Records(records []TokenData) Row {
	if len(records) == 0 {
		return Row{records: &noRecord}
	}
	return Row{(*C.char)(unsafe.Pointer(&records[0].Logit)), len(records), C.SAMPLING_F32, &records[0]}
}

var noRecord TokenData

func (r Row) requireDense() error {
	if r.records != nil {
		return invalid("only calls that take a sampler and one row accept records")
	}
	return nil
}

// A Step holds optional inputs for one position. A nil *Step holds none.
type Step struct {
	// Bit id%32 of word id/32 allows a token. Tokens past the last word are removed, so an empty
	// mask that is not nil allows nothing.
	Mask []uint32

	// IDs makes the row a list: logit i belongs to IDs[i], and other tokens are masked. The id -1 is
	// padding, so that the lists of a batch may differ in length.
	IDs []int32

	// Biases[i] is added to the logit of BiasIDs[i], after the sampler's own bias.
	BiasIDs []int32
	Biases  []float32

	// After rejecting a drawn token, draw again with the next number to get fresh randomness.
	Retry uint64
}

// SignedMask views a mask of signed words, as xgrammar makes them, as a [Step.Mask].
func SignedMask(words []int32) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

var noStep Step

func (s *Step) orNone() *Step {
	if s == nil {
		return &noStep
	}
	return s
}

// listing checks the lengths that C takes on trust, and returns the row's ids and their stride.
func (s *Step) listing(row *Row) (*C.int32_t, C.size_t, error) {
	switch {
	case len(s.BiasIDs) != len(s.Biases):
		return nil, 0, sameLength("one-step bias ids", len(s.BiasIDs), "biases", len(s.Biases))
	case s.IDs != nil && row.records != nil:
		return nil, 0, invalid("a row of records has its own ids")
	case s.IDs != nil:
		return cInts(s.IDs), 0, sameLength("ids", len(s.IDs), "logits", row.length)
	case row.records != nil:
		return (*C.int32_t)(&row.records.ID), C.size_t(unsafe.Sizeof(TokenData{})), nil
	}
	return nil, 0, nil
}

// A LogprobsMode says which distribution logprobs describe.
type LogprobsMode int

// The modes.
const (
	LogprobsRaw      LogprobsMode = C.SAMPLING_LOGPROBS_RAW      // the row as given
	LogprobsTempered LogprobsMode = C.SAMPLING_LOGPROBS_TEMPERED // after mask, edits and temperature
	LogprobsFinal    LogprobsMode = C.SAMPLING_LOGPROBS_FINAL    // the distribution drawn from
)

// Logprobs says which logprobs a call should report, and holds them afterwards. The next call
// reuses the memory of the result slices.
//
// Logarithms are natural. Ranks count from 1; a token outside the distribution has -Inf and rank 0.
type Logprobs struct {
	Mode        LogprobsMode
	NTop        int     // how many of the first tokens by rank
	NamedIDs    []int32 // tokens of the caller's choice
	WantEntropy bool

	Logprob       float32 // of the drawn or scored token
	Rank          int
	Entropy       float64 // in nats
	TopIDs        []int32
	TopLogprobs   []float32
	NamedLogprobs []float32
	NamedRanks    []int32
}

// reserve makes room for the results, and returns how many of the first tokens are wanted.
func (l *Logprobs) reserve(nVocab int) (C.size_t, error) {
	if l.NTop < 0 {
		return 0, notNegative("NTop", l.NTop)
	}
	nTop, nNamed := min(l.NTop, nVocab), len(l.NamedIDs)
	l.TopIDs, l.TopLogprobs = resized(l.TopIDs, nTop)[:0], resized(l.TopLogprobs, nTop)[:0]
	l.NamedLogprobs, l.NamedRanks = resized(l.NamedLogprobs, nNamed), resized(l.NamedRanks, nNamed)
	return C.size_t(nTop), nil
}

func (l *Logprobs) collect(nTop C.size_t, entropy C.double, logprob C.float, rank C.int32_t) {
	l.TopIDs, l.TopLogprobs = l.TopIDs[:nTop], l.TopLogprobs[:nTop]
	l.Entropy, l.Logprob, l.Rank = float64(entropy), float32(logprob), int(rank)
}

// Ranked receives tokens in rank order (higher logit, then lower id), each with a logit or a
// probability. A call that fills it reuses its memory, and leaves it empty on failure.
type Ranked struct {
	IDs    []int32
	Values []float32
}

func (r *Ranked) fill(capacity int, call func(ids *C.int32_t, values *C.float) (C.size_t, error)) error {
	if r == nil {
		return invalid("the Ranked for the result is nil")
	}
	r.IDs, r.Values = resized(r.IDs, capacity), resized(r.Values, capacity)
	count, err := call(cInts(r.IDs), cFloats(r.Values))
	if err != nil {
		count = 0
	}
	r.IDs, r.Values = r.IDs[:count], r.Values[:count]
	return err
}
