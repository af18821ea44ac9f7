//! Every setting: its variant, its builder method and the type of its value.

use crate::{sys, Builder, Dialect, Token};

macro_rules! settings {
    ($(#[$doc:meta] $variant:ident = $constant:ident, $method:ident($value:ty);)*) => {
        c_enum! {
            /// A sampler's setting. [`Setting::info`] gives its range and default.
            Setting { $(#[$doc] $variant = $constant,)* }
        }

        impl Builder {
            $(
                #[$doc]
                pub fn $method(self, value: $value) -> Self {
                    self.assign(Setting::$variant, value)
                }
            )*
        }
    };
}

settings! {
    /// Divides the logits; 0 keeps the first token by rank.
    Temperature = SAMPLING_TEMPERATURE, temperature(f64);
    /// Keeps this many tokens by rank; 0 and -1 are off.
    TopK = SAMPLING_TOP_K, top_k(i32);
    /// Keeps the shortest prefix by rank whose mass reaches this; 1 is off.
    TopP = SAMPLING_TOP_P, top_p(f64);
    /// Keeps tokens with at least this share of the top token's probability.
    MinP = SAMPLING_MIN_P, min_p(f64);
    /// Any 64-bit number; taken from the operating system unless set.
    Seed = SAMPLING_SEED, seed(u64);
    /// Chooses among independent sequences from one seed.
    Stream = SAMPLING_STREAM, stream(u64);
    /// Stages to run first; the others follow in the dialect's order.
    Order = SAMPLING_ORDER, order(&[Setting]);
    /// Whose conventions fill in the order, tie rule and penalty scope.
    Dialect = SAMPLING_DIALECT, dialect(Dialect);
    /// Added to the logits of tokens; -inf bans.
    LogitBias = SAMPLING_LOGIT_BIAS, logit_bias(&[(Token, f32)]);
    /// Tokens that are never drawn.
    BannedTokens = SAMPLING_BANNED_TOKENS, banned_tokens(&[Token]);
    /// If any are given, only these can be drawn.
    AllowedTokens = SAMPLING_ALLOWED_TOKENS, allowed_tokens(&[Token]);
    /// Divides the logit of a token seen before, or multiplies it if negative; 1 is off.
    RepetitionPenalty = SAMPLING_REPETITION_PENALTY, repetition_penalty(f64);
    /// Subtracted from a token's logit for each time it has occurred.
    FrequencyPenalty = SAMPLING_FREQUENCY_PENALTY, frequency_penalty(f64);
    /// Subtracted once from the logit of a token that has occurred.
    PresencePenalty = SAMPLING_PRESENCE_PENALTY, presence_penalty(f64);
    /// How many of the last tokens the three penalties see; 0 is none and -1 all.
    PenaltyLastN = SAMPLING_PENALTY_LAST_N, penalty_last_n(i32);
    /// The repetition penalty sees the prompt.
    RepetitionCountsPrompt = SAMPLING_REPETITION_COUNTS_PROMPT, repetition_counts_prompt(bool);
    /// The frequency and presence penalties see the prompt.
    FrequencyCountsPrompt = SAMPLING_FREQUENCY_COUNTS_PROMPT, frequency_counts_prompt(bool);
    /// The model's tokens that finish a sequence.
    EndTokens = SAMPLING_END_TOKENS, end_tokens(&[Token]);
    /// More tokens that finish a sequence, even with ignore_eos.
    StopTokens = SAMPLING_STOP_TOKENS, stop_tokens(&[Token]);
    /// Bans end and stop tokens until the output is this long.
    MinTokens = SAMPLING_MIN_TOKENS, min_tokens(i32);
    /// Finishes the sequence when the output is this long; -1 is no limit.
    MaxTokens = SAMPLING_MAX_TOKENS, max_tokens(i32);
    /// End tokens do not finish the sequence.
    IgnoreEos = SAMPLING_IGNORE_EOS, ignore_eos(bool);
    /// With ignore_eos, end tokens are banned too.
    IgnoreEosBans = SAMPLING_IGNORE_EOS_BANS, ignore_eos_bans(bool);
    /// Keeps the tokens whose surprise is nearest the entropy, up to this mass; 1 is off.
    TypicalP = SAMPLING_TYPICAL_P, typical_p(f64);
    /// Keeps logits within this many standard deviations of the top; 0 or less is off.
    TopNSigma = SAMPLING_TOP_N_SIGMA, top_n_sigma(f64);
    /// Keeps tokens of at least this probability.
    EpsilonCutoff = SAMPLING_EPSILON_CUTOFF, epsilon_cutoff(f64);
    /// Keeps tokens of probability at least min(eta, sqrt(eta) * exp(-entropy)).
    EtaCutoff = SAMPLING_ETA_CUTOFF, eta_cutoff(f64);
    /// Keeps the prefix of the top 100 that has at most this share of their entropy; 0 is off.
    TopH = SAMPLING_TOP_H, top_h(f64);
    /// How often all likely tokens but the least likely are removed.
    XtcProbability = SAMPLING_XTC_PROBABILITY, xtc_probability(f64);
    /// The probability from which XTC counts a token as likely; above 0.5 is off.
    XtcThreshold = SAMPLING_XTC_THRESHOLD, xtc_threshold(f64);
    /// Tokens that XTC never removes.
    XtcExemptTokens = SAMPLING_XTC_EXEMPT_TOKENS, xtc_exempt_tokens(&[Token]);
    /// The fewest tokens that top-p, min-p, typical-p, epsilon, eta and XTC leave.
    MinKeep = SAMPLING_MIN_KEEP, min_keep(i32);
    /// Top-k and typical-p also keep every token that ties with their last.
    KeepTies = SAMPLING_KEEP_TIES, keep_ties(bool);
    /// Moves the temperature by up to this much, down at low entropy and up at high.
    DynatempRange = SAMPLING_DYNATEMP_RANGE, dynatemp_range(f64);
    /// The power of the relative entropy that dynamic temperature follows.
    DynatempExponent = SAMPLING_DYNATEMP_EXPONENT, dynatemp_exponent(f64);
    /// Steers the surprise of the output with mirostat 1 or 2; 0 is off.
    Mirostat = SAMPLING_MIROSTAT, mirostat(i32);
    /// The surprise that mirostat aims at, in bits.
    MirostatTau = SAMPLING_MIROSTAT_TAU, mirostat_tau(f64);
    /// Mirostat's learning rate.
    MirostatEta = SAMPLING_MIROSTAT_ETA, mirostat_eta(f64);
    /// Mirostat turns off the penalties, DRY and every other stage but temperature.
    MirostatAlone = SAMPLING_MIROSTAT_ALONE, mirostat_alone(bool);
    /// Favours tokens near this probability, on average over the output; below 0 is off.
    AdaptiveTarget = SAMPLING_ADAPTIVE_TARGET, adaptive_target(f64);
    /// The weight of the past in adaptive-p's average.
    AdaptiveDecay = SAMPLING_ADAPTIVE_DECAY, adaptive_decay(f64);
    /// The penalty on a token that would extend a repeat of the allowed length; 0 is off.
    DryMultiplier = SAMPLING_DRY_MULTIPLIER, dry_multiplier(f64);
    /// Multiplies the DRY penalty for each further token of the repeat.
    DryBase = SAMPLING_DRY_BASE, dry_base(f64);
    /// The length from which DRY penalises extending a repeat.
    DryAllowedLength = SAMPLING_DRY_ALLOWED_LENGTH, dry_allowed_length(i32);
    /// How many of the last tokens DRY sees; 0 is none and -1 all.
    DryPenaltyLastN = SAMPLING_DRY_PENALTY_LAST_N, dry_penalty_last_n(i32);
    /// Token sequences after which DRY counts a repeat anew.
    DryBreakers = SAMPLING_DRY_BREAKERS, dry_breakers(&[&[Token]]);
    /// Bans a token that would repeat a run of this many; 0 is off.
    NoRepeatNgramSize = SAMPLING_NO_REPEAT_NGRAM_SIZE, no_repeat_ngram_size(i32);
    /// Bans the last token of each sequence when the history ends with the rest.
    BannedSequences = SAMPLING_BANNED_SEQUENCES, banned_sequences(&[&[Token]]);
    /// Biases the last token of each sequence when the history ends with the rest.
    SequenceBias = SAMPLING_SEQUENCE_BIAS, sequence_bias(&[(&[Token], f32)]);
    /// Banned and biased sequences may begin in the prompt.
    SequencesMatchPrompt = SAMPLING_SEQUENCES_MATCH_PROMPT, sequences_match_prompt(bool);
    /// Output tokens in a thinking block before thinking_end is forced; -1 is no limit.
    ThinkingBudget = SAMPLING_THINKING_BUDGET, thinking_budget(i32);
    /// The token sequence that opens a thinking block; if empty the output begins in one.
    ThinkingStart = SAMPLING_THINKING_START, thinking_start(&[Token]);
    /// The token sequence that closes a thinking block.
    ThinkingEnd = SAMPLING_THINKING_END, thinking_end(&[Token]);
}
