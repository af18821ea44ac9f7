#include "history/counts.h"

#include <stdlib.h>
#include <string.h>

/* Under a fixed hash, a prompt could be made of ids that collide, and take quadratic time. So the
 * table's address salts it. No result depends on the slots. */
static size_t home_slot(const struct counts *counts, int32_t id)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = ((uint64_t)id + (uintptr_t)counts->slots) * golden;
    return (size_t)((mixed ^ mixed >> 32) * golden >> (64 - counts->slot_bits));
}

static size_t slot_mask(const struct counts *counts)
{
    return ((size_t)1 << counts->slot_bits) - 1;
}

/* The id's slot, or the empty one where it belongs. */
static size_t find_slot(const struct counts *counts, int32_t id)
{
    size_t slot = home_slot(counts, id);
    while (counts->slots[slot] && counts->ids[counts->slots[slot] - 1] != id)
        slot = (slot + 1) & slot_mask(counts);
    return slot;
}

static void copy_entry(struct counts *to, size_t index, const struct counts *from, size_t source)
{
    size_t slot = find_slot(to, from->ids[source]);
    to->ids[index] = from->ids[source];
    to->in_prompt[index] = from->in_prompt[source];
    to->in_output[index] = from->in_output[source];
    to->slots[slot] = (uint32_t)index + 1;
}

bool counts_resize(struct counts *resized, const struct counts *counts, size_t capacity)
{
    *resized = (struct counts){0};
    if (!capacity)
        return true;
    unsigned slot_bits = 1;
    while ((size_t)1 << slot_bits < capacity + capacity / 2 + 1)
        slot_bits++;
    int32_t *words = malloc((3 * capacity + ((size_t)1 << slot_bits)) * sizeof *words);
    if (!words)
        return false;
    *resized = (struct counts){.ids = words,
                               .in_prompt = words + capacity,
                               .in_output = words + 2 * capacity,
                               .capacity = capacity,
                               .slots = (uint32_t *)words + 3 * capacity,
                               .slot_bits = slot_bits};
    counts_clear(resized);
    for (size_t i = 0; i < counts->n_distinct; i++)
        copy_entry(resized, i, counts, i);
    resized->n_distinct = counts->n_distinct;
    return true;
}

void counts_free(struct counts *counts)
{
    free(counts->ids);
}

void counts_clear(struct counts *counts)
{
    if (counts->slots)
        memset(counts->slots, 0, (slot_mask(counts) + 1) * sizeof *counts->slots);
    counts->n_distinct = 0;
}

/* Later members of the cluster move back into the hole, so that no search stops short of them. */
static void vacate_slot(struct counts *counts, size_t hole)
{
    size_t mask = slot_mask(counts);
    for (size_t slot = (hole + 1) & mask; counts->slots[slot]; slot = (slot + 1) & mask) {
        size_t home = home_slot(counts, counts->ids[counts->slots[slot] - 1]);
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            counts->slots[hole] = counts->slots[slot];
            hole = slot;
        }
    }
    counts->slots[hole] = 0;
}

void counts_change(struct counts *counts, int32_t id, bool in_prompt, int32_t change)
{
    size_t slot = find_slot(counts, id);
    if (!counts->slots[slot]) {
        size_t added = counts->n_distinct++;
        counts->ids[added] = id;
        counts->in_prompt[added] = counts->in_output[added] = 0;
        counts->slots[slot] = (uint32_t)added + 1;
    }
    size_t index = counts->slots[slot] - 1;
    (in_prompt ? counts->in_prompt : counts->in_output)[index] += change;
    if (counts->in_prompt[index] || counts->in_output[index])
        return;
    vacate_slot(counts, slot);
    if (index != --counts->n_distinct)
        copy_entry(counts, index, counts, counts->n_distinct);
}
