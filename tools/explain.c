#include "commands.h"
#include "program.h"
#include "sampler.h"
#include "table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_LIMIT = 20,
    MAX_TEMPERATURES = 16,
    MAX_NAME_WIDTH = 32,
    FIRST_TOKEN_LINE = 2 /* below the temperatures and the headings */
};

static const char full_bar[] = "##############################";

/* What the settings do to the row at one temperature. The arrays are indexed by token. */
struct outcome {
    double asked_temperature;
    double temperature;
    float *edited;
    int32_t *cut_by;
    float *probs;
    size_t n_survivors;
    double entropy; /* in nats */
};

struct token {
    int32_t id;
    float logit;
    float edited;
};

/* The tokens by rank, of which the first n_listed have a line. The totals follow them. */
struct listing {
    struct token *tokens;
    size_t n_tokens;
    size_t n_listed;
    size_t totals_line;
};

static struct outcome find_outcome(const struct job *job, const char *temperature)
{
    const struct input *input = &job->input;
    const size_t n = input->n_vocab, row = input->first_row;
    sampler_set_from_text(job->sampler, SAMPLING_TEMPERATURE, temperature, input);
    struct outcome outcome = {.asked_temperature = parse_real(temperature, "--temperature"),
                              .edited = allocate(n, sizeof(float)),
                              .cut_by = allocate(n, sizeof(int32_t)),
                              .probs = allocate(n, sizeof(float))};
    sampling_status status =
        sampling_explain(job->work, job->sampler, input_row(input, row), SAMPLING_F32, n, NULL,
                         outcome.edited, outcome.cut_by, n, &outcome.temperature);
    input_check(input, row, status, job->sampler);

    int32_t *ids = allocate(n, sizeof *ids);
    float *probs = allocate(n, sizeof *probs);
    status = sampling_distribution(job->work, job->sampler, input_row(input, row), SAMPLING_F32, n,
                                   NULL, ids, probs, n, &outcome.n_survivors);
    input_check(input, row, status, job->sampler);
    for (size_t i = 0; i < outcome.n_survivors; i++) {
        outcome.probs[ids[i]] = probs[i];
        if (probs[i] > 0 && probs[i] < 1)
            outcome.entropy -= probs[i] * log((double)probs[i]);
    }
    return outcome;
}

/* A banned token's logit may be NaN, which goes last. */
static int descending(float a, float b)
{
    return isnan(a) || isnan(b) ? !isnan(b) - !isnan(a) : (a < b) - (a > b);
}

static int compare_ranks(const void *first, const void *second)
{
    const struct token *a = first, *b = second;
    int order = descending(a->edited, b->edited);
    return order ? order : a->id - b->id;
}

static struct listing list_tokens(const struct job *job, const float *edited)
{
    const struct input *input = &job->input;
    size_t n = input->n_vocab;
    size_t limit = option_whole(&job->options, OPTION_LIMIT, 0, SAMPLING_LIMIT_VOCAB,
                                input->path ? DEFAULT_LIMIT : 0);

    struct token *tokens = allocate(n, sizeof *tokens);
    for (size_t id = 0; id < n; id++)
        tokens[id] =
            (struct token){(int32_t)id, input_row(input, input->first_row)[id], edited[id]};
    qsort(tokens, n, sizeof *tokens, compare_ranks);
    size_t n_listed = limit > 0 && limit < n ? limit : n;
    return (struct listing){tokens, n, n_listed, FIRST_TOKEN_LINE + n_listed + (n_listed < n) + 1};
}

static const char *show_logit(double logit)
{
    return format(fabs(logit) < 1e6 ? "%.2f" : "%.2e", logit);
}

static const char *show_probability(double probability)
{
    return probability < 0.00005 ? "<0.01%" : format("%.2f%%", 100 * probability);
}

static struct column *add_column(struct table *table, enum alignment alignment, const char *heading)
{
    struct column *column = table_add_column(table, alignment);
    column_set(column, FIRST_TOKEN_LINE - 1, heading);
    return column;
}

static void add_token_columns(struct table *table, const struct listing *listing,
                              const struct input *input)
{
    bool any_edit = false;
    for (size_t i = 0; i < listing->n_listed; i++)
        any_edit |= descending(listing->tokens[i].logit, listing->tokens[i].edited) != 0;
    struct column *names = add_column(table, LEFT, "token");
    struct column *ids = input->path && input->names ? add_column(table, RIGHT, "id") : NULL;
    struct column *logits = add_column(table, RIGHT, "logit");
    struct column *edited = any_edit ? add_column(table, RIGHT, "edited") : NULL;

    size_t line = FIRST_TOKEN_LINE;
    for (size_t i = 0; i < listing->n_listed; i++, line++) {
        const struct token *token = &listing->tokens[i];
        if (input->names)
            column_set_shown(names, line, input_show_token(input, token->id, MAX_NAME_WIDTH));
        if (input->path)
            column_set(ids ? ids : names, line, format("%d", token->id));
        column_set(logits, line, show_logit(token->logit));
        if (edited)
            column_set(edited, line, show_logit(token->edited));
    }
    if (listing->n_listed < listing->n_tokens)
        column_set(names, line, format("%zu more", listing->n_tokens - listing->n_listed));
    column_set(names, listing->totals_line, "survivors");
    column_set(names, listing->totals_line + 1, "entropy");
}

static void add_outcome_columns(struct table *table, const struct listing *listing,
                                const struct outcome *outcome, size_t bar_width)
{
    struct column *scaled = add_column(table, RIGHT, "logit / T");
    struct column *probs = add_column(table, RIGHT, "probability");
    struct column *fates = add_column(table, LEFT, "");
    column_set(scaled, 0, format("T = %.4g", outcome->temperature));
    if (outcome->temperature != outcome->asked_temperature)
        column_set(probs, 0, format("(set: %.4g)", outcome->asked_temperature));

    size_t line = FIRST_TOKEN_LINE;
    for (size_t i = 0; i < listing->n_listed; i++, line++) {
        int32_t id = listing->tokens[i].id, cut_by = outcome->cut_by[id];
        double temperature = outcome->temperature;
        column_set(scaled, line,
                   temperature > 0 ? show_logit(outcome->edited[id] / temperature) : "-");
        if (cut_by == SAMPLING_SURVIVED) {
            column_set(probs, line, show_probability(outcome->probs[id]));
            size_t length = (size_t)lround(outcome->probs[id] * (double)bar_width);
            column_set(fates, line, full_bar + strlen(full_bar) - length);
        } else {
            column_set(probs, line, "-");
            column_set(fates, line,
                       cut_by == SAMPLING_EXCLUDED
                           ? "excluded"
                           : format("cut by %s", describe((size_t)cut_by).name));
        }
    }

    double rest = 0;
    size_t n_survivors = 0;
    for (size_t i = listing->n_listed; i < listing->n_tokens; i++) {
        rest += outcome->probs[listing->tokens[i].id];
        n_survivors += outcome->cut_by[listing->tokens[i].id] == SAMPLING_SURVIVED;
    }
    if (listing->n_listed < listing->n_tokens)
        column_set(probs, line, n_survivors > 0 ? show_probability(rest) : "-");
    column_set(probs, listing->totals_line, format("%zu", outcome->n_survivors));
    column_set(probs, listing->totals_line + 1, format("%.3f nats", outcome->entropy));
    column_set(probs, listing->totals_line + 2, format("%.3f bits", outcome->entropy / log(2)));
}

void explain(const struct job *job)
{
    const struct input *input = &job->input;
    const char *given = job->options.settings[SAMPLING_TEMPERATURE];
    struct words temperatures = split_list(given ? given : "1");
    if (temperatures.count == 0 || temperatures.count > MAX_TEMPERATURES)
        fail(BAD_USAGE, "--temperature takes from 1 to %d values", MAX_TEMPERATURES);
    struct outcome outcomes[MAX_TEMPERATURES];
    for (size_t i = 0; i < temperatures.count; i++)
        outcomes[i] = find_outcome(job, temperatures.items[i]);

    /* Edits come before the temperature, so every outcome ranks the tokens alike. */
    struct listing listing = list_tokens(job, outcomes[0].edited);
    struct table table = table_create(listing.totals_line + 3, 4 + 3 * temperatures.count);
    add_token_columns(&table, &listing, input);
    for (size_t i = 0; i < temperatures.count; i++)
        add_outcome_columns(&table, &listing, &outcomes[i],
                            temperatures.count == 1 ? strlen(full_bar) : strlen(full_bar) / 3);

    if (input->logits.n_rows > 1)
        printf("row %zu of rows 0 to %zu\n", input->first_row, input->logits.n_rows - 1);
    table_print(&table);
}
