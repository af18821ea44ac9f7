#include "support/recipe.h"

#include <inttypes.h>
#include <stdio.h>

#define APPENDED(array, n, more, n_more)                                                           \
    joined(array, (n) * sizeof *(array), more, (n_more) * sizeof *(array))

static void *joined(const void *first, size_t first_size, const void *second, size_t second_size)
{
    char *both = allocate(first_size + second_size);
    if (first_size)
        memcpy(both, first, first_size);
    if (second_size)
        memcpy(both + first_size, second, second_size);
    return both;
}

void recipe_set(struct recipe *recipe, sampling_setting setting, double value)
{
    recipe->given[setting] = true;
    recipe->numbers[setting] = value;
}

void recipe_set_all(struct recipe *recipe, const struct number *numbers, size_t n)
{
    for (size_t i = 0; i < n; i++)
        recipe_set(recipe, numbers[i].setting, numbers[i].value);
}

void recipe_set_tokens(struct recipe *recipe, sampling_setting setting, const int32_t *ids,
                       size_t n)
{
    recipe->given[setting] = true;
    recipe->lists[setting] =
        (struct list){.ids = duplicate(ids, n * sizeof *ids), .n_ids = n, .n_entries = n};
}

void list_add_bias(struct list *list, int32_t id, float bias)
{
    list->ids = APPENDED(list->ids, list->n_ids, &id, 1);
    list->biases = APPENDED(list->biases, list->n_ids, &bias, 1);
    list->n_entries = ++list->n_ids;
}

void recipe_add_bias(struct recipe *recipe, int32_t id, float bias)
{
    recipe->given[SAMPLING_LOGIT_BIAS] = true;
    list_add_bias(&recipe->lists[SAMPLING_LOGIT_BIAS], id, bias);
}

void recipe_add_sequence(struct recipe *recipe, sampling_setting setting, const int32_t *ids,
                         size_t n, float bias)
{
    struct list *list = &recipe->lists[setting];
    uint32_t length = (uint32_t)n;
    recipe->given[setting] = true;
    list->ids = APPENDED(list->ids, list->n_ids, ids, n);
    list->lengths = APPENDED(list->lengths, list->n_entries, &length, 1);
    if (setting == SAMPLING_SEQUENCE_BIAS)
        list->biases = APPENDED(list->biases, list->n_entries, &bias, 1);
    list->n_ids += n;
    list->n_entries++;
}

void recipe_add_prompt(struct recipe *recipe, const int32_t *tokens, size_t n)
{
    assert_int_equal(recipe->n_output, 0);
    recipe->history = APPENDED(recipe->history, recipe->n_prompt, tokens, n);
    recipe->n_prompt += n;
}

void recipe_add_output(struct recipe *recipe, const int32_t *tokens, size_t n)
{
    recipe->history = APPENDED(recipe->history, recipe->n_prompt + recipe->n_output, tokens, n);
    recipe->n_output += n;
}

sampling_setting_info describe_setting(sampling_setting setting)
{
    sampling_setting_info info = {.size = sizeof info};
    assert_ok(sampling_setting_describe(setting, &info));
    return info;
}

sampling_status recipe_apply_one(const struct recipe *recipe, sampling_setting setting,
                                 sampling_sampler *sampler)
{
    const struct list *list = &recipe->lists[setting];
    switch (describe_setting(setting).kind) {
    case SAMPLING_KIND_UINT64:
        return setting == SAMPLING_SEED ? sampling_set_seed(sampler, recipe->seed)
                                        : sampling_set_stream(sampler, recipe->stream);
    case SAMPLING_KIND_STAGES:
        return sampling_set_order(sampler, list->ids, list->n_ids);
    case SAMPLING_KIND_TOKENS:
        return sampling_set_tokens(sampler, setting, list->ids, list->n_ids);
    case SAMPLING_KIND_BIAS:
        return sampling_set_logit_bias(sampler, list->ids, list->biases, list->n_ids);
    case SAMPLING_KIND_SEQUENCES:
    case SAMPLING_KIND_BIASED_SEQUENCES:
        return sampling_set_sequences(sampler, setting, list->ids, list->n_ids, list->lengths,
                                      list->biases, list->n_entries);
    default:
        return sampling_set(sampler, setting, recipe->numbers[setting]);
    }
}

void recipe_apply(const struct recipe *recipe, sampling_sampler *sampler)
{
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++)
        if (recipe->given[setting] || setting == SAMPLING_SEED || setting == SAMPLING_STREAM)
            CHECK(recipe_apply_one(recipe, setting, sampler) == SAMPLING_OK, "%s",
                  sampling_sampler_error(sampler));
}

sampling_sampler *recipe_sampler(const struct recipe *recipe)
{
    sampling_sampler *sampler;
    assert_ok(sampling_sampler_create(recipe->n_vocab, &sampler));
    recipe_apply(recipe, owned_sampler(sampler));
    assert_ok(sampling_prompt(sampler, recipe->history, recipe->n_prompt));
    for (size_t i = 0; i < recipe->n_output; i++)
        assert_ok(sampling_accept(sampler, recipe->history[recipe->n_prompt + i]));
    return sampler;
}

sampling_sampler *sampler_with(size_t n_vocab, const struct number *numbers, size_t n)
{
    struct recipe recipe = {.n_vocab = n_vocab};
    recipe_set_all(&recipe, numbers, n);
    return recipe_sampler(&recipe);
}

void print_list(const char *name, const struct list *list)
{
    enum {
        MAX_SHOWN = 24
    };
    if (list->n_entries == 0)
        return;
    fprintf(stderr, "  %s (%zu):", name, list->n_entries);
    const int32_t *id = list->ids;
    for (size_t i = 0; i < MIN(list->n_entries, MAX_SHOWN); i++) {
        for (uint32_t j = 0; j < (list->lengths ? list->lengths[i] : 1); j++)
            fprintf(stderr, "%c%" PRId32, j ? ',' : ' ', *id++);
        if (list->biases)
            fprintf(stderr, "=%.9g", list->biases[i]);
    }
    fputc('\n', stderr);
}

void print_recipe(const struct recipe *recipe)
{
    for (sampling_setting setting = 0; setting < N_SETTINGS; setting++) {
        const char *name = describe_setting(setting).name;
        if (recipe->lists[setting].ids)
            print_list(name, &recipe->lists[setting]);
        else if (recipe->given[setting])
            fprintf(stderr, "  %s: %.17g\n", name, recipe->numbers[setting]);
    }
    print_list("prompt", &(struct list){.ids = recipe->history, .n_entries = recipe->n_prompt});
    if (recipe->n_output)
        print_list("output", &(struct list){.ids = recipe->history + recipe->n_prompt,
                                            .n_entries = recipe->n_output});
}
