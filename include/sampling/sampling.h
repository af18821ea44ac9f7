/*
 * libsampling turns a language model's logits into the next token.
 *
 *     sampling_workspace *work;
 *     sampling_sampler *sampler;
 *     sampling_workspace_create(n_vocab, &work);
 *     sampling_sampler_create(n_vocab, &sampler);
 *     sampling_set(sampler, SAMPLING_TEMPERATURE, 0.8);
 *     sampling_set(sampler, SAMPLING_TOP_P, 0.95);
 *
 *     int32_t token;
 *     sampling_next(work, sampler, logits, SAMPLING_F32, n_vocab, &token);
 *
 * Rules for every call:
 *
 * - A call that fails changes no setting and no history. It leaves a message on its sampler, stop
 *   matcher or request, or else on its workspace. A const handle gets none: its status says all.
 * - One thread uses a handle at a time, but any number may share one that they all pass as const.
 *   Handles share nothing.
 * - Input is borrowed for the call alone, is never written, and must not change meanwhile. An empty
 *   array may be NULL.
 * - Structs begin with their own size and grow at the end: zero them, then set `size`.
 * - Equal settings and seed, and the same calls on equal logit values, give the same bits on every
 *   CPU.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef SAMPLING_SAMPLING_H
#define SAMPLING_SAMPLING_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(SAMPLING_BUILDING_SHARED)
#define SAMPLING_API __declspec(dllexport)
#elif defined(__GNUC__) && defined(SAMPLING_BUILDING_SHARED)
#define SAMPLING_API __attribute__((visibility("default")))
#else
#define SAMPLING_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Version, limits and status ------------------------------------------------------------- */

#define SAMPLING_VERSION_MAJOR 1
#define SAMPLING_VERSION_MINOR 0
#define SAMPLING_VERSION_PATCH 0

#define SAMPLING_LIMIT_VOCAB 16777216     /* tokens in a vocabulary */
#define SAMPLING_LIMIT_HISTORY 16777216   /* prompt and output tokens of one sequence */
#define SAMPLING_LIMIT_LIST 16777216      /* ids in one list setting, one-step bias or row */
#define SAMPLING_LIMIT_SEQUENCE 1024      /* tokens in one banned, biased or marker sequence */
#define SAMPLING_LIMIT_STOP_BYTES 1048576 /* all the stop strings of one matcher */
#define SAMPLING_LIMIT_TEXT 268435456     /* bytes fed to one matcher */
#define SAMPLING_LIMIT_SAVED 1073741824   /* bytes of saved state */

typedef enum sampling_status {
    SAMPLING_OK = 0,
    SAMPLING_INVALID_ARGUMENT = 1, /* a bad pointer, size, id or value */
    SAMPLING_NAN_LOGIT = 2,        /* an allowed token has a NaN logit */
    SAMPLING_NO_TOKEN_LEFT = 3,    /* every token is masked, banned or -inf */
    SAMPLING_OUT_OF_MEMORY = 4,
    SAMPLING_UNSUPPORTED_ISA = 5, /* an unknown kernel set, or one that this machine lacks */
    SAMPLING_SHORT_BUFFER = 6,
    SAMPLING_UNKNOWN_NAME = 7,   /* no setting or field has that name or number */
    SAMPLING_LOCKED = 8,         /* the host has locked the setting at another value */
    SAMPLING_BAD_VOCAB_SIZE = 9, /* not from 1 to SAMPLING_LIMIT_VOCAB */
    SAMPLING_DAMAGED_STATE = 10, /* saved bytes are truncated, altered or of another kind */
    SAMPLING_NEWER_STATE = 11,   /* saved bytes come from a later release */
    SAMPLING_NO_ENTROPY = 12,    /* the operating system gave no random seed */
    SAMPLING_WRONG_KIND = 13,    /* the setting takes another call; see sampling_kind */
    SAMPLING_BAD_STRUCT = 14     /* its size is not set, or it uses a field from a later release */
} sampling_status;

/* The version of the loaded library, such as "1.0.0". */
SAMPLING_API const char *sampling_version(void);

/* A fixed sentence for a status. It is all there is when no handle came to exist. */
SAMPLING_API const char *sampling_status_text(sampling_status status);

/* ---- Workspaces: scratch memory and kernels, one per thread --------------------------------- */

typedef struct sampling_workspace sampling_workspace;

typedef enum sampling_isa {
    SAMPLING_ISA_SCALAR = 0,
    SAMPLING_ISA_AVX2 = 1,
    SAMPLING_ISA_AVX512 = 2,
    SAMPLING_ISA_NEON = 3
} sampling_isa;

/* "scalar", "avx2", "avx512" or "neon"; NULL past the last. */
SAMPLING_API const char *sampling_isa_name(sampling_isa isa);

/* Nonzero if this build, CPU and operating system can run the kernel set. */
SAMPLING_API int sampling_isa_available(sampling_isa isa);

/* The workspace serves vocabularies of up to `capacity` tokens. It takes the fastest kernel set, or
 * the one that the environment variable SAMPLING_ISA names. */
SAMPLING_API sampling_status sampling_workspace_create(size_t capacity, sampling_workspace **work);
SAMPLING_API void sampling_workspace_destroy(sampling_workspace *work);
SAMPLING_API sampling_status sampling_workspace_set_isa(sampling_workspace *work, sampling_isa isa);
SAMPLING_API sampling_isa sampling_workspace_isa(const sampling_workspace *work);

/* The message of the last failure, valid until the next call on the handle. Never NULL. */
SAMPLING_API const char *sampling_workspace_error(const sampling_workspace *work);

/* ---- Kernels: one row, no sampler ----------------------------------------------------------- */

/* A row may have any alignment. Tokens rank by higher logit, then lower id. A token at -inf is
 * never listed, and tokens at +inf share all the probability. A NaN, or a row of -inf alone, is an
 * error. Temperature 0 gives rank 1 all the probability. Outputs must not overlap the row. */
typedef enum sampling_dtype {
    SAMPLING_F32 = 0,
    SAMPLING_F16 = 1,
    SAMPLING_BF16 = 2
} sampling_dtype;

SAMPLING_API sampling_status sampling_argmax(sampling_workspace *work, const void *logits,
                                             sampling_dtype dtype, size_t n_logits, int32_t *token);

/* Writes n_logits values. Probabilities above 1e-12 are within 1e-5 of the truth, relatively. */
SAMPLING_API sampling_status sampling_softmax(sampling_workspace *work, const void *logits,
                                              sampling_dtype dtype, size_t n_logits,
                                              double temperature, float *probs, size_t n_probs);
SAMPLING_API sampling_status sampling_log_softmax(sampling_workspace *work, const void *logits,
                                                  sampling_dtype dtype, size_t n_logits,
                                                  double temperature, float *logprobs,
                                                  size_t n_logprobs);

/* ln of the sum of exp(logit / temperature). The temperature must be above 0. */
SAMPLING_API sampling_status sampling_log_sum_exp(sampling_workspace *work, const void *logits,
                                                  sampling_dtype dtype, size_t n_logits,
                                                  double temperature, double *result);

/* The first k tokens by rank, into two buffers of k entries. *n_found is less than k if the row has
 * fewer tokens above -inf. */
SAMPLING_API sampling_status sampling_top_k(sampling_workspace *work, const void *logits,
                                            sampling_dtype dtype, size_t n_logits, size_t k,
                                            int32_t *ids, float *top_logits, size_t *n_found);

/* The shortest prefix by rank whose mass reaches p, with its probabilities renormalised. If it has
 * more than `capacity` tokens the status is SAMPLING_SHORT_BUFFER and only *n_found is written. */
SAMPLING_API sampling_status sampling_top_p(sampling_workspace *work, const void *logits,
                                            sampling_dtype dtype, size_t n_logits,
                                            double temperature, double p, int32_t *ids,
                                            float *probs, size_t capacity, size_t *n_found);

/* ---- Samplers: settings, history and seed, one per sequence --------------------------------- */

typedef struct sampling_sampler sampling_sampler;

/* A new sampler is neutral: temperature 1, no cut, no penalty, a seed from the operating system. */
SAMPLING_API sampling_status sampling_sampler_create(size_t n_vocab, sampling_sampler **sampler);
SAMPLING_API void sampling_sampler_destroy(sampling_sampler *sampler);
SAMPLING_API const char *sampling_sampler_error(const sampling_sampler *sampler);
SAMPLING_API size_t sampling_sampler_n_vocab(const sampling_sampler *sampler);

/* A clone continues exactly like its original. */
SAMPLING_API sampling_status sampling_sampler_clone(const sampling_sampler *sampler,
                                                    sampling_sampler **clone);

/* A clone with random numbers of its own, for n > 1 or a tree search. Its stream is a hash of the
 * parent's stream and `branch`, so it is independent of its parent, of other branches and of their
 * forks. Equal parents and branches give equal forks. A locked stream gives SAMPLING_LOCKED. */
SAMPLING_API sampling_status sampling_sampler_fork(const sampling_sampler *sampler, uint64_t branch,
                                                   sampling_sampler **fork);

/* Settings, locks, seed and history as portable bytes. *size is always set: pass a capacity of 0 to
 * learn it, which gives SAMPLING_SHORT_BUFFER and leaves no message. */
SAMPLING_API sampling_status sampling_sampler_save(const sampling_sampler *sampler, void *bytes,
                                                   size_t capacity, size_t *size);
SAMPLING_API sampling_status sampling_sampler_load(const void *bytes, size_t size,
                                                   sampling_sampler **sampler);

/* ---- Settings ------------------------------------------------------------------------------- */

/* Each may change between any two tokens. A stage is named by its setting, marked [stage]. A
 * dialect chooses each [convention] that has not been set. The value in parentheses is the default.
 */
typedef enum sampling_setting {
    SAMPLING_TEMPERATURE = 0, /* [stage] divides the logits; 0 keeps rank 1 (1) */
    SAMPLING_TOP_K = 1,       /* [stage] exactly k tokens by rank; 0 and -1 are off (0) */
    SAMPLING_TOP_P = 2,       /* [stage] the shortest prefix by rank whose mass reaches p (1) */
    SAMPLING_MIN_P = 3,       /* [stage] keeps p >= min_p * p_max (0) */
    SAMPLING_SEED = 4,
    SAMPLING_STREAM = 5,  /* independent sequences from one seed (0) */
    SAMPLING_ORDER = 6,   /* [convention] the order of the stages */
    SAMPLING_DIALECT = 7, /* a sampling_dialect (native) */

    SAMPLING_LOGIT_BIAS = 8, /* added to logits; repeated ids add up, and -inf bans */
    SAMPLING_BANNED_TOKENS = 9,
    SAMPLING_ALLOWED_TOKENS = 10,     /* an empty list allows all */
    SAMPLING_REPETITION_PENALTY = 11, /* divides a seen token's logit, multiplies if negative (1) */
    SAMPLING_FREQUENCY_PENALTY = 12,  /* subtracted once per occurrence (0) */
    SAMPLING_PRESENCE_PENALTY = 13,   /* subtracted once (0) */
    SAMPLING_PENALTY_LAST_N = 14,     /* [convention] window of the three; 0 off, -1 all (-1) */
    SAMPLING_REPETITION_COUNTS_PROMPT = 15, /* [convention] (on) */
    SAMPLING_FREQUENCY_COUNTS_PROMPT = 16,  /* [convention] for presence too (off) */

    SAMPLING_END_TOKENS = 17,      /* the model's own */
    SAMPLING_STOP_TOKENS = 18,     /* the request's; ignore_eos does not touch them */
    SAMPLING_MIN_TOKENS = 19,      /* bans end and stop tokens while the output is shorter (0) */
    SAMPLING_MAX_TOKENS = 20,      /* -1 is no limit (-1) */
    SAMPLING_IGNORE_EOS = 21,      /* end tokens do not finish the sequence (off) */
    SAMPLING_IGNORE_EOS_BANS = 22, /* [convention] ignore_eos also bans them (off) */

    SAMPLING_TYPICAL_P = 23,       /* [stage] tokens nearest the entropy, up to this mass (1) */
    SAMPLING_TOP_N_SIGMA = 24,     /* [stage] within n deviations of the top; <= 0 is off (0) */
    SAMPLING_EPSILON_CUTOFF = 25,  /* [stage] keeps p >= epsilon (0) */
    SAMPLING_ETA_CUTOFF = 26,      /* [stage] keeps p >= min(eta, sqrt(eta) / e^entropy) (0) */
    SAMPLING_TOP_H = 27,           /* [stage] this share of the top 100's entropy; 0 is off (0) */
    SAMPLING_XTC_PROBABILITY = 28, /* [stage] how often the likely tokens but the last go (0) */
    SAMPLING_XTC_THRESHOLD = 29,   /* the probability from which a token is likely (0.1) */
    SAMPLING_XTC_EXEMPT_TOKENS = 30,
    SAMPLING_MIN_KEEP = 31,  /* least that top-p, min-p, typical, epsilon, eta and XTC leave (0) */
    SAMPLING_KEEP_TIES = 32, /* [convention] top-k and typical keep ties with the last (off) */
    SAMPLING_DYNATEMP_RANGE = 33,    /* the temperature follows the entropy by up to this (0) */
    SAMPLING_DYNATEMP_EXPONENT = 34, /* (1) */
    SAMPLING_MIROSTAT = 35,          /* [stage] version 1 or 2; 0 is off (0) */
    SAMPLING_MIROSTAT_TAU = 36,      /* the surprise aimed at, in bits (5) */
    SAMPLING_MIROSTAT_ETA = 37,      /* the learning rate (0.1) */
    SAMPLING_MIROSTAT_ALONE = 38,    /* [convention] it turns off penalties, DRY and cuts (off) */
    SAMPLING_ADAPTIVE_TARGET = 39,   /* [stage] the probability aimed at; below 0 is off (-1) */
    SAMPLING_ADAPTIVE_DECAY = 40,    /* (0.9) */

    SAMPLING_DRY_MULTIPLIER = 41,         /* penalises tokens that extend a repeat (0) */
    SAMPLING_DRY_BASE = 42,               /* (1.75) */
    SAMPLING_DRY_ALLOWED_LENGTH = 43,     /* (2) */
    SAMPLING_DRY_PENALTY_LAST_N = 44,     /* 0 off, -1 all (-1) */
    SAMPLING_DRY_BREAKERS = 45,           /* sequences after which a repeat counts anew */
    SAMPLING_NO_REPEAT_NGRAM_SIZE = 46,   /* (0) */
    SAMPLING_BANNED_SEQUENCES = 47,       /* bans the last token after the others */
    SAMPLING_SEQUENCE_BIAS = 48,          /* biases the last token after the others */
    SAMPLING_SEQUENCES_MATCH_PROMPT = 49, /* [convention] those two may begin in the prompt (on) */
    SAMPLING_THINKING_BUDGET = 50,        /* output tokens until the end is forced; -1 off (-1) */
    SAMPLING_THINKING_START = 51,         /* opens a block; if empty the output begins in one */
    SAMPLING_THINKING_END = 52            /* closes it */
} sampling_setting;

typedef enum sampling_dialect {
    SAMPLING_DIALECT_NATIVE = 0,
    SAMPLING_DIALECT_TRANSFORMERS = 1,
    SAMPLING_DIALECT_VLLM = 2,
    SAMPLING_DIALECT_LLAMA_CPP = 3
} sampling_dialect;

/* What a setting holds, and so which call sets it. */
typedef enum sampling_kind {
    SAMPLING_KIND_REAL = 0,            /* sampling_set */
    SAMPLING_KIND_INTEGER = 1,         /* sampling_set */
    SAMPLING_KIND_FLAG = 2,            /* sampling_set, 0 or 1 */
    SAMPLING_KIND_CHOICE = 3,          /* sampling_set, the index of a choice */
    SAMPLING_KIND_UINT64 = 4,          /* sampling_set_seed, sampling_set_stream */
    SAMPLING_KIND_STAGES = 5,          /* sampling_set_order */
    SAMPLING_KIND_TOKENS = 6,          /* sampling_set_tokens */
    SAMPLING_KIND_BIAS = 7,            /* sampling_set_logit_bias */
    SAMPLING_KIND_SEQUENCES = 8,       /* sampling_set_sequences, without biases */
    SAMPLING_KIND_BIASED_SEQUENCES = 9 /* sampling_set_sequences, with biases */
} sampling_kind;

typedef struct sampling_setting_info {
    size_t size;
    const char *name;
    const char *aliases; /* separated by spaces; may be empty */
    const char *description;
    const char *choices; /* of a SAMPLING_KIND_CHOICE, separated by spaces; else empty */
    double minimum;      /* the three numbers concern the kinds that sampling_set takes */
    double maximum;
    double default_value;
    int32_t kind; /* a sampling_kind */
    int32_t is_stage;
} sampling_setting_info;

/* Settings are numbered from 0 without gaps. The strings are static. */
SAMPLING_API size_t sampling_setting_count(void);
SAMPLING_API sampling_status sampling_setting_describe(sampling_setting setting,
                                                       sampling_setting_info *info);

/* Finds a name or alias. Case and '_-.' do not count, so "topP" and "top-p" find top_p. */
SAMPLING_API sampling_status sampling_setting_find(const char *name, sampling_setting *setting);

SAMPLING_API sampling_status sampling_set(sampling_sampler *sampler, sampling_setting setting,
                                          double value);
SAMPLING_API sampling_status sampling_get(const sampling_sampler *sampler, sampling_setting setting,
                                          double *value);

/* Every 64-bit value is an ordinary seed. */
SAMPLING_API sampling_status sampling_set_seed(sampling_sampler *sampler, uint64_t seed);
SAMPLING_API sampling_status sampling_set_stream(sampling_sampler *sampler, uint64_t stream);
SAMPLING_API uint64_t sampling_get_seed(const sampling_sampler *sampler);
SAMPLING_API uint64_t sampling_get_stream(const sampling_sampler *sampler);

/* `stages` holds sampling_setting numbers. They run first, and the stages left out follow in the
 * dialect's order. sampling_get_list gives the whole order. */
SAMPLING_API sampling_status sampling_set_order(sampling_sampler *sampler, const int32_t *stages,
                                                size_t n_stages);

/* Each of these replaces the setting's list. */
SAMPLING_API sampling_status sampling_set_tokens(sampling_sampler *sampler,
                                                 sampling_setting setting, const int32_t *ids,
                                                 size_t n_ids);
SAMPLING_API sampling_status sampling_set_logit_bias(sampling_sampler *sampler, const int32_t *ids,
                                                     const float *biases, size_t n_ids);

/* `ids` holds the sequences end to end; `lengths`, and `biases` if any, have an entry for each. */
SAMPLING_API sampling_status sampling_set_sequences(sampling_sampler *sampler,
                                                    sampling_setting setting, const int32_t *ids,
                                                    size_t n_ids, const uint32_t *lengths,
                                                    const float *biases, size_t n_sequences);

/* Sets SAMPLING_DRY_BREAKERS from strings, such as "\n" and ":". `pieces` has the text of each
 * token from id 0 on, and may leave out padding at the end. A token that contains a breaker is one.
 * A token that ends in the start of a breaker is one together with the rest, spelled in the longest
 * tokens that fit. */
SAMPLING_API sampling_status sampling_set_dry_breakers_from_text(
    sampling_sampler *sampler, const char *const *pieces, const size_t *piece_sizes,
    size_t n_pieces, const char *const *breakers, const size_t *breaker_sizes, size_t n_breakers);

/* A list setting, borrowed until the sampler's next change. Its order may differ from the one
 * given, and repeats may be merged. `lengths` and `biases` are NULL for kinds that have none. */
typedef struct sampling_list {
    size_t size;
    const int32_t *ids;
    size_t n_ids;
    const uint32_t *lengths;
    const float *biases;
    size_t n_entries;
} sampling_list;

SAMPLING_API sampling_status sampling_get_list(const sampling_sampler *sampler,
                                               sampling_setting setting, sampling_list *list);

/* From now on, in clones and requests too, any other value is refused with SAMPLING_LOCKED. Numbers
 * that round to the same float32 count as the locked value. It pins one value, not its
 * effect: to fix a distribution, lock the order and the other stages and edits too. */
SAMPLING_API sampling_status sampling_lock(sampling_sampler *sampler, sampling_setting setting);

/* ---- History -------------------------------------------------------------------------------- */

/* Appends to the prompt. Refused once there is output. */
SAMPLING_API sampling_status sampling_prompt(sampling_sampler *sampler, const int32_t *tokens,
                                             size_t n_tokens);

/* Appends any token to the output. Mirostat and adaptive-p learn from it if it was the last drawn.
 */
SAMPLING_API sampling_status sampling_accept(sampling_sampler *sampler, int32_t token);

/* Undoes the last tokens, output first and then prompt, and all that followed from them. */
SAMPLING_API sampling_status sampling_rollback(sampling_sampler *sampler, size_t n_tokens);

/* Forgets the whole history. Settings and seed stay. */
SAMPLING_API sampling_status sampling_reset(sampling_sampler *sampler);

/* Prompt, then output, borrowed until the next call that may change the history, even one that
 * fails. It may be input to that call. Either count may be NULL. */
SAMPLING_API const int32_t *sampling_history(const sampling_sampler *sampler, size_t *n_prompt,
                                             size_t *n_output);

/* Nonzero while a thinking block is open: the time to pause a stop matcher. */
SAMPLING_API int sampling_is_thinking(const sampling_sampler *sampler);

/* ---- Drawing -------------------------------------------------------------------------------- */

/* A draw masks the row, edits it (bias, penalties, DRY, bans), runs each stage on the renormalised
 * survivors of the one before, and picks among what is left. It allocates nothing. */

/* Inputs for one position. All are optional, and so is the struct. */
typedef struct sampling_step {
    size_t size;

    /* Bit id % 32 of word id / 32 allows a token. Tokens past the last word are removed, so a
     * mask of no words allows nothing. Only NULL means that there is no mask. */
    const uint32_t *mask;
    size_t n_mask_words;

    /* Makes the row a list: logit i belongs to ids[i], each id at most once, and other tokens are
     * masked. An id of -1 is padding, whose logit does not count, so lists in a batch may differ in
     * length. The strides, in bytes, let ids and logits lie in an array of records; 0 means packed.
     */
    const int32_t *ids;
    size_t id_stride;
    size_t logit_stride;

    /* Added after the sampler's own bias. */
    const int32_t *bias_ids;
    const float *biases;
    size_t n_biases;

    /* After rejecting a drawn token, draw again with the next number to get fresh randomness. */
    uint64_t retry;
} sampling_step;

typedef enum sampling_logprobs_mode {
    SAMPLING_LOGPROBS_RAW = 0,      /* the row as given: no mask, edit or temperature */
    SAMPLING_LOGPROBS_TEMPERED = 1, /* after mask, edits and temperature (1 if greedy); no cut */
    SAMPLING_LOGPROBS_FINAL = 2     /* the distribution that was drawn from */
} sampling_logprobs_mode;

/* Natural logarithms. Ranks count from 1; a token outside the distribution has -inf and rank 0. */
typedef struct sampling_logprobs {
    size_t size;
    int32_t mode; /* a sampling_logprobs_mode */
    int32_t want_entropy;

    /* The first top_capacity tokens by rank; n_top says how many there were. */
    int32_t *top_ids;
    float *top_logprobs;
    size_t top_capacity;

    /* Tokens of the caller's choice. named_ranks may be NULL. */
    const int32_t *named_ids;
    float *named_logprobs;
    int32_t *named_ranks;
    size_t n_named;

    /* Results. */
    size_t n_top;
    double entropy; /* in nats, if wanted */
    float logprob;  /* of the drawn token */
    int32_t rank;
} sampling_logprobs;

/* Draws a token and accepts it. Logits past n_vocab are padding; fewer than n_vocab is an error,
 * unless the row is a list. */
SAMPLING_API sampling_status sampling_next(sampling_workspace *work, sampling_sampler *sampler,
                                           const void *logits, sampling_dtype dtype,
                                           size_t n_logits, int32_t *token);

/* The same with per-call inputs and logprobs. Asking for logprobs never changes the token. */
SAMPLING_API sampling_status sampling_next_with(sampling_workspace *work, sampling_sampler *sampler,
                                                const void *logits, sampling_dtype dtype,
                                                size_t n_logits, const sampling_step *step,
                                                sampling_logprobs *logprobs, int32_t *token);

/* Draws without accepting, so the same call gives the same token again. */
SAMPLING_API sampling_status sampling_draw(sampling_workspace *work, sampling_sampler *sampler,
                                           const void *logits, sampling_dtype dtype,
                                           size_t n_logits, const sampling_step *step,
                                           sampling_logprobs *logprobs, int32_t *token);

/* The logprobs that a draw of `token` would report, as for a prompt. Changes nothing. */
SAMPLING_API sampling_status sampling_score(sampling_workspace *work, sampling_sampler *sampler,
                                            const void *logits, sampling_dtype dtype,
                                            size_t n_logits, const sampling_step *step,
                                            sampling_logprobs *logprobs, int32_t token);

/* What a draw picks from, in rank order. Changes nothing. If more than `capacity` tokens survive
 * the status is SAMPLING_SHORT_BUFFER and only *n_survivors is written. */
SAMPLING_API sampling_status sampling_distribution(sampling_workspace *work,
                                                   sampling_sampler *sampler, const void *logits,
                                                   sampling_dtype dtype, size_t n_logits,
                                                   const sampling_step *step, int32_t *ids,
                                                   float *probs, size_t capacity,
                                                   size_t *n_survivors);

/* The first k tokens by rank after mask and edits and before any stage, like sampling_top_k. A
 * shard of the vocabulary finds its candidates so. If no token is left, *n_found is 0, which is no
 * failure. Changes nothing. */
SAMPLING_API sampling_status sampling_candidates(sampling_workspace *work,
                                                 sampling_sampler *sampler, const void *logits,
                                                 sampling_dtype dtype, size_t n_logits,
                                                 const sampling_step *step, size_t k, int32_t *ids,
                                                 float *edited_logits, size_t *n_found);

#define SAMPLING_SURVIVED (-1)
#define SAMPLING_EXCLUDED (-2) /* masked, banned or -inf; or finite beside a +inf */

/* For each of the n_vocab tokens, its edited logit and the stage that cut it, or one of the two
 * values above. *temperature is the one applied. For tools; changes nothing. */
SAMPLING_API sampling_status sampling_explain(sampling_workspace *work, sampling_sampler *sampler,
                                              const void *logits, sampling_dtype dtype,
                                              size_t n_logits, const sampling_step *step,
                                              float *edited_logits, int32_t *cut_by,
                                              size_t capacity, double *temperature);

/* ---- Batches and speculative decoding ------------------------------------------------------- */

typedef struct sampling_rows {
    size_t size;
    const void *logits;
    int32_t dtype;      /* a sampling_dtype */
    int32_t repeat_row; /* nonzero if `logits` is one row that stands for all n_rows */
    size_t n_logits;    /* in each row */
    size_t n_rows;
    size_t row_stride; /* in bytes; 0 means packed, which rows with a logit_stride are not */

    /* Optional: a struct for each row, in which all zero bytes stand for none. An array needs its
     * stride, in bytes: at least the size of the struct. */
    const sampling_step *steps;
    size_t step_stride;
    sampling_logprobs *logprobs;
    size_t logprobs_stride;
} sampling_rows;

/* sampling_next_with on each row with its own sampler. The three arrays have n_rows entries. A row
 * that fails gets the token -1 and affects no other. Returns the first failure; if `rows` is NULL
 * or a bad struct, nothing is written. To use threads, give each some rows and a workspace. */
SAMPLING_API sampling_status sampling_next_batch(sampling_workspace *work,
                                                 sampling_sampler *const *samplers,
                                                 const sampling_rows *rows, int32_t *tokens,
                                                 sampling_status *statuses);

typedef struct sampling_draft {
    size_t size;
    const int32_t *tokens;
    size_t n_tokens;

    /* Optional: the distribution that each token was drawn from, n_probs entries for each, end to
     * end. They are indexed by token, or by prob_ids of the same shape, in which -1 is padding. */
    const float *probs;
    const int32_t *prob_ids;
    size_t n_probs;
} sampling_draft;

/* Row i is the target model's after i draft tokens; a row after the last token is optional and
 * yields one more. Accepts and returns the draft up to its first rejected token, that token's
 * replacement, and nothing past the sequence's finish. `tokens` needs room for n_rows.
 *
 * Without draft probabilities the result is what sampling_next gives, token for token. With them
 * more is accepted, by rejection sampling, and the result follows the same distribution. */
SAMPLING_API sampling_status sampling_verify(sampling_workspace *work, sampling_sampler *sampler,
                                             const sampling_rows *rows, const sampling_draft *draft,
                                             int32_t *tokens, size_t capacity, size_t *n_tokens);

/* ---- Stop strings --------------------------------------------------------------------------- */

/* A matcher takes the text of each output token and gives back what is safe to show. It holds only
 * what could still become a stop string, or is an unfinished UTF-8 character. The stop that ends
 * first wins, then the longest, however the text is split. */
typedef struct sampling_stop sampling_stop;

typedef enum sampling_stop_field {
    /* These can be set. */
    SAMPLING_STOP_FIELD_MIN_TOKENS =
        0,                           /* stops that end within this many tokens are plain text (0) */
    SAMPLING_STOP_FIELD_INCLUDE = 1, /* show the matched stop too (0) */
    SAMPLING_STOP_FIELD_PAUSED = 2,  /* text fed while this is 1 is part of no stop (0) */

    /* These report. The first three are -1 until a stop matches; all count from 0. */
    SAMPLING_STOP_FIELD_MATCHED = 3,     /* the index of the stop string */
    SAMPLING_STOP_FIELD_MATCH_TOKEN = 4, /* the token that completed it */
    SAMPLING_STOP_FIELD_MATCH_BYTE = 5,  /* where it begins in all the text fed */
    SAMPLING_STOP_FIELD_FED_TOKENS = 6,
    SAMPLING_STOP_FIELD_RELEASED_TOKENS = 7 /* tokens whose text has been given back whole */
} sampling_stop_field;

SAMPLING_API sampling_status sampling_stop_create(sampling_stop **stop);
SAMPLING_API void sampling_stop_destroy(sampling_stop *stop);
SAMPLING_API const char *sampling_stop_error(const sampling_stop *stop);

/* Replaces the stop strings, none of which may be empty. Refused once text has been fed. */
SAMPLING_API sampling_status sampling_stop_set_strings(sampling_stop *stop,
                                                       const char *const *strings,
                                                       const size_t *sizes, size_t n_strings);

/* A stop string, borrowed from the matcher; NULL past the last. */
SAMPLING_API const char *sampling_stop_string(const sampling_stop *stop, size_t index,
                                              size_t *size);

SAMPLING_API sampling_status sampling_stop_set(sampling_stop *stop, sampling_stop_field field,
                                               int64_t value);
SAMPLING_API sampling_status sampling_stop_get(const sampling_stop *stop, sampling_stop_field field,
                                               int64_t *value);

/* Feeds one token's text, which may be empty. *text is borrowed until the matcher's next change and
 * does not end in a NUL. After a match, tokens are counted and nothing more is given back. */
SAMPLING_API sampling_status sampling_stop_feed(sampling_stop *stop, const char *piece,
                                                size_t piece_size, const char **text,
                                                size_t *text_size);

/* Gives back what is held, at the end of the output. */
SAMPLING_API sampling_status sampling_stop_flush(sampling_stop *stop, const char **text,
                                                 size_t *text_size);

/* As for samplers. A rollback returns to the state before those tokens were fed. */
SAMPLING_API sampling_status sampling_stop_clone(const sampling_stop *stop, sampling_stop **clone);
SAMPLING_API sampling_status sampling_stop_rollback(sampling_stop *stop, size_t n_tokens);
SAMPLING_API sampling_status sampling_stop_reset(sampling_stop *stop);
SAMPLING_API sampling_status sampling_stop_save(const sampling_stop *stop, void *bytes,
                                                size_t capacity, size_t *size);
SAMPLING_API sampling_status sampling_stop_load(const void *bytes, size_t size,
                                                sampling_stop **stop);

typedef enum sampling_finish {
    SAMPLING_FINISH_NONE = 0,
    SAMPLING_FINISH_END_TOKEN = 1,
    SAMPLING_FINISH_STOP_TOKEN = 2,
    SAMPLING_FINISH_STOP_STRING = 3,
    SAMPLING_FINISH_LENGTH = 4
} sampling_finish;

/* Why the sequence is over: the first reason that arose, and on one token a stop before the length.
 * `stop` may be NULL. Drawing past the finish is allowed, and the reason stays. */
SAMPLING_API sampling_finish sampling_finish_reason(const sampling_sampler *sampler,
                                                    const sampling_stop *stop);

/* "none", "end_token", "stop_token", "stop_string" or "length"; NULL past the last. */
SAMPLING_API const char *sampling_finish_name(sampling_finish finish);

/* ---- Requests ------------------------------------------------------------------------------- */

/* A request reads the sampling fields of an OpenAI, Anthropic, Gemini, Ollama, vLLM or llama-server
 * body, or of a generation_config.json. The host parses the JSON and walks it, calling one function
 * for each value. `name` is the value's key, or NULL inside a list.
 *
 * SAMPLING_UNKNOWN_NAME is no failure here. It says that the field is the host's, like "messages":
 * keep it, do not descend into it, and go on. After a real failure every call repeats it. */
typedef struct sampling_request sampling_request;

/* Starts from the settings and locks of `base` and the strings and options of `base_stop`, which
 * may be NULL. The history is empty, and the seed is fresh unless one was set on `base`. */
SAMPLING_API sampling_status sampling_request_create(const sampling_sampler *base,
                                                     const sampling_stop *base_stop,
                                                     sampling_request **request);
SAMPLING_API void sampling_request_destroy(sampling_request *request);
SAMPLING_API const char *sampling_request_error(const sampling_request *request);

SAMPLING_API sampling_status sampling_request_set_null(sampling_request *request, const char *name);
SAMPLING_API sampling_status sampling_request_set_flag(sampling_request *request, const char *name,
                                                       int value);
SAMPLING_API sampling_status sampling_request_set_number(sampling_request *request,
                                                         const char *name, double value);

/* For whole numbers, which a double would round: seeds use all 64 bits. */
SAMPLING_API sampling_status sampling_request_set_integer(sampling_request *request,
                                                          const char *name, int negative,
                                                          uint64_t magnitude);
SAMPLING_API sampling_status sampling_request_set_text(sampling_request *request, const char *name,
                                                       const char *text, size_t size);

/* Each successful open is followed by the members and one close. The body itself is not opened. */
SAMPLING_API sampling_status sampling_request_open_list(sampling_request *request,
                                                        const char *name);
SAMPLING_API sampling_status sampling_request_open_object(sampling_request *request,
                                                          const char *name);
SAMPLING_API sampling_status sampling_request_close(sampling_request *request);

/* The caller owns the sampler and the matcher. Both are NULL after a failure. */
typedef struct sampling_request_result {
    size_t size;
    sampling_sampler *sampler;
    sampling_stop *stop;
    int32_t n_top_logprobs; /* how many alternatives are wanted; -1 if no logprobs are */
    int32_t logprobs_mode;  /* a sampling_logprobs_mode */
} sampling_request_result;

SAMPLING_API sampling_status sampling_request_finish(sampling_request *request,
                                                     sampling_request_result *result);

#ifdef __cplusplus
}
#endif

#endif
