#include "ranked_output.h"

static sampling_status check_ranked_output(const int32_t *ids, const float *values, size_t capacity,
                                           const size_t *count, struct error *error)
{
    if (!count || (capacity && (!ids || !values)))
        return REFUSE(error, "an output pointer is NULL");
    return SAMPLING_OK;
}

sampling_status write_distribution(struct survivors *survivors, int32_t *ids, float *probs,
                                   size_t capacity, size_t *count, struct error *error)
{
    TRY(check_ranked_output(ids, probs, capacity, count, error));
    *count = survivors_count(survivors, -INFINITY);
    if (*count > capacity)
        return FAIL(error, SAMPLING_SHORT_BUFFER, "%zu tokens survive, but the buffers hold %zu",
                    *count, capacity);
    survivors_rank(survivors, *count, ids, probs);
    survivors_to_probabilities(survivors, probs, *count);
    return SAMPLING_OK;
}

sampling_status write_first(struct survivors *survivors, size_t k, int32_t *ids, float *logits,
                            size_t *count, struct error *error)
{
    TRY(check_ranked_output(ids, logits, k, count, error));
    survivors_admit_finite(survivors);
    *count = survivors_rank(survivors, k, ids, logits);
    return SAMPLING_OK;
}

sampling_status write_none(size_t k, const int32_t *ids, const float *logits, size_t *count,
                           struct error *error)
{
    TRY(check_ranked_output(ids, logits, k, count, error));
    *count = 0;
    return SAMPLING_OK;
}
