#include "stop/model.h"

#include "stop/matcher.h"

enum {
    MAX_STOPS = 6,
    MAX_STOP_SIZE = 6,
    MAX_PIECE = 5
};

struct rules {
    char stops[MAX_STOPS][MAX_STOP_SIZE];
    size_t sizes[MAX_STOPS], n_stops;
    const char *alphabet;
    int64_t min_tokens, include;
};

struct model {
    unsigned char text[N_MATCHER_CALLS * MAX_PIECE];
    size_t size, shown;
    size_t floor; /* no stop begins before it */
    size_t ends[N_MATCHER_CALLS], n_tokens;
    int64_t paused, matched, match_token, match_byte;
};

static bool ends_with(const struct model *model, const char *bytes, size_t size)
{
    return size <= model->size - model->floor &&
           memcmp(model->text + model->size - size, bytes, size) == 0;
}

/* Whether the text from `start` could be a character that goes on past `cut`. It decodes the lowest
 * and the highest completion, and asks if a code point of that size lies between them. */
static bool character_spans(const struct model *model, size_t start, size_t cut)
{
    static const uint32_t first[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = 0;
    while (model->text[start] << size & 0x80)
        size++;
    if (size < 2 || size > 4 || start + size <= cut)
        return false;
    uint32_t low = model->text[start] & 0x7Fu >> size, high = low;
    for (size_t i = start + 1; i < start + size; i++) {
        if (i < model->size && model->text[i] >> 6 != 2)
            return false;
        low = low << 6 | (i < model->size ? model->text[i] & 63 : 0);
        high = high << 6 | (i < model->size ? model->text[i] & 63 : 63);
    }
    return high >= first[size] && low <= 0x10FFFF && !(low >= 0xD800 && high <= 0xDFFF);
}

static size_t safe_end(const struct model *model, const struct rules *rules)
{
    if (model->matched >= 0)
        return (size_t)model->match_byte + (rules->include ? rules->sizes[model->matched] : 0);
    size_t cut = model->size;
    for (size_t i = 0; i < rules->n_stops && !rules->include; i++)
        for (size_t size = 1; size < rules->sizes[i]; size++)
            if (ends_with(model, rules->stops[i], size) && model->size - size < cut)
                cut = model->size - size;
    for (size_t start = 0; start < cut; start++)
        if (character_spans(model, start, cut))
            return start;
    return cut;
}

static void look_for_match(struct model *model, const struct rules *rules)
{
    for (size_t i = 0; i < rules->n_stops; i++) {
        if (ends_with(model, rules->stops[i], rules->sizes[i]) &&
            (model->matched < 0 || rules->sizes[i] > rules->sizes[model->matched])) {
            model->matched = (int64_t)i;
            model->match_token = (int64_t)model->n_tokens;
            model->match_byte = (int64_t)(model->size - rules->sizes[i]);
        }
    }
}

static void model_feed(struct model *model, const struct rules *rules, const char *piece,
                       size_t size)
{
    bool reads = model->matched < 0 && size;
    for (size_t i = 0; i < size; i++) {
        model->text[model->size++] = (unsigned char)piece[i];
        if (model->paused)
            model->floor = model->size;
        if (model->matched < 0 && (int64_t)model->n_tokens >= rules->min_tokens)
            look_for_match(model, rules);
    }
    model->ends[model->n_tokens++] = model->size;
    if (reads && safe_end(model, rules) > model->shown)
        model->shown = safe_end(model, rules);
}

static void assert_same_state(sampling_stop *stop, const struct model *model,
                              const struct rules *rules)
{
    int64_t n_released = 0;
    for (size_t i = 0; i < model->n_tokens; i++)
        n_released += model->ends[i] <= model->shown &&
                      (model->matched < 0 || (int64_t)i <= model->match_token);
    ASSERT_MATCH(stop, model->matched, model->match_token, model->match_byte);
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_RELEASED_TOKENS), n_released);
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_FED_TOKENS), model->n_tokens);
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_PAUSED), model->paused);
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_INCLUDE), rules->include);
    assert_int_equal(stop_field(stop, SAMPLING_STOP_FIELD_MIN_TOKENS), rules->min_tokens);
}

static void fill_randomly(struct rng *rng, const struct rules *rules, char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = rules->alphabet[rng_below(rng, strlen(rules->alphabet))];
}

static sampling_stop *random_matcher(struct rng *rng, struct rules *rules)
{
    const char *alphabets[] = {"ab", "aaab", "abcde", "a\xE2\x82\xAC",
                               "\xC1\xC2\xE0\xED\xF0\xF4\xF5\x80\x8F\x90\x9F\xA0\xBF"};
    *rules = (struct rules){.alphabet = RNG_PICK(rng, alphabets)};
    rules->n_stops = rng_below(rng, MAX_STOPS + 1);
    size_t shortest = 1 + rng_below(rng, 4);
    const char *strings[MAX_STOPS];
    for (size_t i = 0; i < rules->n_stops; i++) {
        rules->sizes[i] = shortest + rng_below(rng, MAX_STOP_SIZE + 1 - shortest);
        fill_randomly(rng, rules, rules->stops[i], rules->sizes[i]);
        strings[i] = rules->stops[i];
    }
    sampling_stop *stop = MATCHER(NULL);
    assert_ok(sampling_stop_set_strings(stop, strings, rules->sizes, rules->n_stops));
    return stop;
}

static void feed_or_flush(struct rng *rng, sampling_stop *stop, struct model *model,
                          const struct rules *rules)
{
    size_t shown_before = model->shown, size;
    const char *text;
    if (rng_one_in(rng, 15)) {
        assert_ok(sampling_stop_flush(stop, &text, &size));
        if (model->matched < 0)
            model->shown = model->floor = model->size;
    } else {
        char piece[MAX_PIECE];
        size_t piece_size = rng_below(rng, MAX_PIECE + 1);
        fill_randomly(rng, rules, piece, piece_size);
        assert_ok(sampling_stop_feed(stop, piece, piece_size, &text, &size));
        model_feed(model, rules, piece, piece_size);
    }
    assert_int_equal(size, model->shown - shown_before);
    assert_memory_equal(text, model->text + shown_before, size);
}

static void change_a_setting(struct rng *rng, sampling_stop *stop, struct model *model,
                             struct rules *rules)
{
    if (rng_one_in(rng, 3)) {
        rules->min_tokens = (int64_t)rng_below(rng, 20);
        assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_MIN_TOKENS, rules->min_tokens));
    } else if (rng_one_in(rng, 2)) {
        rules->include = rng_one_in(rng, 3);
        assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_INCLUDE, rules->include));
    } else {
        model->paused = rng_one_in(rng, 3);
        assert_ok(sampling_stop_set(stop, SAMPLING_STOP_FIELD_PAUSED, model->paused));
    }
}

static sampling_stop *replace_by_a_copy(struct rng *rng, sampling_stop *stop)
{
    sampling_stop *copy;
    size_t size, copy_size;
    unsigned char *bytes = save_matcher(stop, &size);
    assert_ok(rng_one_in(rng, 2) ? sampling_stop_clone(stop, &copy)
                                 : sampling_stop_load(bytes, size, &copy));
    sampling_stop_destroy(stop);
    unsigned char *copy_bytes = save_matcher(copy, &copy_size);
    assert_int_equal(copy_size, size);
    assert_memory_equal(copy_bytes, bytes, size);
    free(bytes);
    free(copy_bytes);
    return copy;
}

size_t run_matcher_calls(struct rng *rng)
{
    static struct model before[N_MATCHER_CALLS + 1];
    struct model model = {.matched = -1, .match_token = -1, .match_byte = -1};
    size_t n_calls_with_a_match = 0;
    struct rules rules;
    sampling_stop *stop = random_matcher(rng, &rules);
    for (int call = 0; call < N_MATCHER_CALLS; call++) {
        before[model.n_tokens] = model;
        size_t choice = rng_below(rng, 100);
        if (choice < 65) {
            feed_or_flush(rng, stop, &model, &rules);
        } else if (choice < 77) {
            change_a_setting(rng, stop, &model, &rules);
        } else if (choice < 87) {
            stop = replace_by_a_copy(rng, stop);
        } else if (choice < 99) {
            size_t n_tokens = rng_below(rng, model.n_tokens + 1);
            assert_ok(sampling_stop_rollback(stop, n_tokens));
            model = before[model.n_tokens - n_tokens];
        } else {
            assert_ok(sampling_stop_reset(stop));
            model = before[0];
        }
        assert_same_state(stop, &model, &rules);
        n_calls_with_a_match += model.matched >= 0;
    }
    sampling_stop_destroy(stop);
    return n_calls_with_a_match;
}
