/* A user's program, linked with the library. It prints "mat". */
#include <sampling/sampling.h>

#include <stdio.h>

int main(void)
{
    const char *words[] = {"roof", "mat", "floor"};
    const float logits[] = {1.9F, 6.0F, 4.4F};
    sampling_workspace *work = NULL;
    sampling_sampler *sampler = NULL;
    int32_t token = 0;

    /* Min-p takes a logarithm, so this needs SLEEF. It leaves one word. */
    int failed = sampling_workspace_create(3, &work) || sampling_sampler_create(3, &sampler) ||
                 sampling_set(sampler, SAMPLING_MIN_P, 0.5) ||
                 sampling_next(work, sampler, logits, SAMPLING_F32, 3, &token);
    puts(failed ? "failed" : words[token]);
    sampling_sampler_destroy(sampler);
    sampling_workspace_destroy(work);
    return failed;
}
