package sampling

// #include "shim.h"
import "C"

import "math"

// An Option changes one setting, in [New] or [Sampler.Set]. A list replaces the one before.
type Option struct {
	// A number needs no closure, so changing one between tokens allocates nothing.
	isNumber bool
	setting  Setting
	number   float64

	apply func(*C.sampling_sampler) C.sampling_status
}

// Set changes a setting, as it may between any two tokens. A refused value leaves the old one.
func (s *Sampler) Set(option Option) error {
	if !option.isNumber && option.apply == nil {
		return invalid("the Option is empty; make it with one of the With functions")
	}
	return s.change(func(raw *C.sampling_sampler) C.sampling_status {
		if option.isNumber {
			return C.sampling_set(raw, option.setting.raw(), C.double(option.number))
		}
		return option.apply(raw)
	})
}

// WithNumber sets any setting that holds a number, a flag or a choice.
func WithNumber(setting Setting, value float64) Option {
	return Option{setting: setting, number: value, isNumber: true}
}

// WithDialect chooses each convention that has not been set.
func WithDialect(dialect Dialect) Option { return WithNumber(SettingDialect, float64(dialect)) }

// WithSeed sets the seed. Every value is an ordinary one.
func WithSeed(seed uint64) Option {
	return Option{apply: func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_set_seed(raw, C.uint64_t(seed))
	}}
}

// WithStream chooses among independent sequences from one seed.
func WithStream(stream uint64) Option {
	return Option{apply: func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_set_stream(raw, C.uint64_t(stream))
	}}
}

// WithOrder makes these stages run first. The others follow in the dialect's order.
func WithOrder(stages ...Setting) Option {
	numbers := make([]int32, len(stages))
	for i, stage := range stages {
		numbers[i] = int32(cEnum(stage))
	}
	return Option{apply: func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_set_order(raw, cInts(numbers), cLen(numbers))
	}}
}

// WithTokens sets any setting that holds a list of tokens.
func WithTokens(setting Setting, tokens ...int32) Option {
	return Option{apply: func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_set_tokens(raw, setting.raw(), cInts(tokens), cLen(tokens))
	}}
}

// WithLogitBias adds to the logits of tokens. -Inf bans.
func WithLogitBias(bias map[int32]float32) Option {
	ids, biases := make([]int32, 0, len(bias)), make([]float32, 0, len(bias))
	for id, amount := range bias {
		ids, biases = append(ids, id), append(biases, amount)
	}
	return Option{apply: func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_set_logit_bias(raw, cInts(ids), cFloats(biases), cLen(ids))
	}}
}

// WithSequences sets any setting that holds token sequences without biases.
func WithSequences(setting Setting, sequences ...[]int32) Option {
	return withSequenceList(setting, sequences, nil)
}

// A BiasedSequence biases its last token when the history ends with the others.
type BiasedSequence struct {
	Tokens []int32
	Bias   float32
}

// WithSequenceBias sets the biased sequences.
func WithSequenceBias(biased ...BiasedSequence) Option {
	sequences, biases := make([][]int32, len(biased)), make([]float32, len(biased))
	for i, entry := range biased {
		sequences[i], biases[i] = entry.Tokens, entry.Bias
	}
	return withSequenceList(SettingSequenceBias, sequences, biases)
}

func withSequenceList(setting Setting, sequences [][]int32, biases []float32) Option {
	var ids []int32
	lengths := make([]uint32, len(sequences))
	for i, sequence := range sequences {
		ids, lengths[i] = append(ids, sequence...), uint32(min(len(sequence), math.MaxInt32))
	}
	return Option{apply: func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_set_sequences(raw, setting.raw(), cInts(ids), cLen(ids), cWords(lengths),
			cFloats(biases), cLen(lengths))
	}}
}

// WithDRYBreakersFromText sets dry_breakers from strings such as "\n". pieces has each token's text.
func WithDRYBreakersFromText(pieces []string, breakers ...string) Option {
	return Option{apply: func(raw *C.sampling_sampler) C.sampling_status {
		cPieces, cBreakers := newCStrings(pieces), newCStrings(breakers)
		defer cPieces.free()
		defer cBreakers.free()
		texts, textSizes, nTexts := cPieces.table()
		wanted, wantedSizes, nWanted := cBreakers.table()
		return C.sampling_set_dry_breakers_from_text(raw, texts, textSizes, nTexts, wanted, wantedSizes, nWanted)
	}}
}

// WithLock locks a setting at the value that it has so far. In clones and requests too, any other
// value is then refused with [ErrLocked].
func WithLock(setting Setting) Option {
	return Option{apply: func(raw *C.sampling_sampler) C.sampling_status {
		return C.sampling_lock(raw, setting.raw())
	}}
}
