/* Draws one token from a row of seven logits. */
#include <sampling/sampling.h>

#include <stdio.h>

int main(void)
{
    const char *words[] = {"zebra", "roof", "bed", "sofa", "couch", "floor", "mat"};
    const float logits[] = {-2.0F, 1.9F, 2.8F, 3.6F, 4.0F, 4.4F, 6.0F};
    const size_t n_vocab = sizeof logits / sizeof *logits;

    sampling_workspace *work;  /* one per thread */
    sampling_sampler *sampler; /* one per sequence */
    if (sampling_workspace_create(n_vocab, &work) || sampling_sampler_create(n_vocab, &sampler))
        return 1;
    sampling_set(sampler, SAMPLING_TEMPERATURE, 0.8);
    sampling_set(sampler, SAMPLING_TOP_P, 0.85);
    sampling_set_seed(sampler, 42);

    int32_t token;
    sampling_status status = sampling_next(work, sampler, logits, SAMPLING_F32, n_vocab, &token);
    if (status == SAMPLING_OK)
        printf("The cat sat on the %s.\n", words[token]);
    else
        fprintf(stderr, "%s\n", sampling_sampler_error(sampler));

    sampling_sampler_destroy(sampler);
    sampling_workspace_destroy(work);
    return status != SAMPLING_OK;
}
