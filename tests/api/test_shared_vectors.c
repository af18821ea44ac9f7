/* The vectors that every binding repeats. bindings/vectors/README.md has the format. */
#include <sampling/sampling.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define VECTORS TEST_DATA_DIR "/../../bindings/vectors/tokens.txt"
#define OK(call) assert_int_equal(call, SAMPLING_OK)

enum {
    N_DRAWS = 16,
    LONGEST_LINE = 256,
    LONGEST_FILE = 1 << 16,
    LARGEST_VOCAB = 1 << 18
};

struct vector {
    char name[LONGEST_LINE];
    sampling_sampler *sampler;
    sampling_dtype dtype;
    bool masked;
};

struct entries {
    int32_t ids[LONGEST_LINE];
    uint32_t lengths[LONGEST_LINE];
    float biases[LONGEST_LINE];
    size_t n_ids, n_entries;
};

static uint32_t mix(uint32_t a, uint32_t b)
{
    uint32_t x = a * 0x9E3779B1 + b * 0x85EBCA6B + 1;
    x = (x ^ x >> 15) * 0x2C1B3C6D;
    x = (x ^ x >> 12) * 0x297A2D39;
    return x ^ x >> 15;
}

static const void *make_row(uint32_t position, size_t n_vocab, sampling_dtype dtype)
{
    static float wide[LARGEST_VOCAB];
    static uint16_t narrow[LARGEST_VOCAB];
    for (uint32_t id = 0; id < n_vocab; id++) {
        uint32_t x = mix(position % 3, id), bits;
        uint32_t n = (x & 255) * (x >> 8 & 255) * (x >> 16 & 255) >> 9;
        wide[id] = (float)(2 * n + 1) / 4096 - 8;
        memcpy(&bits, &wide[id], sizeof bits);
        uint32_t f16 = (bits >> 16 & 0x8000) | ((bits >> 13 & 0x3FFFF) - (112 << 10));
        narrow[id] = (uint16_t)(dtype == SAMPLING_F16 ? f16 : bits >> 16);
    }
    return dtype == SAMPLING_F32 ? (void *)wide : narrow;
}

static sampling_step make_step(uint32_t position, size_t n_vocab)
{
    static uint32_t mask[LARGEST_VOCAB / 32];
    sampling_step step = {.size = sizeof step, .mask = mask, .n_mask_words = (n_vocab + 31) / 32};
    for (uint32_t i = 0; i < step.n_mask_words; i++)
        mask[i] = mix(position + 100, i);
    return step;
}

static char *next_word(void)
{
    return strtok(NULL, " \n");
}

static sampling_setting setting_named(const char *name)
{
    sampling_setting setting;
    OK(sampling_setting_find(name, &setting));
    return setting;
}

static struct entries read_entries(void)
{
    struct entries list = {0};
    for (char *word; (word = next_word()); list.n_entries++) {
        do {
            list.ids[list.n_ids++] = (int32_t)strtol(word, &word, 10);
            list.lengths[list.n_entries]++;
        } while (*word == ',' && *++word);
        if (*word == ':')
            list.biases[list.n_entries] = strtof(word + 1, NULL);
    }
    return list;
}

static double read_choice(const char *choices)
{
    const char *found = strstr(choices, next_word());
    assert_non_null(found);
    int index = 0;
    for (; choices < found; choices++)
        index += *choices == ' ';
    return index;
}

static sampling_status read_setting(sampling_sampler *sampler)
{
    sampling_setting setting = setting_named(next_word());
    sampling_setting_info info = {.size = sizeof info};
    OK(sampling_setting_describe(setting, &info));
    struct entries list = {0};
    switch (info.kind) {
    case SAMPLING_KIND_CHOICE:
        return sampling_set(sampler, setting, read_choice(info.choices));
    case SAMPLING_KIND_UINT64:
        return (setting == SAMPLING_SEED ? sampling_set_seed : sampling_set_stream)(
            sampler, strtoull(next_word(), NULL, 10));
    case SAMPLING_KIND_STAGES:
        for (char *word; (word = next_word());)
            list.ids[list.n_ids++] = (int32_t)setting_named(word);
        return sampling_set_order(sampler, list.ids, list.n_ids);
    case SAMPLING_KIND_TOKENS:
        list = read_entries();
        return sampling_set_tokens(sampler, setting, list.ids, list.n_ids);
    case SAMPLING_KIND_BIAS:
        list = read_entries();
        return sampling_set_logit_bias(sampler, list.ids, list.biases, list.n_ids);
    case SAMPLING_KIND_SEQUENCES:
    case SAMPLING_KIND_BIASED_SEQUENCES:
        list = read_entries();
        return sampling_set_sequences(sampler, setting, list.ids, list.n_ids, list.lengths,
                                      info.kind == SAMPLING_KIND_SEQUENCES ? NULL : list.biases,
                                      list.n_entries);
    default:
        return sampling_set(sampler, setting, strtod(next_word(), NULL));
    }
}

static void read_case(struct vector *vector)
{
    (void)snprintf(vector->name, sizeof vector->name, "%s", next_word());
    size_t n_vocab = strtoul(next_word(), NULL, 10);
    assert_in_range(n_vocab, 1, LARGEST_VOCAB);
    OK(sampling_sampler_create(n_vocab, &vector->sampler));
    const char *type = next_word();
    vector->dtype = strcmp(type, "f32") == 0   ? SAMPLING_F32
                    : strcmp(type, "f16") == 0 ? SAMPLING_F16
                                               : SAMPLING_BF16;
    vector->masked = false;
}

static void draw_tokens_line(const struct vector *vector, sampling_workspace *work, char *line)
{
    size_t n_vocab = sampling_sampler_n_vocab(vector->sampler);
    int used = snprintf(line, LONGEST_LINE, "tokens");
    for (uint32_t position = 0; position < N_DRAWS; position++) {
        sampling_step step = make_step(position, n_vocab);
        int32_t token;
        OK(sampling_next_with(work, vector->sampler, make_row(position, n_vocab, vector->dtype),
                              vector->dtype, n_vocab, vector->masked ? &step : NULL, NULL, &token));
        used += snprintf(line + used, (size_t)(LONGEST_LINE - used), " %d%s", (int)token,
                         position == N_DRAWS - 1 ? "\n" : "");
    }
}

/* Returns how many cases differ from the file, and leaves in `text` the file as it should be. */
static int run_vectors(sampling_isa isa, char text[LONGEST_FILE])
{
    sampling_workspace *work;
    OK(sampling_workspace_create(LARGEST_VOCAB, &work));
    OK(sampling_workspace_set_isa(work, isa));
    FILE *file = fopen(VECTORS, "r");
    assert_non_null(file);
    struct vector vector = {0};
    int n_cases = 0, n_different = 0, used = 0;
    for (char line[LONGEST_LINE], words[LONGEST_LINE]; fgets(line, sizeof line, file);) {
        const char *keyword = strtok(memcpy(words, line, sizeof line), " \n");
        if (!keyword || keyword[0] == '#') {
            /* Copied as it is. */
        } else if (strcmp(keyword, "case") == 0) {
            read_case(&vector);
        } else if (strcmp(keyword, "set") == 0) {
            OK(read_setting(vector.sampler));
        } else if (strcmp(keyword, "prompt") == 0) {
            struct entries prompt = read_entries();
            OK(sampling_prompt(vector.sampler, prompt.ids, prompt.n_ids));
        } else if (strcmp(keyword, "mask") == 0) {
            vector.masked = true;
        } else {
            assert_string_equal(keyword, "tokens");
            memcpy(words, line, sizeof line);
            draw_tokens_line(&vector, work, line);
            if (strcmp(line, words) != 0) {
                print_message("%s on %s gives %s", vector.name, sampling_isa_name(isa), line);
                n_different++;
            }
            sampling_sampler_destroy(vector.sampler);
            vector.sampler = NULL;
            n_cases++;
        }
        used += snprintf(text + used, (size_t)(LONGEST_FILE - used), "%s", line);
        assert_true(used < LONGEST_FILE);
    }
    assert_int_equal(fclose(file), 0);
    sampling_workspace_destroy(work);
    assert_true(n_cases > 0);
    return n_different;
}

static void every_kernel_set_gives_the_shared_tokens(void **state)
{
    (void)state;
    static char text[LONGEST_FILE];
    if (getenv("SAMPLING_REWRITE_VECTORS") && run_vectors(SAMPLING_ISA_SCALAR, text)) {
        FILE *file = fopen(VECTORS, "w");
        assert_non_null(file);
        assert_true(fputs(text, file) >= 0);
        assert_int_equal(fclose(file), 0);
    }
    for (sampling_isa isa = 0; sampling_isa_name(isa); isa++)
        if (sampling_isa_available(isa))
            assert_int_equal(run_vectors(isa, text), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_set_gives_the_shared_tokens)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
