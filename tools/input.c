#include "input.h"

#include "program.h"
#include "vocab.h"

#include <string.h>
#include <unistd.h>

static void load_pairs(struct input *input, struct words pairs)
{
    input->logits = (npy_matrix){
        .values = allocate(pairs.count, sizeof(float)), .n_rows = 1, .n_columns = pairs.count};
    input->names = allocate(pairs.count, sizeof *input->names);
    for (size_t i = 0; i < pairs.count; i++) {
        if (!strchr(pairs.items[i], '='))
            fail(BAD_USAGE, "give one .npy file or NAME=LOGIT pairs; '%s' is not a pair",
                 pairs.items[i]);
        input->logits.values[i] = cut_number(pairs.items[i], format("%s", pairs.items[i]));
        input->names[i] = text_of(pairs.items[i]);
    }
}

static void select_rows(struct input *input, const char *row)
{
    size_t n_rows = input->logits.n_rows;
    input->n_rows = row ? 1 : n_rows;
    if (row && row[0] == '-')
        input->first_row = n_rows - (size_t)parse_whole(row + 1, 1, n_rows, "--row from the end");
    else if (row)
        input->first_row = (size_t)parse_whole(row, 0, n_rows - 1, "--row");
}

struct input input_load(const struct options *options)
{
    struct input input = {0};
    const char *vocab = options->values[OPTION_VOCAB];
    if (options->operands.count == 0)
        fail(BAD_USAGE, "give a .npy file or NAME=LOGIT pairs; see sampling --help");

    /* Folders such as step=100 put '=' into paths. */
    const char *first = options->operands.items[0];
    if (options->operands.count == 1 && (!strchr(first, '=') || access(first, F_OK) == 0)) {
        input.path = first;
        if (!npy_load(first, &input.logits))
            fail(FAILED, "%s: %s", first, input.logits.error);
    } else if (vocab) {
        fail(BAD_USAGE, "--vocab goes with one .npy file; pairs have their own names");
    } else {
        load_pairs(&input, options->operands);
    }

    size_t n_columns = input.logits.n_columns;
    input.n_vocab = option_whole(options, OPTION_N_VOCAB, 1, n_columns, n_columns);
    if (input.n_vocab > SAMPLING_LIMIT_VOCAB)
        fail(FAILED, "%s: a row has %zu logits, and the limit is %d", first, input.n_vocab,
             SAMPLING_LIMIT_VOCAB);
    select_rows(&input, options->values[OPTION_ROW]);
    if (vocab)
        input.names = vocab_load(vocab, input.n_vocab);
    return input;
}

void input_free(struct input *input)
{
    if (input->path)
        npy_free(&input->logits);
}

const float *input_row(const struct input *input, size_t row)
{
    return input->logits.values + row * input->logits.n_columns;
}

void input_check(const struct input *input, size_t row, sampling_status status,
                 const sampling_sampler *sampler)
{
    if (status != SAMPLING_OK)
        fail(FAILED, "%s%s", input->path ? format("%s, row %zu: ", input->path, row) : "",
             sampling_sampler_error(sampler));
}

static int32_t find_name(const struct input *input, const char *word, const char *what)
{
    int32_t found = -1;
    size_t size = strlen(word);
    for (size_t id = 0; input->names && id < input->n_vocab; id++) {
        if (input->names[id].size != size || memcmp(input->names[id].bytes, word, size) != 0)
            continue;
        if (found >= 0)
            fail(BAD_USAGE, "%s: tokens %d and %zu are both '%s'; give an id", what, found, id,
                 word);
        found = (int32_t)id;
    }
    return found;
}

int32_t input_find_token(const struct input *input, const char *word, const char *what)
{
    int32_t named = input->path && is_whole(word) ? -1 : find_name(input, word, what);
    if (named >= 0)
        return named;
    if (input->names && !is_whole(word))
        fail(BAD_USAGE, "%s: there is no token '%s'", what, word);
    return (int32_t)parse_whole(word, 0, input->n_vocab - 1, what);
}

struct shown input_show_token(const struct input *input, int32_t token, size_t max_width)
{
    return text_show(input->names[token], input->path ? TEXT_QUOTED : TEXT_PLAIN, max_width);
}
