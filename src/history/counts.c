#include "history/counts.h"

#include "bitmap.h"

#include <stdlib.h>
#include <string.h>

/* A short window, in which a token leaves for each that comes, gets a table with few collisions. */
enum {
    FEWEST_SLOTS = 512
};

enum {
    MASK_WORDS_AN_ENTRY = 8
};

static bool is_crowded(size_t n_slots, size_t n_entries)
{
    return 2 * n_entries > n_slots;
}

static size_t slots_needed(size_t n_entries)
{
    size_t n_slots = FEWEST_SLOTS;
    while (is_crowded(n_slots, n_entries))
        n_slots *= 2;
    return n_slots;
}

static size_t home_slot(const struct counts *counts, int32_t id)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = ((uint64_t)id + counts->salt) * golden;
    return (size_t)((mixed ^ mixed >> 32) * golden >> 32) & (counts->n_slots - 1);
}

/* The id's slot, or the empty one where it belongs. */
static inline size_t find_slot(const struct counts *counts, int32_t id)
{
    size_t slot = home_slot(counts, id);
    while (counts->slots[slot] && counts->ids[counts->slots[slot] - 1] != id)
        slot = (slot + 1) & (counts->n_slots - 1);
    return slot;
}

static void point_slot_at(struct counts *counts, size_t index)
{
    counts->slots[find_slot(counts, counts->ids[index])] = (uint32_t)index + 1;
}

/* Under a fixed hash, a prompt could be made of ids that collide, and take quadratic time. So the
 * table's address salts it. No result depends on the slots. */
static void rebuild_slots(struct counts *counts)
{
    counts->salt = (uintptr_t)counts->slots;
    counts->n_slots = slots_needed(counts->n_distinct);
    memset(counts->slots, 0, counts->n_slots * sizeof *counts->slots);
    for (size_t i = 0; i < counts->n_distinct; i++)
        point_slot_at(counts, i);
}

static void copy_unseen(uint32_t *unseen, size_t n_words, const struct counts *counts)
{
    if (counts->unseen) {
        memcpy(unseen, counts->unseen, n_words * sizeof *unseen);
        return;
    }
    memset(unseen, 0xFF, n_words * sizeof *unseen);
    for (size_t i = 0; i < counts->n_distinct; i++)
        bitmap_take(unseen, (size_t)counts->ids[i]);
}

bool counts_copy(struct counts *copy, const struct counts *counts, size_t capacity, size_t n_vocab)
{
    *copy = (struct counts){0};
    if (!capacity)
        return true;
    size_t most_slots = max_size(slots_needed(capacity), counts->n_slots);
    size_t n_mask_words =
        bitmap_words(n_vocab) <= MASK_WORDS_AN_ENTRY * capacity ? bitmap_words(n_vocab) : 0;
    int32_t *words = malloc((3 * capacity + most_slots + n_mask_words) * sizeof *words);
    if (!words)
        return false;
    *copy = *counts;
    copy->capacity = capacity;
    copy->ids = words;
    copy->in_prompt = words + capacity;
    copy->in_output = words + 2 * capacity;
    copy->slots = (uint32_t *)words + 3 * capacity;
    copy->unseen = n_mask_words ? copy->slots + most_slots : NULL;
    if (copy->unseen)
        copy_unseen(copy->unseen, n_mask_words, counts);
    if (!counts->n_distinct) {
        rebuild_slots(copy);
        return true;
    }
    size_t size = counts->n_distinct * sizeof *words;
    memcpy(copy->ids, counts->ids, size);
    memcpy(copy->in_prompt, counts->in_prompt, size);
    memcpy(copy->in_output, counts->in_output, size);
    memcpy(copy->slots, counts->slots, counts->n_slots * sizeof *counts->slots);
    return true;
}

void counts_free(struct counts *counts)
{
    free(counts->ids);
}

void counts_clear(struct counts *counts)
{
    for (size_t i = 0; counts->unseen && i < counts->n_distinct; i++)
        bitmap_add(counts->unseen, (size_t)counts->ids[i]);
    counts->n_distinct = 0;
    if (counts->slots)
        rebuild_slots(counts);
}

void counts_add(struct counts *counts, int32_t id, bool in_prompt)
{
    uint32_t *slot = &counts->slots[find_slot(counts, id)];
    if (*slot) {
        (in_prompt ? counts->in_prompt : counts->in_output)[*slot - 1]++;
        return;
    }
    size_t index = counts->n_distinct++;
    counts->ids[index] = id;
    counts->in_prompt[index] = in_prompt;
    counts->in_output[index] = !in_prompt;
    *slot = (uint32_t)index + 1;
    if (counts->unseen)
        bitmap_take(counts->unseen, (size_t)id);
    if (is_crowded(counts->n_slots, counts->n_distinct))
        rebuild_slots(counts);
}

/* Later members of the cluster move back into the hole, so that no search stops short of them. */
static void vacate_slot(struct counts *counts, size_t hole)
{
    size_t mask = counts->n_slots - 1;
    for (size_t slot = (hole + 1) & mask; counts->slots[slot]; slot = (slot + 1) & mask) {
        size_t home = home_slot(counts, counts->ids[counts->slots[slot] - 1]);
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            counts->slots[hole] = counts->slots[slot];
            hole = slot;
        }
    }
    counts->slots[hole] = 0;
}

void counts_remove(struct counts *counts, int32_t id, bool in_prompt)
{
    size_t slot = find_slot(counts, id), index = counts->slots[slot] - 1;
    (in_prompt ? counts->in_prompt : counts->in_output)[index]--;
    if (counts->in_prompt[index] || counts->in_output[index])
        return;
    vacate_slot(counts, slot);
    if (counts->unseen)
        bitmap_add(counts->unseen, (size_t)id);
    size_t last = --counts->n_distinct;
    if (index == last)
        return;
    counts->ids[index] = counts->ids[last];
    counts->in_prompt[index] = counts->in_prompt[last];
    counts->in_output[index] = counts->in_output[last];
    point_slot_at(counts, index);
}
