/* Every setting's name, aliases, kind, range, default and description. */
#include "settings/settings.h"
#include "sized.h"
#include "stages/stages.h"

#include <float.h>

#define REAL(low, high, initial)                                                                   \
    .kind = SAMPLING_KIND_REAL, .minimum = (low), .maximum = (high), .default_value = (initial)
#define INTEGER(low, high, initial)                                                                \
    .kind = SAMPLING_KIND_INTEGER, .minimum = (low), .maximum = (high), .default_value = (initial)
#define FLAG(initial) .kind = SAMPLING_KIND_FLAG, .maximum = 1, .default_value = (initial)
#define TOKENS(list_form) .kind = SAMPLING_KIND_TOKENS, .form = (list_form)

/* Far beyond use, and small enough that no penalty overflows float32 before it meets a logit. */
#define HUGE_FACTOR 1e9

/* clang-format off */
static const struct setting_row setting_rows[N_SETTINGS] = {
    [SAMPLING_TEMPERATURE] = {"temperature", "temp",
        "Divides the logits; 0 keeps the first token by rank",
        REAL(0, DBL_MAX, 1), .stage = apply_temperature},
    [SAMPLING_TOP_K] = {"top_k", "",
        "Keeps this many tokens by rank; 0 and -1 are off",
        INTEGER(-1, INT32_MAX, 0), .negative_is_off = true, .stage = apply_top_k},
    [SAMPLING_TOP_P] = {"top_p", "",
        "Keeps the shortest prefix by rank whose mass reaches this; 1 is off",
        REAL(0, 1, 1), .stage = apply_top_p},
    [SAMPLING_MIN_P] = {"min_p", "",
        "Keeps tokens with at least this share of the top token's probability",
        REAL(0, 1, 0), .stage = apply_min_p},
    [SAMPLING_SEED] = {"seed", "",
        "Any 64-bit number; taken from the operating system unless set",
        .kind = SAMPLING_KIND_UINT64},
    [SAMPLING_STREAM] = {"stream", "seed_stream",
        "Chooses among independent sequences from one seed",
        .kind = SAMPLING_KIND_UINT64},
    [SAMPLING_ORDER] = {"order", "",
        "Stages to run first; the others follow in the dialect's order",
        .kind = SAMPLING_KIND_STAGES},
    [SAMPLING_DIALECT] = {"dialect", "",
        "Whose conventions fill in the order, tie rule and penalty scope",
        .kind = SAMPLING_KIND_CHOICE, .maximum = SAMPLING_DIALECT_LLAMA_CPP,
        .choices = "native transformers vllm llama.cpp"},

    [SAMPLING_LOGIT_BIAS] = {"logit_bias", "",
        "Added to the logits of tokens; -inf bans",
        .kind = SAMPLING_KIND_BIAS, .form = LIST_SET},
    [SAMPLING_BANNED_TOKENS] = {"banned_tokens", "suppress_tokens",
        "Tokens that are never drawn",
        TOKENS(LIST_BANNING_MASK)},
    [SAMPLING_ALLOWED_TOKENS] = {"allowed_tokens", "allowed_token_ids",
        "If any are given, only these can be drawn",
        TOKENS(LIST_ALLOWING_MASK)},
    [SAMPLING_REPETITION_PENALTY] = {"repetition_penalty", "repeat_penalty",
        "Divides the logit of a token seen before, or multiplies it if negative; 1 is off",
        REAL(1 / HUGE_FACTOR, HUGE_FACTOR, 1)},
    [SAMPLING_FREQUENCY_PENALTY] = {"frequency_penalty", "",
        "Subtracted from a token's logit for each time it has occurred",
        REAL(-HUGE_FACTOR, HUGE_FACTOR, 0)},
    [SAMPLING_PRESENCE_PENALTY] = {"presence_penalty", "",
        "Subtracted once from the logit of a token that has occurred",
        REAL(-HUGE_FACTOR, HUGE_FACTOR, 0)},
    [SAMPLING_PENALTY_LAST_N] = {"penalty_last_n", "repeat_last_n",
        "How many of the last tokens the three penalties see; 0 is none and -1 all",
        INTEGER(-1, INT32_MAX, -1)},
    [SAMPLING_REPETITION_COUNTS_PROMPT] = {"repetition_counts_prompt", "",
        "The repetition penalty sees the prompt",
        FLAG(1)},
    [SAMPLING_FREQUENCY_COUNTS_PROMPT] = {"frequency_counts_prompt", "",
        "The frequency and presence penalties see the prompt",
        FLAG(0)},

    [SAMPLING_END_TOKENS] = {"end_tokens", "eos_token_id",
        "The model's tokens that finish a sequence",
        TOKENS(LIST_SET)},
    [SAMPLING_STOP_TOKENS] = {"stop_tokens", "stop_token_ids",
        "More tokens that finish a sequence, even with ignore_eos",
        TOKENS(LIST_SET)},
    [SAMPLING_MIN_TOKENS] = {"min_tokens", "min_new_tokens",
        "Bans end and stop tokens until the output is this long",
        INTEGER(0, INT32_MAX, 0)},
    [SAMPLING_MAX_TOKENS] = {"max_tokens",
        "max_new_tokens max_completion_tokens max_output_tokens n_predict num_predict",
        "Finishes the sequence when the output is this long; -1 is no limit",
        INTEGER(-1, INT32_MAX, -1)},
    [SAMPLING_IGNORE_EOS] = {"ignore_eos", "",
        "End tokens do not finish the sequence",
        FLAG(0)},
    [SAMPLING_IGNORE_EOS_BANS] = {"ignore_eos_bans", "",
        "With ignore_eos, end tokens are banned too",
        FLAG(0)},

    [SAMPLING_TYPICAL_P] = {"typical_p", "typical typ_p",
        "Keeps the tokens whose surprise is nearest the entropy, up to this mass; 1 is off",
        REAL(0, 1, 1), .stage = apply_typical_p},
    [SAMPLING_TOP_N_SIGMA] = {"top_n_sigma", "",
        "Keeps logits within this many standard deviations of the top; 0 or less is off",
        REAL(-HUGE_FACTOR, HUGE_FACTOR, 0), .negative_is_off = true, .stage = apply_top_n_sigma},
    [SAMPLING_EPSILON_CUTOFF] = {"epsilon_cutoff", "",
        "Keeps tokens of at least this probability",
        REAL(0, 1, 0), .stage = apply_epsilon_cutoff},
    [SAMPLING_ETA_CUTOFF] = {"eta_cutoff", "",
        "Keeps tokens of probability at least min(eta, sqrt(eta) * exp(-entropy))",
        REAL(0, 1, 0), .stage = apply_eta_cutoff},
    [SAMPLING_TOP_H] = {"top_h", "",
        "Keeps the prefix of the top 100 that has at most this share of their entropy; 0 is off",
        REAL(0, 1, 0), .stage = apply_top_h},
    [SAMPLING_XTC_PROBABILITY] = {"xtc_probability", "xtc",
        "How often all likely tokens but the least likely are removed",
        REAL(0, 1, 0), .stage = apply_xtc},
    [SAMPLING_XTC_THRESHOLD] = {"xtc_threshold", "",
        "The probability from which XTC counts a token as likely; above 0.5 is off",
        REAL(0, 1, 0.1)},
    [SAMPLING_XTC_EXEMPT_TOKENS] = {"xtc_exempt_tokens", "xtc_special_tokens",
        "Tokens that XTC never removes",
        TOKENS(LIST_SET)},
    [SAMPLING_MIN_KEEP] = {"min_keep", "min_tokens_to_keep",
        "The fewest tokens that top-p, min-p, typical-p, epsilon, eta and XTC leave",
        INTEGER(0, INT32_MAX, 0)},
    [SAMPLING_KEEP_TIES] = {"keep_ties", "",
        "Top-k and typical-p also keep every token that ties with their last",
        FLAG(0)},
    [SAMPLING_DYNATEMP_RANGE] = {"dynatemp_range", "",
        "Moves the temperature by up to this much, down at low entropy and up at high",
        REAL(0, HUGE_FACTOR, 0)},
    [SAMPLING_DYNATEMP_EXPONENT] = {"dynatemp_exponent", "",
        "The power of the relative entropy that dynamic temperature follows",
        REAL(0, HUGE_FACTOR, 1)},
    [SAMPLING_MIROSTAT] = {"mirostat", "",
        "Steers the surprise of the output with mirostat 1 or 2; 0 is off",
        INTEGER(0, 2, 0), .stage = apply_mirostat},
    [SAMPLING_MIROSTAT_TAU] = {"mirostat_tau", "mirostat_ent",
        "The surprise that mirostat aims at, in bits",
        REAL(0, HUGE_FACTOR, 5)},
    [SAMPLING_MIROSTAT_ETA] = {"mirostat_eta", "mirostat_lr",
        "Mirostat's learning rate",
        REAL(0, HUGE_FACTOR, 0.1)},
    [SAMPLING_MIROSTAT_ALONE] = {"mirostat_alone", "",
        "Mirostat turns off the penalties, DRY and every other stage but temperature",
        FLAG(0)},
    [SAMPLING_ADAPTIVE_TARGET] = {"adaptive_target", "adaptive_p",
        "Favours tokens near this probability, on average over the output; below 0 is off",
        REAL(-HUGE_FACTOR, 1, -1), .negative_is_off = true, .stage = apply_adaptive_p},
    [SAMPLING_ADAPTIVE_DECAY] = {"adaptive_decay", "",
        "The weight of the past in adaptive-p's average",
        REAL(0, 0.99, 0.9)},

    [SAMPLING_DRY_MULTIPLIER] = {"dry_multiplier", "",
        "The penalty on a token that would extend a repeat of the allowed length; 0 is off",
        REAL(0, HUGE_FACTOR, 0)},
    [SAMPLING_DRY_BASE] = {"dry_base", "",
        "Multiplies the DRY penalty for each further token of the repeat",
        REAL(1, HUGE_FACTOR, 1.75)},
    [SAMPLING_DRY_ALLOWED_LENGTH] = {"dry_allowed_length", "",
        "The length from which DRY penalises extending a repeat",
        INTEGER(0, INT32_MAX, 2)},
    [SAMPLING_DRY_PENALTY_LAST_N] = {"dry_penalty_last_n", "",
        "How many of the last tokens DRY sees; 0 is none and -1 all",
        INTEGER(-1, INT32_MAX, -1)},
    [SAMPLING_DRY_BREAKERS] = {"dry_breakers", "",
        "Token sequences after which DRY counts a repeat anew",
        .kind = SAMPLING_KIND_SEQUENCES, .form = LIST_BY_FIRST_TOKEN},
    [SAMPLING_NO_REPEAT_NGRAM_SIZE] = {"no_repeat_ngram_size", "",
        "Bans a token that would repeat a run of this many; 0 is off",
        INTEGER(0, INT32_MAX, 0)},
    [SAMPLING_BANNED_SEQUENCES] = {"banned_sequences", "bad_words_ids",
        "Bans the last token of each sequence when the history ends with the rest",
        .kind = SAMPLING_KIND_SEQUENCES},
    [SAMPLING_SEQUENCE_BIAS] = {"sequence_bias", "",
        "Biases the last token of each sequence when the history ends with the rest",
        .kind = SAMPLING_KIND_BIASED_SEQUENCES},
    [SAMPLING_SEQUENCES_MATCH_PROMPT] = {"sequences_match_prompt", "",
        "Banned and biased sequences may begin in the prompt",
        FLAG(1)},
    [SAMPLING_THINKING_BUDGET] = {"thinking_budget", "thinking_token_budget",
        "Output tokens in a thinking block before thinking_end is forced; -1 is no limit",
        INTEGER(-1, INT32_MAX, -1)},
    [SAMPLING_THINKING_START] = {"thinking_start", "",
        "The token sequence that opens a thinking block; if empty the output begins in one",
        TOKENS(LIST_AS_GIVEN)},
    [SAMPLING_THINKING_END] = {"thinking_end", "",
        "The token sequence that closes a thinking block",
        TOKENS(LIST_AS_GIVEN)},
};
/* clang-format on */

const struct setting_row *setting_row(sampling_setting setting)
{
    return (size_t)setting < N_SETTINGS ? &setting_rows[setting] : NULL;
}

size_t sampling_setting_count(void)
{
    return N_SETTINGS;
}

sampling_status sampling_setting_describe(sampling_setting setting, sampling_setting_info *info)
{
    const struct setting_row *row = setting_row(setting);
    if (!row)
        return SAMPLING_UNKNOWN_NAME;
    TRY(check_sized(info, sizeof *info, "sampling_setting_info", NULL));
    *info = (sampling_setting_info){
        .size = info->size,
        .name = row->name,
        .aliases = row->aliases,
        .description = row->description,
        .choices = row->choices ? row->choices : "",
        .minimum = row->minimum,
        .maximum = row->maximum,
        .default_value = row->default_value,
        .kind = (int32_t)row->kind,
        .is_stage = row->stage != NULL,
    };
    return SAMPLING_OK;
}
