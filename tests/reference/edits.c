#include "reference/reference.h"

#define LIST(setting) (&recipe->lists[SAMPLING_##setting])

static size_t history_length(const struct recipe *recipe)
{
    return recipe->n_prompt + recipe->n_output;
}

/* Whether history[first, end) ends in the n ids. */
static bool ends_in(const struct recipe *recipe, size_t first, size_t end, const int32_t *ids,
                    size_t n)
{
    return n == 0 ||
           (first + n <= end && memcmp(recipe->history + end - n, ids, n * sizeof *ids) == 0);
}

static size_t window_start(const struct recipe *recipe, double last_n)
{
    size_t n = history_length(recipe);
    return last_n < 0 || last_n > (double)n ? 0 : n - (size_t)last_n;
}

/* Infinite and NaN logits stay as they are, and finite ones stay finite. */
static void update(float *logit, float value)
{
    if (isfinite(*logit))
        *logit = fmaxf(-FLT_MAX, fminf(value, FLT_MAX));
}

static void add(float *logit, float bias)
{
    if (bias == -INFINITY)
        *logit = -INFINITY;
    else
        update(logit, *logit + bias);
}

static void apply_biases(const struct scenario *scenario, float *row)
{
    const struct recipe *recipe = &scenario->recipe;
    const struct list *own = LIST(LOGIT_BIAS), *step = &scenario->step_bias;
    float *sums = NEW(float, recipe->n_vocab);
    for (size_t i = 0; i < own->n_ids; i++)
        add(&sums[own->ids[i]], own->biases[i]);
    for (size_t id = 0; id < recipe->n_vocab; id++)
        add(&row[id], sums[id]);
    for (size_t i = 0; i < step->n_ids; i++)
        add(&row[step->ids[i]], step->biases[i]);
}

static void apply_sequences(const struct recipe *recipe, const struct list *list, float *row)
{
    size_t first = NUMBER(SEQUENCES_MATCH_PROMPT) ? 0 : recipe->n_prompt;
    const int32_t *ids = list->ids;
    for (size_t i = 0; i < list->n_entries; ids += list->lengths[i++]) {
        size_t n_before = list->lengths[i] - 1;
        if (ends_in(recipe, first, history_length(recipe), ids, n_before))
            add(&row[ids[n_before]], list->biases ? list->biases[i] : -INFINITY);
    }
}

static int *count_tokens(const struct recipe *recipe, bool counts_prompt)
{
    int *counts = NEW(int, recipe->n_vocab);
    for (size_t i = window_start(recipe, NUMBER(PENALTY_LAST_N)); i < history_length(recipe); i++)
        counts[recipe->history[i]] += counts_prompt || i >= recipe->n_prompt;
    return counts;
}

static void apply_penalties(const struct recipe *recipe, float *row)
{
    const int *seen = count_tokens(recipe, NUMBER(REPETITION_COUNTS_PROMPT));
    const int *counts = count_tokens(recipe, NUMBER(FREQUENCY_COUNTS_PROMPT));
    float repetition = (float)NUMBER(REPETITION_PENALTY);
    float frequency = (float)NUMBER(FREQUENCY_PENALTY), presence = (float)NUMBER(PRESENCE_PENALTY);
    for (size_t id = 0; id < recipe->n_vocab; id++) {
        if (seen[id])
            update(&row[id], row[id] > 0 ? row[id] / repetition : row[id] * repetition);
        if (counts[id])
            update(&row[id], row[id] - ((float)counts[id] * frequency + presence));
    }
}

/* The tokens after the breaker that begins last in the window, or the whole window. */
static size_t longest_repeat_allowed(const struct recipe *recipe, size_t first)
{
    const struct list *breakers = LIST(DRY_BREAKERS);
    size_t n = history_length(recipe);
    for (size_t head = n; head-- > first;) {
        size_t longest = 0;
        const int32_t *ids = breakers->ids;
        for (size_t i = 0; i < breakers->n_entries; ids += breakers->lengths[i++]) {
            size_t length = breakers->lengths[i];
            if (head + length <= n && ends_in(recipe, head, head + length, ids, length))
                longest = MAX(longest, length);
        }
        if (longest)
            return n - head - longest;
    }
    return n - first;
}

static void apply_dry(const struct recipe *recipe, float *row)
{
    double multiplier = NUMBER(DRY_MULTIPLIER), base = NUMBER(DRY_BASE);
    double allowed = NUMBER(DRY_ALLOWED_LENGTH);
    size_t n = history_length(recipe), first = window_start(recipe, NUMBER(DRY_PENALTY_LAST_N));
    if (multiplier == 0 || (double)(n - first) <= allowed)
        return;

    size_t limit = longest_repeat_allowed(recipe, first);
    size_t *longest = NEW(size_t, recipe->n_vocab);
    bool *follows =
        NEW(bool, recipe->n_vocab); /* some token, and so extends a repeat of 0 or more */
    const int32_t *history = recipe->history;
    for (size_t next = first + 1; next < n; next++) {
        size_t length = 0;
        while (length < MIN(limit, next - first) &&
               history[next - 1 - length] == history[n - 1 - length])
            length++;
        longest[history[next]] = MAX(longest[history[next]], length);
        follows[history[next]] = true;
    }

    const struct list *breakers = LIST(DRY_BREAKERS);
    const int32_t *ids = breakers->ids;
    for (size_t i = 0; i < breakers->n_entries; ids += breakers->lengths[i++])
        if (breakers->lengths[i] == 1)
            follows[*ids] = false;

    double max_exponent = base > 1.000001 ? trunc(88.7228391 / log(base)) : INFINITY;
    for (size_t id = 0; id < recipe->n_vocab; id++)
        if (follows[id] && (double)longest[id] >= allowed) {
            double exponent = fmin((double)longest[id] - allowed, max_exponent);
            update(&row[id], row[id] - (float)(multiplier * pow(base, exponent)));
        }
}

static void ban_all(const struct list *list, float *row)
{
    for (size_t i = 0; i < list->n_ids; i++)
        row[list->ids[i]] = -INFINITY;
}

static void ban_repeated_ngrams(const struct recipe *recipe, float *row)
{
    size_t n = history_length(recipe), size = (size_t)NUMBER(NO_REPEAT_NGRAM_SIZE);
    for (size_t start = 0; size > 0 && start + size <= n; start++)
        if (ends_in(recipe, 0, n, recipe->history + start, size - 1))
            row[recipe->history[start + size - 1]] = -INFINITY;
}

static void apply_bans(const struct scenario *scenario, float *row)
{
    const struct recipe *recipe = &scenario->recipe;
    const struct list *allowed = LIST(ALLOWED_TOKENS);
    bool *is_listed = NEW(bool, recipe->n_vocab);
    for (size_t i = 0; i < allowed->n_ids; i++)
        is_listed[allowed->ids[i]] = true;
    for (size_t id = 0; id < recipe->n_vocab; id++)
        if (!scenario_allows(scenario, id) || (allowed->n_ids > 0 && !is_listed[id]))
            row[id] = -INFINITY;

    bool is_too_short = (double)recipe->n_output < NUMBER(MIN_TOKENS);
    if (is_too_short || (NUMBER(IGNORE_EOS) && NUMBER(IGNORE_EOS_BANS)))
        ban_all(LIST(END_TOKENS), row);
    if (is_too_short)
        ban_all(LIST(STOP_TOKENS), row);
    ban_all(LIST(BANNED_TOKENS), row);
    ban_repeated_ngrams(recipe, row);
    apply_sequences(recipe, LIST(BANNED_SEQUENCES), row);
}

float *reference_edit(const struct scenario *scenario)
{
    const struct recipe *recipe = &scenario->recipe;
    float *row = duplicate(scenario->logits, recipe->n_vocab * sizeof *row);
    apply_biases(scenario, row);
    apply_sequences(recipe, LIST(SEQUENCE_BIAS), row);
    if (!reference_mirostat_is_alone(recipe)) {
        apply_penalties(recipe, row);
        apply_dry(recipe, row);
    }
    apply_bans(scenario, row);
    return row;
}

sampling_status reference_status(const float *edited, size_t n)
{
    sampling_status status = SAMPLING_NO_TOKEN_LEFT;
    for (size_t id = 0; id < n; id++) {
        if (isnan(edited[id]))
            return SAMPLING_NAN_LOGIT;
        if (edited[id] > -INFINITY)
            status = SAMPLING_OK;
    }
    return status;
}

struct thinking reference_thinking(const struct recipe *recipe)
{
    const struct list *start = LIST(THINKING_START), *end = LIST(THINKING_END);
    size_t n = history_length(recipe);
    bool is_open = start->n_ids == 0;
    size_t changed_at = is_open ? recipe->n_prompt : 0;
    for (size_t i = changed_at + 1; i <= n; i++) {
        const struct list *marker = is_open ? end : start;
        size_t first = is_open ? changed_at : 0;
        if (marker->n_ids > 0 && ends_in(recipe, first, i, marker->ids, marker->n_ids)) {
            is_open = !is_open;
            changed_at = i;
        }
    }

    double budget = NUMBER(THINKING_BUDGET);
    if (!is_open || budget < 0 || (double)(n - MAX(changed_at, recipe->n_prompt)) < budget)
        return (struct thinking){is_open, -1};
    size_t n_written = end->n_ids - 1;
    while (!ends_in(recipe, changed_at, n, end->ids, n_written))
        n_written--;
    return (struct thinking){true, end->ids[n_written]};
}
