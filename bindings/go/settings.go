package sampling

// #include "shim.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"
)

// A Setting is one of a sampler's settings. A stage is named by its setting.
type Setting int

// A Kind says what a setting holds, and so which option sets it.
type Kind int

// The kinds.
const (
	KindReal            Kind = C.SAMPLING_KIND_REAL             // WithNumber
	KindInteger         Kind = C.SAMPLING_KIND_INTEGER          // WithNumber
	KindFlag            Kind = C.SAMPLING_KIND_FLAG             // WithNumber, 0 or 1
	KindChoice          Kind = C.SAMPLING_KIND_CHOICE           // WithNumber, the index of a choice
	KindUint64          Kind = C.SAMPLING_KIND_UINT64           // WithSeed, WithStream
	KindStages          Kind = C.SAMPLING_KIND_STAGES           // WithOrder
	KindTokens          Kind = C.SAMPLING_KIND_TOKENS           // WithTokens
	KindBias            Kind = C.SAMPLING_KIND_BIAS             // WithLogitBias
	KindSequences       Kind = C.SAMPLING_KIND_SEQUENCES        // WithSequences
	KindBiasedSequences Kind = C.SAMPLING_KIND_BIASED_SEQUENCES // WithSequenceBias
)

// A Dialect is a peer whose conventions fill in the stage order, tie rule and scope of penalties.
type Dialect int

// The dialects.
const (
	DialectNative       Dialect = C.SAMPLING_DIALECT_NATIVE
	DialectTransformers Dialect = C.SAMPLING_DIALECT_TRANSFORMERS
	DialectVLLM         Dialect = C.SAMPLING_DIALECT_VLLM
	DialectLlamaCpp     Dialect = C.SAMPLING_DIALECT_LLAMA_CPP
)

// SettingInfo is a row of the library's settings table.
type SettingInfo struct {
	Name                      string
	Aliases                   []string
	Description               string
	Kind                      Kind
	Choices                   []string // of a KindChoice
	Minimum, Maximum, Default float64  // of the kinds that WithNumber sets
	IsStage                   bool
}

var table = readTable()

func readTable() []SettingInfo {
	rows := make([]SettingInfo, C.sampling_setting_count())
	for i := range rows {
		raw := C.sampling_setting_info{size: C.sizeof_sampling_setting_info}
		C.sampling_setting_describe(Setting(i).raw(), &raw)
		rows[i] = SettingInfo{
			Name:        C.GoString(raw.name),
			Aliases:     strings.Fields(C.GoString(raw.aliases)),
			Description: C.GoString(raw.description),
			Kind:        Kind(raw.kind),
			Choices:     strings.Fields(C.GoString(raw.choices)),
			Minimum:     float64(raw.minimum),
			Maximum:     float64(raw.maximum),
			Default:     float64(raw.default_value),
			IsStage:     raw.is_stage != 0,
		}
	}
	return rows
}

// Settings returns every setting of the loaded library.
func Settings() []Setting {
	all := make([]Setting, len(table))
	for i := range all {
		all[i] = Setting(i)
	}
	return all
}

// FindSetting finds a name or alias. Case, '_' and '-' do not count, so "topP" finds top_p.
func FindSetting(name string) (Setting, error) {
	text := cName(name)
	defer C.free(unsafe.Pointer(text))
	var setting C.sampling_setting
	if status := C.sampling_setting_find(text, &setting); status != C.SAMPLING_OK {
		return -1, &Error{Status(status), fmt.Sprintf("no setting is named %q", name)}
	}
	return Setting(setting), nil
}

// cName spells out a NUL, which would cut the name short, perhaps to one that C knows.
func cName(name string) *C.char { return C.CString(strings.ReplaceAll(name, "\x00", `\0`)) }

func (s Setting) raw() C.sampling_setting { return C.sampling_setting(cEnum(s)) }

func (s Setting) exists() bool { return s >= 0 && int(s) < len(table) }

// Info returns the setting's row in the library's table.
func (s Setting) Info() (SettingInfo, error) {
	if !s.exists() {
		return SettingInfo{}, s.unknown()
	}
	info := table[s]
	info.Aliases, info.Choices = slices.Clone(info.Aliases), slices.Clone(info.Choices)
	return info, nil
}

func (s Setting) String() string {
	switch {
	case s.exists():
		return table[s].Name
	case s == Survived:
		return "survived"
	case s == Excluded:
		return "excluded"
	}
	return fmt.Sprintf("Setting(%d)", int(s))
}

func (s Setting) unknown() error {
	return &Error{ErrUnknownName, fmt.Sprintf("%d is not a setting", int(s))}
}

// require is for C's getters, which leave no message. One of them takes every kind of list.
func (s Setting) require(what string, kinds ...Kind) error {
	if !s.exists() {
		return s.unknown()
	}
	if !slices.Contains(kinds, table[s].Kind) {
		return &Error{ErrWrongKind, fmt.Sprintf("%v does not hold %s", s, what)}
	}
	return nil
}

func asSettings(numbers []int32) []Setting {
	settings := make([]Setting, len(numbers))
	for i, number := range numbers {
		settings[i] = Setting(number)
	}
	return settings
}

// Number returns a setting that [WithNumber] sets.
func (s *Sampler) Number(setting Setting) (float64, error) {
	if err := setting.require("a number", KindReal, KindInteger, KindFlag, KindChoice); err != nil {
		return 0, err
	}
	return read(s.handle(), func() (float64, error) {
		var value C.double
		err := check(C.sampling_get(s.raw(), setting.raw(), &value))
		return float64(value), err
	})
}

// Seed returns the seed that was set, or taken from the operating system.
func (s *Sampler) Seed() (uint64, error) {
	return read(s.handle(), func() (uint64, error) { return uint64(C.sampling_get_seed(s.raw())), nil })
}

// Stream returns the stream of random numbers.
func (s *Sampler) Stream() (uint64, error) {
	return read(s.handle(), func() (uint64, error) { return uint64(C.sampling_get_stream(s.raw())), nil })
}

// A list is a copy of a list setting. Its order may differ from the one given, and repeats may be
// merged.
type list struct {
	ids       []int32
	sequences [][]int32
	biases    []float32
}

func (s *Sampler) list(setting Setting, what string, kind Kind) (list, error) {
	if err := setting.require(what, kind); err != nil {
		return list{}, err
	}
	return read(s.handle(), func() (list, error) {
		raw := C.sampling_list{size: C.sizeof_sampling_list}
		err := check(C.sampling_get_list(s.raw(), setting.raw(), &raw))
		copied := list{
			ids:    slices.Clone(borrowed[int32](raw.ids, raw.n_ids)),
			biases: slices.Clone(borrowed[float32](raw.biases, raw.n_entries)),
		}
		rest := copied.ids
		for _, length := range borrowed[uint32](raw.lengths, raw.n_entries) {
			copied.sequences, rest = append(copied.sequences, rest[:length:length]), rest[length:]
		}
		return copied, err
	})
}

// Order returns all the stages, in the order in which they run.
func (s *Sampler) Order() ([]Setting, error) {
	held, err := s.list(SettingOrder, "stages", KindStages)
	return asSettings(held.ids), err
}

// Tokens returns a setting that [WithTokens] sets. Its order may differ, and repeats may be merged.
func (s *Sampler) Tokens(setting Setting) ([]int32, error) {
	held, err := s.list(setting, "tokens", KindTokens)
	return held.ids, err
}

// Sequences returns a setting that [WithSequences] sets, perhaps in another order.
func (s *Sampler) Sequences(setting Setting) ([][]int32, error) {
	held, err := s.list(setting, "sequences", KindSequences)
	return held.sequences, err
}

// LogitBias returns the bias of each biased token.
func (s *Sampler) LogitBias() (map[int32]float32, error) {
	held, err := s.list(SettingLogitBias, "biases", KindBias)
	bias := make(map[int32]float32, len(held.ids))
	for i, id := range held.ids {
		bias[id] += held.biases[i]
	}
	return bias, err
}

// SequenceBias returns the biased sequences, perhaps in another order.
func (s *Sampler) SequenceBias() ([]BiasedSequence, error) {
	held, err := s.list(SettingSequenceBias, "biased sequences", KindBiasedSequences)
	biased := make([]BiasedSequence, len(held.sequences))
	for i, tokens := range held.sequences {
		biased[i] = BiasedSequence{tokens, held.biases[i]}
	}
	return biased, err
}
