/* Lists take shortcuts where their ids count up. None may change what the list means. */
#include "support/examples.h"

enum {
    N_VOCAB = 4200
};

struct record {
    int32_t id;
    float logit, unused;
};

static sampling_status list_candidates(const struct record *records, size_t n, bool packed,
                                       int32_t *ids, float *logits, size_t *n_found)
{
    int32_t *packed_ids = NEW(int32_t, n);
    float *packed_logits = NEW(float, n);
    for (size_t i = 0; i < n; i++) {
        packed_ids[i] = records[i].id;
        packed_logits[i] = records[i].logit;
    }
    size_t stride = packed ? 0 : sizeof *records;
    sampling_step step = {.size = sizeof step,
                          .ids = packed ? packed_ids : &records->id,
                          .id_stride = stride,
                          .logit_stride = stride};
    return sampling_candidates(shared_workspace(), sampler_with(N_VOCAB, NO_SETTINGS),
                               packed ? packed_logits : &records->logit, SAMPLING_F32, n, &step,
                               N_VOCAB, ids, logits, n_found);
}

/* Runs of ids with a few strays, any of which may repeat an id, leave the vocabulary or be padding.
 */
static void runs_with_strays(struct rng *rng)
{
    size_t n = rng_one_in(rng, 2) ? N_VOCAB : 1 + rng_below(rng, N_VOCAB + 300);
    int32_t next =
        n >= N_VOCAB || rng_one_in(rng, 2) ? 0 : (int32_t)rng_below(rng, N_VOCAB - n + 2);
    struct record *records = NEW(struct record, n);
    for (size_t i = 0; i < n; i++) {
        if (i % 64 == 0 && rng_one_in(rng, 150))
            next -= (int32_t)rng_below(rng, 130);
        records[i].id = i < N_VOCAB ? next++ : -1;
    }
    for (size_t strays = rng_below(rng, 3); strays; strays--) {
        int32_t *a = &records[rng_below(rng, n)].id, *b = &records[rng_below(rng, n)].id, id = *a;
        *a = rng_one_in(rng, 3) ? -1 : *b;
        *b = rng_one_in(rng, 6) ? *b : id;
    }

    bool *is_listed = NEW(bool, N_VOCAB), is_valid = true;
    float shift = (float)rng_below(rng, 1000);
    for (size_t i = 0; i < n; i++) {
        int32_t id = records[i].id;
        records[i].logit = id == -1 ? NAN : shift - (float)id;
        if (id < -1 || id >= N_VOCAB || (id >= 0 && is_listed[id]))
            is_valid = false;
        else if (id >= 0)
            is_listed[id] = true;
    }
    int32_t *ids = NEW(int32_t, N_VOCAB);
    float *logits = NEW(float, N_VOCAB);
    size_t n_found, rank = 0;
    sampling_status status = list_candidates(records, n, rng_one_in(rng, 2), ids, logits, &n_found);
    assert_int_equal(status, is_valid ? SAMPLING_OK : SAMPLING_INVALID_ARGUMENT);
    for (int32_t id = 0; is_valid && id < N_VOCAB; id++) {
        if (is_listed[id]) {
            assert_int_equal(ids[rank], id);
            assert_close(logits[rank++], shift - (float)id, 0);
        }
    }
    assert_true(!is_valid || rank == n_found);
}

static void a_list_gives_its_own_tokens_or_is_refused(void **state)
{
    (void)state;
    for_each_seed(400, runs_with_strays);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_list_gives_its_own_tokens_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
