#include "settings/list.h"

#include "bitmap.h"
#include "id_set.h"
#include "kernels/element.h"

#include <stdlib.h>
#include <string.h>

sampling_status check_ids(const int32_t *ids, size_t n_ids, size_t n_vocab, const char *name,
                          struct error *error)
{
    if (!ids && n_ids)
        return REFUSE(error, "%s: the ids are NULL", name);
    uint32_t highest = 0;
    for (size_t i = 0; i < n_ids; i++)
        highest = (uint32_t)ids[i] > highest ? (uint32_t)ids[i] : highest;
    if (highest >= n_vocab)
        return REFUSE(error, "%s: the token id %d is not from 0 to %zu", name, (int)highest,
                      n_vocab - 1);
    return SAMPLING_OK;
}

static sampling_status check_lengths(const struct list_input *input, const char *name,
                                     struct error *error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < input->n_entries; i++) {
        if (input->lengths[i] < 1 || input->lengths[i] > SAMPLING_LIMIT_SEQUENCE)
            return REFUSE(error, "%s: a sequence must have from 1 to %d tokens, not %u", name,
                          SAMPLING_LIMIT_SEQUENCE, (unsigned)input->lengths[i]);
        total += input->lengths[i];
    }
    if (total != input->n_ids)
        return REFUSE(error, "%s: the lengths add up to %llu, but there are %zu ids", name,
                      (unsigned long long)total, input->n_ids);
    return SAMPLING_OK;
}

sampling_status list_check(const struct list_input *input, size_t n_vocab, const char *name,
                           struct error *error)
{
    if (input->n_ids > SAMPLING_LIMIT_LIST || input->n_entries > SAMPLING_LIMIT_LIST)
        return REFUSE(error, "%s: a list may have at most %d ids", name, SAMPLING_LIMIT_LIST);
    if (input->lengths)
        TRY(check_lengths(input, name, error));
    else if (input->n_entries != input->n_ids)
        return REFUSE(error, "%s: the lengths of the sequences are missing", name);
    size_t nan_index = input->biases ? find_nan(input->biases, input->n_entries) : SIZE_MAX;
    if (nan_index < input->n_entries)
        return REFUSE(error, "%s: the bias at index %zu is NaN", name, nan_index);
    return check_ids(input->ids, input->n_ids, n_vocab, name, error);
}

/* Places the arrays after the struct, and returns the size of the whole. */
static size_t lay_out_list(struct list *list, bool has_lengths, bool has_biases)
{
    uint32_t *next = (uint32_t *)(list + 1);
    list->ids = (int32_t *)next;
    next += list->n_ids;
    list->lengths = has_lengths ? next : NULL;
    list->starts = has_lengths ? next + list->n_entries : NULL;
    next += has_lengths ? 2 * list->n_entries : 0;
    list->biases = has_biases ? (float *)next : NULL;
    next += has_biases ? list->n_entries : 0;
    list->mask = list->n_mask_words ? next : NULL;
    return (size_t)((char *)(next + list->n_mask_words) - (char *)list);
}

/* Where an entry of the input stands. The index keeps the sort stable. */
struct list_entry {
    int32_t first_id;
    uint32_t length, index, start;
};

static int compare_entries(const void *left, const void *right)
{
    const struct list_entry *a = left, *b = right;
    if (a->first_id != b->first_id)
        return a->first_id < b->first_id ? -1 : 1;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static struct list_entry *arrange_entries(const struct list_input *input, enum list_form form)
{
    struct list_entry *entries = malloc(input->n_entries * sizeof *entries);
    if (!entries)
        return NULL;
    bool in_order = true;
    for (uint32_t i = 0, start = 0; i < input->n_entries; start += entries[i++].length) {
        uint32_t length = input->lengths ? input->lengths[i] : 1;
        entries[i] = (struct list_entry){input->ids[start], length, i, start};
        in_order &= i == 0 || compare_entries(&entries[i - 1], &entries[i]) < 0;
    }
    if (form != LIST_AS_GIVEN && !in_order)
        qsort(entries, input->n_entries, sizeof *entries, compare_entries);
    return entries;
}

static void fill_list(struct list *list, const struct list_input *input,
                      const struct list_entry *entries, enum list_form form)
{
    bool merges = form != LIST_AS_GIVEN && !input->lengths;
    size_t n_ids = 0, n = 0;
    if (list->mask)
        memset(list->mask, form == LIST_BANNING_MASK ? 0xFF : 0, list->n_mask_words * 4);
    for (const struct list_entry *entry = entries; entry < entries + input->n_entries; entry++) {
        bool is_new_id = entry == entries || entry[-1].first_id != entry->first_id;
        if (list->mask && is_new_id)
            list->mask[entry->first_id / 32] ^= 1U << entry->first_id % 32;
        if (merges && !is_new_id) {
            if (list->biases)
                list->biases[n - 1] = add_bias(list->biases[n - 1], input->biases[entry->index]);
            continue;
        }
        list->longest = max_size(list->longest, entry->length);
        if (list->lengths) {
            list->lengths[n] = entry->length;
            list->starts[n] = (uint32_t)n_ids;
        }
        if (list->biases)
            list->biases[n] = input->biases[entry->index];
        for (size_t i = 0; i < entry->length; i++)
            list->ids[n_ids++] = input->ids[entry->start + i];
        n++;
    }
    list->n_ids = n_ids;
    list->n_entries = n;
}

struct list *list_create(const struct list_input *input, enum list_form form, size_t n_vocab)
{
    size_t n_mask_words = form == LIST_AS_GIVEN || form == LIST_SET ? 0 : bitmap_words(n_vocab);
    size_t words_an_entry = (input->lengths ? 2U : 0U) + (input->biases ? 1U : 0U);
    size_t n_words = input->n_ids + words_an_entry * input->n_entries + n_mask_words;
    struct list_entry *entries = arrange_entries(input, form);
    struct list *list = entries ? malloc(sizeof *list + n_words * sizeof(uint32_t)) : NULL;
    if (list) {
        *list = (struct list){
            .n_ids = input->n_ids, .n_entries = input->n_entries, .n_mask_words = n_mask_words};
        list->size = lay_out_list(list, input->lengths, input->biases);
        fill_list(list, input, entries, form);
    }
    free(entries);
    return list;
}

static void *moved_with(const struct list *list, struct list *copy, const void *array)
{
    return array ? (char *)copy + ((const char *)array - (const char *)list) : NULL;
}

struct list *list_copy(const struct list *list)
{
    struct list *copy = malloc(list->size);
    if (!copy)
        return NULL;
    memcpy(copy, list, list->size);
    copy->ids = moved_with(list, copy, list->ids);
    copy->lengths = moved_with(list, copy, list->lengths);
    copy->starts = moved_with(list, copy, list->starts);
    copy->biases = moved_with(list, copy, list->biases);
    copy->mask = moved_with(list, copy, list->mask);
    return copy;
}

static bool same_words(const void *words, const void *others, size_t n)
{
    return !words || memcmp(words, others, n * sizeof(uint32_t)) == 0;
}

bool list_equals(const struct list *list, const struct list *other)
{
    return list->n_ids == other->n_ids && list->n_entries == other->n_entries &&
           same_words(list->ids, other->ids, list->n_ids) &&
           same_words(list->lengths, other->lengths, list->n_entries) &&
           same_words(list->biases, other->biases, list->n_entries);
}

bool list_has(const struct list *list, int32_t id)
{
    return id_set_has((struct id_set){list->ids, list->n_ids}, id);
}
