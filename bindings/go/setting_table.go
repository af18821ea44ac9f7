package sampling

// #include "shim.h"
import "C"

// The settings. [Setting.Info] gives each one's range and default.
const (
	SettingTemperature            Setting = C.SAMPLING_TEMPERATURE
	SettingTopK                   Setting = C.SAMPLING_TOP_K
	SettingTopP                   Setting = C.SAMPLING_TOP_P
	SettingMinP                   Setting = C.SAMPLING_MIN_P
	SettingSeed                   Setting = C.SAMPLING_SEED
	SettingStream                 Setting = C.SAMPLING_STREAM
	SettingOrder                  Setting = C.SAMPLING_ORDER
	SettingDialect                Setting = C.SAMPLING_DIALECT
	SettingLogitBias              Setting = C.SAMPLING_LOGIT_BIAS
	SettingBannedTokens           Setting = C.SAMPLING_BANNED_TOKENS
	SettingAllowedTokens          Setting = C.SAMPLING_ALLOWED_TOKENS
	SettingRepetitionPenalty      Setting = C.SAMPLING_REPETITION_PENALTY
	SettingFrequencyPenalty       Setting = C.SAMPLING_FREQUENCY_PENALTY
	SettingPresencePenalty        Setting = C.SAMPLING_PRESENCE_PENALTY
	SettingPenaltyLastN           Setting = C.SAMPLING_PENALTY_LAST_N
	SettingRepetitionCountsPrompt Setting = C.SAMPLING_REPETITION_COUNTS_PROMPT
	SettingFrequencyCountsPrompt  Setting = C.SAMPLING_FREQUENCY_COUNTS_PROMPT
	SettingEndTokens              Setting = C.SAMPLING_END_TOKENS
	SettingStopTokens             Setting = C.SAMPLING_STOP_TOKENS
	SettingMinTokens              Setting = C.SAMPLING_MIN_TOKENS
	SettingMaxTokens              Setting = C.SAMPLING_MAX_TOKENS
	SettingIgnoreEOS              Setting = C.SAMPLING_IGNORE_EOS
	SettingIgnoreEOSBans          Setting = C.SAMPLING_IGNORE_EOS_BANS
	SettingTypicalP               Setting = C.SAMPLING_TYPICAL_P
	SettingTopNSigma              Setting = C.SAMPLING_TOP_N_SIGMA
	SettingEpsilonCutoff          Setting = C.SAMPLING_EPSILON_CUTOFF
	SettingEtaCutoff              Setting = C.SAMPLING_ETA_CUTOFF
	SettingTopH                   Setting = C.SAMPLING_TOP_H
	SettingXTCProbability         Setting = C.SAMPLING_XTC_PROBABILITY
	SettingXTCThreshold           Setting = C.SAMPLING_XTC_THRESHOLD
	SettingXTCExemptTokens        Setting = C.SAMPLING_XTC_EXEMPT_TOKENS
	SettingMinKeep                Setting = C.SAMPLING_MIN_KEEP
	SettingKeepTies               Setting = C.SAMPLING_KEEP_TIES
	SettingDynatempRange          Setting = C.SAMPLING_DYNATEMP_RANGE
	SettingDynatempExponent       Setting = C.SAMPLING_DYNATEMP_EXPONENT
	SettingMirostat               Setting = C.SAMPLING_MIROSTAT
	SettingMirostatTau            Setting = C.SAMPLING_MIROSTAT_TAU
	SettingMirostatEta            Setting = C.SAMPLING_MIROSTAT_ETA
	SettingMirostatAlone          Setting = C.SAMPLING_MIROSTAT_ALONE
	SettingAdaptiveTarget         Setting = C.SAMPLING_ADAPTIVE_TARGET
	SettingAdaptiveDecay          Setting = C.SAMPLING_ADAPTIVE_DECAY
	SettingDRYMultiplier          Setting = C.SAMPLING_DRY_MULTIPLIER
	SettingDRYBase                Setting = C.SAMPLING_DRY_BASE
	SettingDRYAllowedLength       Setting = C.SAMPLING_DRY_ALLOWED_LENGTH
	SettingDRYPenaltyLastN        Setting = C.SAMPLING_DRY_PENALTY_LAST_N
	SettingDRYBreakers            Setting = C.SAMPLING_DRY_BREAKERS
	SettingNoRepeatNgramSize      Setting = C.SAMPLING_NO_REPEAT_NGRAM_SIZE
	SettingBannedSequences        Setting = C.SAMPLING_BANNED_SEQUENCES
	SettingSequenceBias           Setting = C.SAMPLING_SEQUENCE_BIAS
	SettingSequencesMatchPrompt   Setting = C.SAMPLING_SEQUENCES_MATCH_PROMPT
	SettingThinkingBudget         Setting = C.SAMPLING_THINKING_BUDGET
	SettingThinkingStart          Setting = C.SAMPLING_THINKING_START
	SettingThinkingEnd            Setting = C.SAMPLING_THINKING_END
)

// WithTemperature sets temperature. Divides the logits; 0 keeps the first token by rank.
func WithTemperature(value float64) Option { return WithNumber(SettingTemperature, value) }

// WithTopK sets top_k. Keeps this many tokens by rank; 0 and -1 are off.
func WithTopK(value int) Option { return WithNumber(SettingTopK, float64(value)) }

// WithTopP sets top_p. Keeps the shortest prefix by rank whose mass reaches this; 1 is off.
func WithTopP(value float64) Option { return WithNumber(SettingTopP, value) }

// WithMinP sets min_p. Keeps tokens with at least this share of the top token's probability.
func WithMinP(value float64) Option { return WithNumber(SettingMinP, value) }

// WithBannedTokens sets banned_tokens. Tokens that are never drawn.
func WithBannedTokens(tokens ...int32) Option { return WithTokens(SettingBannedTokens, tokens...) }

// WithAllowedTokens sets allowed_tokens. If any are given, only these can be drawn.
func WithAllowedTokens(tokens ...int32) Option { return WithTokens(SettingAllowedTokens, tokens...) }

// WithRepetitionPenalty sets repetition_penalty. Divides the logit of a token seen before, or
// multiplies it if negative; 1 is off.
func WithRepetitionPenalty(value float64) Option { return WithNumber(SettingRepetitionPenalty, value) }

// WithFrequencyPenalty sets frequency_penalty. Subtracted from a token's logit for each time it has
// occurred.
func WithFrequencyPenalty(value float64) Option { return WithNumber(SettingFrequencyPenalty, value) }

// WithPresencePenalty sets presence_penalty. Subtracted once from the logit of a token that has
// occurred.
func WithPresencePenalty(value float64) Option { return WithNumber(SettingPresencePenalty, value) }

// WithPenaltyLastN sets penalty_last_n. How many of the last tokens the three penalties see; 0 is
// none and -1 all.
func WithPenaltyLastN(value int) Option { return WithNumber(SettingPenaltyLastN, float64(value)) }

// WithRepetitionCountsPrompt sets repetition_counts_prompt. The repetition penalty sees the prompt.
func WithRepetitionCountsPrompt(on bool) Option {
	return WithNumber(SettingRepetitionCountsPrompt, float64(oneIf(on)))
}

// WithFrequencyCountsPrompt sets frequency_counts_prompt. The frequency and presence penalties see
// the prompt.
func WithFrequencyCountsPrompt(on bool) Option {
	return WithNumber(SettingFrequencyCountsPrompt, float64(oneIf(on)))
}

// WithEndTokens sets end_tokens. The model's tokens that finish a sequence.
func WithEndTokens(tokens ...int32) Option { return WithTokens(SettingEndTokens, tokens...) }

// WithStopTokens sets stop_tokens. More tokens that finish a sequence, even with ignore_eos.
func WithStopTokens(tokens ...int32) Option { return WithTokens(SettingStopTokens, tokens...) }

// WithMinTokens sets min_tokens. Bans end and stop tokens until the output is this long.
func WithMinTokens(value int) Option { return WithNumber(SettingMinTokens, float64(value)) }

// WithMaxTokens sets max_tokens. Finishes the sequence when the output is this long; -1 is no
// limit.
func WithMaxTokens(value int) Option { return WithNumber(SettingMaxTokens, float64(value)) }

// WithIgnoreEOS sets ignore_eos. End tokens do not finish the sequence.
func WithIgnoreEOS(on bool) Option { return WithNumber(SettingIgnoreEOS, float64(oneIf(on))) }

// WithIgnoreEOSBans sets ignore_eos_bans. With ignore_eos, end tokens are banned too.
func WithIgnoreEOSBans(on bool) Option { return WithNumber(SettingIgnoreEOSBans, float64(oneIf(on))) }

// WithTypicalP sets typical_p. Keeps the tokens whose surprise is nearest the entropy, up to this
// mass; 1 is off.
func WithTypicalP(value float64) Option { return WithNumber(SettingTypicalP, value) }

// WithTopNSigma sets top_n_sigma. Keeps logits within this many standard deviations of the top; 0
// or less is off.
func WithTopNSigma(value float64) Option { return WithNumber(SettingTopNSigma, value) }

// WithEpsilonCutoff sets epsilon_cutoff. Keeps tokens of at least this probability.
func WithEpsilonCutoff(value float64) Option { return WithNumber(SettingEpsilonCutoff, value) }

// WithEtaCutoff sets eta_cutoff. Keeps tokens of probability at least min(eta, sqrt(eta) *
// exp(-entropy)).
func WithEtaCutoff(value float64) Option { return WithNumber(SettingEtaCutoff, value) }

// WithTopH sets top_h. Keeps the prefix of the top 100 that has at most this share of their
// entropy; 0 is off.
func WithTopH(value float64) Option { return WithNumber(SettingTopH, value) }

// WithXTCProbability sets xtc_probability. How often all likely tokens but the least likely are
// removed.
func WithXTCProbability(value float64) Option { return WithNumber(SettingXTCProbability, value) }

// WithXTCThreshold sets xtc_threshold. The probability from which XTC counts a token as likely;
// above 0.5 is off.
func WithXTCThreshold(value float64) Option { return WithNumber(SettingXTCThreshold, value) }

// WithXTCExemptTokens sets xtc_exempt_tokens. Tokens that XTC never removes.
func WithXTCExemptTokens(tokens ...int32) Option {
	return WithTokens(SettingXTCExemptTokens, tokens...)
}

// WithMinKeep sets min_keep. The fewest tokens that top-p, min-p, typical-p, epsilon, eta and XTC
// leave.
func WithMinKeep(value int) Option { return WithNumber(SettingMinKeep, float64(value)) }

// WithKeepTies sets keep_ties. Top-k and typical-p also keep every token that ties with their last.
func WithKeepTies(on bool) Option { return WithNumber(SettingKeepTies, float64(oneIf(on))) }

// WithDynatempRange sets dynatemp_range. Moves the temperature by up to this much, down at low
// entropy and up at high.
func WithDynatempRange(value float64) Option { return WithNumber(SettingDynatempRange, value) }

// WithDynatempExponent sets dynatemp_exponent. The power of the relative entropy that dynamic
// temperature follows.
func WithDynatempExponent(value float64) Option { return WithNumber(SettingDynatempExponent, value) }

// WithMirostat sets mirostat. Steers the surprise of the output with mirostat 1 or 2; 0 is off.
func WithMirostat(value int) Option { return WithNumber(SettingMirostat, float64(value)) }

// WithMirostatTau sets mirostat_tau. The surprise that mirostat aims at, in bits.
func WithMirostatTau(value float64) Option { return WithNumber(SettingMirostatTau, value) }

// WithMirostatEta sets mirostat_eta. Mirostat's learning rate.
func WithMirostatEta(value float64) Option { return WithNumber(SettingMirostatEta, value) }

// WithMirostatAlone sets mirostat_alone. Mirostat turns off the penalties, DRY and every other
// stage but temperature.
func WithMirostatAlone(on bool) Option { return WithNumber(SettingMirostatAlone, float64(oneIf(on))) }

// WithAdaptiveTarget sets adaptive_target. Favours tokens near this probability, on average over
// the output; below 0 is off.
func WithAdaptiveTarget(value float64) Option { return WithNumber(SettingAdaptiveTarget, value) }

// WithAdaptiveDecay sets adaptive_decay. The weight of the past in adaptive-p's average.
func WithAdaptiveDecay(value float64) Option { return WithNumber(SettingAdaptiveDecay, value) }

// WithDRYMultiplier sets dry_multiplier. The penalty on a token that would extend a repeat of the
// allowed length; 0 is off.
func WithDRYMultiplier(value float64) Option { return WithNumber(SettingDRYMultiplier, value) }

// WithDRYBase sets dry_base. Multiplies the DRY penalty for each further token of the repeat.
func WithDRYBase(value float64) Option { return WithNumber(SettingDRYBase, value) }

// WithDRYAllowedLength sets dry_allowed_length. The length from which DRY penalises extending a
// repeat.
func WithDRYAllowedLength(value int) Option {
	return WithNumber(SettingDRYAllowedLength, float64(value))
}

// WithDRYPenaltyLastN sets dry_penalty_last_n. How many of the last tokens DRY sees; 0 is none and
// -1 all.
func WithDRYPenaltyLastN(value int) Option { return WithNumber(SettingDRYPenaltyLastN, float64(value)) }

// WithDRYBreakers sets dry_breakers. Token sequences after which DRY counts a repeat anew.
func WithDRYBreakers(sequences ...[]int32) Option {
	return WithSequences(SettingDRYBreakers, sequences...)
}

// WithNoRepeatNgramSize sets no_repeat_ngram_size. Bans a token that would repeat a run of this
// many; 0 is off.
func WithNoRepeatNgramSize(value int) Option {
	return WithNumber(SettingNoRepeatNgramSize, float64(value))
}

// WithBannedSequences sets banned_sequences. Bans the last token of each sequence when the history
// ends with the rest.
func WithBannedSequences(sequences ...[]int32) Option {
	return WithSequences(SettingBannedSequences, sequences...)
}

// WithSequencesMatchPrompt sets sequences_match_prompt. Banned and biased sequences may begin in
// the prompt.
func WithSequencesMatchPrompt(on bool) Option {
	return WithNumber(SettingSequencesMatchPrompt, float64(oneIf(on)))
}

// WithThinkingBudget sets thinking_budget. Output tokens in a thinking block before thinking_end is
// forced; -1 is no limit.
func WithThinkingBudget(value int) Option { return WithNumber(SettingThinkingBudget, float64(value)) }

// WithThinkingStart sets thinking_start. The token sequence that opens a thinking block; if empty
// the output begins in one.
func WithThinkingStart(tokens ...int32) Option { return WithTokens(SettingThinkingStart, tokens...) }

// WithThinkingEnd sets thinking_end. The token sequence that closes a thinking block.
func WithThinkingEnd(tokens ...int32) Option { return WithTokens(SettingThinkingEnd, tokens...) }
