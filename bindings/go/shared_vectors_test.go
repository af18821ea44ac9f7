package sampling

// The vectors that every binding repeats. bindings/vectors/README.md has the format.

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func mix(a, b uint32) uint32 {
	x := a*0x9E3779B1 + b*0x85EBCA6B + 1
	x = (x ^ x>>15) * 0x2C1B3C6D
	x = (x ^ x>>12) * 0x297A2D39
	return x ^ x>>15
}

func vectorRow(position uint32, nVocab int, dtype string) Row {
	wide, half, brain := make([]float32, nVocab), make([]uint16, nVocab), make([]uint16, nVocab)
	for id := range wide {
		x := mix(position%3, uint32(id))
		n := (x & 255) * (x >> 8 & 255) * (x >> 16 & 255) >> 9
		wide[id] = float32(2*n+1)/4096 - 8
		bits := math.Float32bits(wide[id])
		half[id], brain[id] = uint16(bits>>16&0x8000|(bits>>13&0x3FFFF-112<<10)), uint16(bits>>16)
	}
	return map[string]Row{"f32": F32(wide), "f16": F16(half), "bf16": BF16(brain)}[dtype]
}

func vectorMask(position uint32, nVocab int) []uint32 {
	mask := make([]uint32, (nVocab+31)/32)
	for i := range mask {
		mask[i] = mix(position+100, uint32(i))
	}
	return mask
}

func each[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func parseID(word string) int32 { return int32(must(strconv.Atoi(word))) }

func parseSequence(word string) []int32 { return each(strings.Split(word, ","), parseID) }

func parseBiased(word string) BiasedSequence {
	ids, bias, _ := strings.Cut(word, ":")
	return BiasedSequence{parseSequence(ids), float32(must(strconv.ParseFloat(bias, 32)))}
}

func parseSetting(word string) Setting { return must(FindSetting(word)) }

func vectorOption(setting Setting, words []string) Option {
	switch info := must(setting.Info()); info.Kind {
	case KindChoice:
		return WithNumber(setting, float64(slices.Index(info.Choices, words[0])))
	case KindUint64:
		if setting == SettingSeed {
			return WithSeed(must(strconv.ParseUint(words[0], 10, 64)))
		}
		return WithStream(must(strconv.ParseUint(words[0], 10, 64)))
	case KindStages:
		return WithOrder(each(words, parseSetting)...)
	case KindTokens:
		return WithTokens(setting, each(words, parseID)...)
	case KindBias:
		bias := map[int32]float32{}
		for _, entry := range each(words, parseBiased) {
			bias[entry.Tokens[0]] += entry.Bias
		}
		return WithLogitBias(bias)
	case KindSequences:
		return WithSequences(setting, each(words, parseSequence)...)
	case KindBiasedSequences:
		return WithSequenceBias(each(words, parseBiased)...)
	}
	return WithNumber(setting, must(strconv.ParseFloat(words[0], 64)))
}

func runVector(t *testing.T, lines [][]string) {
	nVocab, dtype := must(strconv.Atoi(lines[0][1])), lines[0][2]
	s, masked := must(New(nVocab)), false
	defer s.Close()
	var expected, drawn []int32
	for _, words := range lines[1:] {
		switch words[0] {
		case "set":
			ok(s.Set(vectorOption(parseSetting(words[1]), words[2:])))
		case "prompt":
			ok(s.Prompt(each(words[1:], parseID)))
		case "mask":
			masked = true
		default:
			equal(t, words[0], "tokens")
			expected = each(words[1:], parseID)
		}
	}
	for position := range uint32(16) {
		var step Step
		if masked {
			step.Mask = vectorMask(position, nVocab)
		}
		drawn = append(drawn, must(s.NextWith(vectorRow(position, nVocab, dtype), &step, nil)))
	}
	equal(t, drawn, expected)
}

func TestEveryKernelSetGivesTheSharedTokens(t *testing.T) {
	cases := strings.Split(string(must(os.ReadFile("../vectors/tokens.txt"))), "\ncase ")[1:]
	equal(t, len(cases) > 0, true)
	defer SetISA(must(CurrentISA()))
	for isa := ISAScalar; isa.String() != ""; isa++ {
		if !isa.Available() {
			refused(t, SetISA(isa), ErrUnsupportedISA, isa.String())
			continue
		}
		ok(SetISA(isa))
		for _, text := range cases {
			lines := each(strings.Split(strings.TrimSpace(text), "\n"), strings.Fields)
			t.Run(isa.String()+"/"+lines[0][0], func(t *testing.T) { runVector(t, lines) })
		}
		equal(t, must(CurrentISA()), isa)
	}
}
