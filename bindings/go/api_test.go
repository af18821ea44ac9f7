package sampling

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestPenalties(t *testing.T) {
	for token, option := range []Option{WithPresencePenalty(1), WithRepetitionPenalty(2)} {
		s := greedy(2, option)
		ok(s.Prompt([]int32{0, 0}))
		equal(t, must(s.Next([]float32{2, 1.5})), int32(token))
	}
	equal(t, must(withOutput(greedy(2, WithRepetitionPenalty(2)), 0, 0, 0).Next([]float32{4, 1.5})), 0)
	s := withOutput(must(New(2, WithPresencePenalty(0.5), WithFrequencyPenalty(0.25))), 0, 0, 0)
	var edited Ranked
	ok(s.Candidates(F32([]float32{0, 0}), nil, math.MaxInt, &edited))
	equal(t, edited, Ranked{[]int32{1, 0}, []float32{0, -1.25}})
}

func TestAnIDOutsideTheVocabularyChangesNothing(t *testing.T) {
	s := must(New(3, WithLogitBias(map[int32]float32{1: 2}), WithStopTokens(2)))
	before := must(s.Save())
	rows := Rows{Logits: F32(make([]float32, 6)), Count: 2}
	for _, id := range []int32{-1, 3} {
		cause := fmt.Sprint(id)
		bad(t, s.Set(WithLogitBias(map[int32]float32{0: 1, id: 1})), cause)
		bad(t, s.Set(WithStopTokens(0, id)), cause)
		bad(t, s.Prompt([]int32{0, id}), cause)
		bad(t, s.Accept(id), cause)
		bad(t, failed(s.Verify(nil, rows, Draft{Tokens: []int32{0, id}}, nil)), cause)
	}
	equal(t, must(s.Save()), before)
}

func TestMasksListsAndOneStepBiases(t *testing.T) {
	s, row := greedy(3), F32([]float32{5, 1, 0})
	equal(t, must(s.Draw(row, &Step{Mask: SignedMask([]int32{^1})}, nil)), 1)
	equal(t, must(s.Draw(row, &Step{BiasIDs: []int32{2}, Biases: []float32{6}}, nil)), 2)
	equal(t, must(s.Draw(F32([]float32{1, 2}), &Step{IDs: []int32{2, 1}}, nil)), 1)
	equal(t, must(s.NextWith(Records([]TokenData{{0, 1, 9}, {2, 3, 0}}), nil, nil)), 2)

	refused(t, failed(s.Draw(row, &Step{Mask: []uint32{}}, nil)), ErrNoTokenLeft, "")
	refused(t, failed(s.Draw(Records(nil), nil, nil)), ErrNoTokenLeft, "")
	ok(s.Set(WithBannedTokens(2)))
	refused(t, failed(s.NextWith(row, &Step{Mask: []uint32{0b100}}, nil)), ErrNoTokenLeft, "")

	flat := must(New(1000, WithSeed(1)))
	draw := func(retry uint64) int32 { return must(flat.Draw(F32(make([]float32, 1000)), &Step{Retry: retry}, nil)) }
	equal(t, [2]bool{draw(0) == draw(0), draw(0) == draw(1)}, [2]bool{true, false})
}

func TestLogprobs(t *testing.T) {
	s, row := must(New(3, WithTemperature(0.5), WithTopK(2))), F32([]float32{2, 1, 0})
	for mode, expected := range map[LogprobsMode]float64{LogprobsRaw: -0.4076, LogprobsTempered: -0.1429, LogprobsFinal: -0.1269} {
		logprobs := Logprobs{Mode: mode}
		ok(s.Score(row, nil, &logprobs, 0))
		near(t, logprobs.Logprob, expected)
		equal(t, logprobs.Rank, 1)
	}
	ok(s.Set(WithTopK(1)))
	for _, nTop := range []int{3, math.MaxInt} {
		logprobs := Logprobs{Mode: LogprobsFinal, NTop: nTop, NamedIDs: []int32{2}}
		must(s.NextWith(row, nil, &logprobs))
		equal(t, Ranked{logprobs.TopIDs, logprobs.TopLogprobs}, Ranked{[]int32{0}, []float32{0}})
		equal(t, Ranked{logprobs.NamedRanks, logprobs.NamedLogprobs}, Ranked{[]int32{0}, []float32{-inf}})
	}
	logprobs := Logprobs{WantEntropy: true}
	must(s.Draw(F32([]float32{1, 1, 1}), nil, &logprobs))
	near(t, logprobs.Entropy, math.Log(3))
}

func TestKernels(t *testing.T) {
	row := F32([]float32{-1.386294, -0.510826, -1.897120}) // ln of 0.25, 0.6 and 0.15
	equal(t, must(Argmax(F16([]uint16{0xBC00, 0x3C00}))), 1)
	var out Ranked
	ok(TopK(row, math.MaxInt, &out))
	equal(t, out.IDs, []int32{1, 0, 2})
	ok(TopP(row, 1, 0.7, &out))
	equal(t, out.IDs, []int32{1, 0})
	near(t, out.Values[0], 0.7059)
	near(t, must(LogSumExp(BF16([]uint16{0, 0}), 1)), math.Ln2)
	values := make([]float32, 3)
	ok(Softmax(row, 1, values))
	near(t, values[1], 0.6)
	ok(LogSoftmax(row, 1, values))
	near(t, values[1], math.Log(0.6))
	refused(t, Softmax(row, 1, values[:2]), ErrShortBuffer, "3 logits")
	refused(t, TopK(F32([]float32{inf - inf}), 1, &out), ErrNaNLogit, "NaN")
	equal(t, len(out.IDs), 0)
}

func TestDistributionAndExplain(t *testing.T) {
	s, row := must(New(3, WithTemperature(2), WithTopK(1), WithBannedTokens(2))), F32([]float32{1, 2, 3})
	equal(t, must(s.Explain(row, nil)), Explanation{[]float32{1, 2, -inf}, []Setting{SettingTopK, Survived, Excluded}, 2})
	var out Ranked
	ok(s.Distribution(row, nil, &out))
	equal(t, out, Ranked{[]int32{1}, []float32{1}})
}

func TestSettingsReadBack(t *testing.T) {
	biased := BiasedSequence{[]int32{4, 5}, -1}
	s := must(New(9, WithSeed(math.MaxUint64), WithStream(3), WithDialect(DialectVLLM), WithOrder(SettingMinP),
		WithThinkingEnd(5, 4), WithLogitBias(map[int32]float32{1: 0.5}), WithSequenceBias(biased),
		WithBannedSequences([]int32{1, 2}, []int32{3}), WithDRYBreakersFromText([]string{"a", "b\n", ""}, "\n")))
	equal(t, [2]uint64{must(s.Seed()), must(s.Stream())}, [2]uint64{math.MaxUint64, 3})
	equal(t, must(s.Number(SettingDialect)), float64(DialectVLLM))
	equal(t, must(s.Order())[0], SettingMinP)
	equal(t, must(s.Tokens(SettingThinkingEnd)), []int32{5, 4})
	equal(t, must(s.LogitBias()), map[int32]float32{1: 0.5})
	equal(t, must(s.SequenceBias()), []BiasedSequence{biased})
	banned := must(s.Sequences(SettingBannedSequences))
	slices.SortFunc(banned, slices.Compare)
	equal(t, banned, [][]int32{{1, 2}, {3}})
	equal(t, must(s.Sequences(SettingDRYBreakers)), [][]int32{{1}})
	equal(t, must(s.IsThinking()), true)
}

func TestBadInputIsAnError(t *testing.T) {
	for _, nVocab := range []int{-1, 0, LimitVocab + 1} {
		refused(t, failed(New(nVocab)), ErrBadVocabSize, "")
	}
	bad(t, failed(New(3, WithTopP(math.NaN()))), "top_p")
	bad(t, failed(New(3, Option{})), "empty")
	refused(t, failed(New(3, WithNumber(math.MinInt, 1))), ErrUnknownName, "not a setting")
	refused(t, failed(New(3, WithLock(SettingTopK), WithTopK(1))), ErrLocked, "top_k")
	refused(t, failed(FindSetting("top_k\x00")), ErrUnknownName, "top_k")
	refused(t, failed(Load([]byte("nonsense"))), ErrDamagedState, "")
	refused(t, SetISA(-1), ErrUnsupportedISA, "")
	refused(t, failed(Setting(-1).Info()), ErrUnknownName, "not a setting")
	bad(t, failed(NewStopMatcher("")), "empty")

	s, row := must(New(3)), F32(make([]float32, 3))
	bad(t, failed(s.Next(nil)), "0 logits")
	bad(t, failed(s.Draw(row, &Step{IDs: []int32{0}}, nil)), "1 ids for 3 logits")
	bad(t, failed(s.Draw(row, &Step{BiasIDs: []int32{0}}, nil)), "1 one-step bias ids")
	bad(t, failed(s.Draw(Records(nil), &Step{IDs: []int32{}}, nil)), "records")
	bad(t, failed(s.Draw(row, nil, &Logprobs{NTop: -1})), "NTop")
	bad(t, failed(s.Draw(row, nil, &Logprobs{Mode: 7})), "mode")
	bad(t, s.Score(row, nil, nil, 0), "logprobs")
	bad(t, s.Distribution(row, nil, nil), "nil")
	bad(t, s.Candidates(row, nil, -1, &Ranked{}), "k must")
	bad(t, s.Rollback(-1), "-1")
	refused(t, failed(s.Number(SettingLogitBias)), ErrWrongKind, "logit_bias")
	refused(t, failed(s.Tokens(99)), ErrUnknownName, "99")
	bad(t, failed(Argmax(Row{})), "0 tokens")
	bad(t, failed(Argmax(Records([]TokenData{{}}))), "records")
	bad(t, TopK(row, -1, &Ranked{}), "k must")

	rows, one := Rows{Logits: row, Count: 2, Shared: true}, []int32{0}
	bad(t, NextBatch([]*Sampler{s}, rows, nil, make([]int32, 2)), "1 samplers for 2 rows")
	bad(t, NextBatch([]*Sampler{s}, Rows{Count: 1}, nil, one), "empty")
	refused(t, NextBatch([]*Sampler{s, s}, rows, nil, one), ErrShortBuffer, "room")
	bad(t, failed(s.Verify(nil, Rows{Logits: row, Count: 2}, Draft{Tokens: one}, nil)), "whole rows")
	bad(t, failed(s.Verify(nil, Rows{Logits: row, Count: -1}, Draft{}, nil)), "-1")
	bad(t, failed(s.Verify(nil, rows, Draft{Tokens: one}, []*Logprobs{nil})), "1 logprobs")
	bad(t, failed(s.Verify(nil, rows, Draft{Tokens: one}, []*Logprobs{{}, {NTop: -1}})), "row 1")
	bad(t, failed(s.Verify(nil, rows, Draft{Tokens: []int32{0, 0}, Probs: make([]float32, 5)}, nil)), "divide")
	bad(t, failed(s.Verify(nil, rows, Draft{Tokens: one, ProbIDs: one}, nil)), "1 ids")
}

func TestCopiesContinueLikeTheOriginal(t *testing.T) {
	run := func(s *Sampler) (tokens []int32) {
		for range 8 {
			tokens = append(tokens, must(s.Next(make([]float32, 50))))
		}
		return tokens
	}
	s := must(New(50, WithSeed(7), WithRepetitionPenalty(2)))
	ok(s.Prompt([]int32{3}))
	clone, loaded, fork := must(s.Clone()), must(Load(must(s.Save()))), must(s.Fork(1))
	tokens := run(s)
	equal(t, run(clone), tokens)
	equal(t, run(loaded), tokens)
	equal(t, slices.Equal(run(fork), tokens), false)
	ok(s.Rollback(8))
	equal(t, run(s), tokens)
	prompt, output, err := s.History()
	equal(t, []any{prompt, output, err}, []any{[]int32{3}, tokens, nil})
	ok(s.Reset())
	prompt, output, _ = s.History()
	equal(t, len(prompt)+len(output), 0)
}

func TestABatchKeepsItsRowsApart(t *testing.T) {
	logits := F32([]float32{1, 2, 9, inf - inf, 0, 0, 2, 1, 0})
	rows := Rows{Logits: logits, Count: 3, Steps: []Step{2: {Mask: []uint32{0b110}}}}
	logprobs, tokens := []*Logprobs{2: {NTop: 1}}, make([]int32, 3)
	err := NextBatch([]*Sampler{greedy(2), greedy(3), greedy(3)}, rows, logprobs, tokens)
	equal(t, tokens, []int32{1, -1, 1})
	refused(t, err, ErrNaNLogit, "row 1")
	var batch *BatchError
	equal(t, errors.As(err, &batch) && batch.Rows[0] == nil && batch.Rows[2] == nil, true)
	near(t, logprobs[2].Logprob, -1.4076)
	equal(t, logprobs[2].TopIDs, []int32{0})
	ok(NextBatch(nil, Rows{}, nil, nil))
	ok(NextBatch([]*Sampler{greedy(2), greedy(2)}, Rows{Logits: F16([]uint16{0, 1, 1, 0}), Count: 2}, nil, tokens))
	equal(t, tokens[:2], []int32{1, 0})
}

func TestListsArePaddedAndAShardMayHaveNoCandidates(t *testing.T) {
	steps, tokens := []Step{{IDs: []int32{7, 2}}, {IDs: []int32{-1, 4}}}, make([]int32, 2)
	rows := Rows{Logits: F32([]float32{1, 3, inf - inf, 0}), Count: 2, Steps: steps}
	ok(NextBatch([]*Sampler{greedy(8), greedy(8)}, rows, nil, tokens))
	equal(t, tokens, []int32{2, 4})
	var found Ranked
	ok(greedy(2).Candidates(F32([]float32{1, 3}), &Step{Mask: []uint32{}}, 2, &found))
	equal(t, len(found.IDs), 0)
}

func TestTheMasksOfABatchMayShareAnArray(t *testing.T) {
	masks, tokens := []uint32{0b010, 0b100}, make([]int32, 4)
	steps := []Step{{Mask: masks[:1]}, {}, {Mask: masks[1:]}, {Mask: []uint32{0b110}}}
	rows := Rows{Logits: F32([]float32{3, 2, 1}), Count: 4, Shared: true, Steps: steps}
	ok(NextBatch([]*Sampler{greedy(3), greedy(3), greedy(3), greedy(3)}, rows, nil, tokens))
	equal(t, tokens, []int32{1, 0, 2, 1})
}

func TestAForkOfAForkHasItsOwnStream(t *testing.T) {
	fork := must(greedy(2).Fork(1))
	equal(t, must(must(fork.Fork(1)).Stream()) == must(fork.Stream()), false)
}

func TestVerifyTakesDraftProbabilities(t *testing.T) {
	rows := Rows{Logits: F32([]float32{0, -inf, -inf, 0}), Count: 2}
	for _, draft := range []Draft{{[]int32{0}, []float32{0.5, 0.5}, nil}, {[]int32{0}, []float32{1, 0}, []int32{0, -1}}} {
		logprobs := []*Logprobs{nil, {}}
		equal(t, must(must(New(2)).Verify([]int32{7}, rows, draft, logprobs)), []int32{7, 0, 1})
		equal(t, logprobs[1].Rank, 1)
	}
	equal(t, must(must(New(2)).Verify(nil, Rows{Logits: F32([]float32{-inf, 0}), Count: 1}, Draft{}, nil)), []int32{1})
}

func TestStopMatcher(t *testing.T) {
	feed := func(m *StopMatcher, piece string) string { return string(must(m.Feed(nil, []byte(piece)))) }
	m := must(NewStopMatcher("zz", "</x>"))
	equal(t, must(m.Strings()), []string{"zz", "</x>"})
	equal(t, feed(m, "1 <")+"|"+feed(m, "/"), "1 |")
	equal(t, string(must(must(m.Clone()).Flush([]byte("1 ")))), "1 </")
	loaded := must(LoadStopMatcher(must(m.Save())))
	ok(loaded.SetIncludesStop(true))
	equal(t, feed(loaded, "x>!"), "</x>")
	equal(t, must(loaded.State()), StopState{IncludesStop: true, Matched: 1, MatchToken: 2, MatchByte: 2, FedTokens: 3, ReleasedTokens: 2})
	equal(t, must(greedy(1).FinishReason(loaded)).String(), "stop_string")
	ok(loaded.Rollback(1))
	equal(t, must(loaded.State()).Matched, -1)
	ok(errors.Join(m.Reset(), m.SetPaused(true), m.SetMinTokens(4)))
	equal(t, must(m.State()), StopState{MinTokens: 4, Paused: true, Matched: -1, MatchToken: -1, MatchByte: -1})
	equal(t, feed(m, "zz"), "zz")
}

func TestRequests(t *testing.T) {
	asJSON := func(fields map[string]json.RawMessage) string { return string(must(json.Marshal(fields))) }
	template := must(NewTemplate(9, []byte("\ufeff{\"eos_token_id\": 2, \"top_k\": 5, \"bos_token_id\": 1}\r\n")))
	ok(template.Sampler.Set(WithLock(SettingTopK)))
	equal(t, asJSON(template.HostFields), `{"bos_token_id":1}`)
	apply := func(body string) (*Request, error) { return template.Apply([]byte(body)) }

	request := must(apply(`{"messages": [{"top_k": 1}], "seed": 18446744073709551614, "top_p": null, "top_k\u0000": 1,
		"logit_bias": {"3": -100, "4": 0.5}, "stop": [ "a\u0000b" ], "logprobs": true, "top_logprobs": 2, "user": null,
		"options": {"minP": 0.12345678901234567, "num_ctx": 4096, "repeat_last_n": -1}}`))
	equal(t, must(request.Sampler.Seed()), math.MaxUint64-1)
	equal(t, must(request.Sampler.Number(SettingMinP)), 0.12345678901234567)
	equal(t, must(request.Sampler.LogitBias()), map[int32]float32{3: -inf, 4: 0.5})
	equal(t, must(request.Stop.Strings()), []string{"a\x00b"})
	equal(t, request.Logprobs, &Logprobs{NTop: 2})
	equal(t, asJSON(request.HostFields), `{"messages":[{"top_k":1}],"options":{"num_ctx":4096},"top_k\u0000":1,"user":null}`)
	equal(t, must(withOutput(request.Sampler, 2).FinishReason(nil)), FinishEndToken)

	equal(t, must(must(apply(`{"seed": -9223372036854775808}`)).Sampler.Seed()), 1<<63)
	equal(t, must(apply(`{}`)).Logprobs, nil)
	refused(t, failed(apply(`{"top_k": 6}`)), ErrLocked, "top_k")
	bad(t, failed(apply(`{"temperature": "hot"}`)), "temperature")
	bad(t, failed(apply(`{"temperature": 1e999}`)), "temperature")
	bad(t, failed(apply(`{"stop": [[[["x"]]]]}`)), "stop")
	bad(t, failed(apply(strings.Repeat(`{"options":`, 99)+"1"+strings.Repeat("}", 99))), "nest")
	bad(t, failed(apply(`[]`)), "object")
	bad(t, failed(apply(`null`)), "object")
	bad(t, failed(apply(`{`)), "cannot be read")
	ok(template.Close())
	refused(t, failed(apply(`{}`)), ErrClosed, "")
	equal(t, must(request.Sampler.Tokens(SettingEndTokens)), []int32{2})
	ok(request.Close())
}
