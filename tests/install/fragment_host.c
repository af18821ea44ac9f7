/* Runs one of the docs' fragments of C, named by FRAGMENT, among the variables that it assumes. */
#include <sampling/sampling.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    n_vocab = 3,
    n_rows = 2,
    n_drafted = 1,
    piece_size = 6
};

const float logits[n_rows * n_vocab] = {0, 9, 0, 0, 0, 9};
const int32_t drafted[n_drafted] = {1};
const char piece[] = "ok\nQ: ";
const sampling_step steps[n_rows];
sampling_workspace *work;
sampling_sampler *sampler, *base, *moved, *samplers[n_rows];
sampling_stop *base_stop;
sampling_status statuses[n_rows];
int32_t tokens[n_rows];
size_t n_tokens;

static int run_fragment(void)
{
#ifdef FRAGMENT
#include FRAGMENT
#endif

#ifdef WITH_LLAMA
    return 0;
#else
    /* A call that fails leaves a message on one of these, which may be the fragment's own. */
    const char *messages[] = {sampling_workspace_error(work), sampling_sampler_error(sampler),
                              sampling_sampler_error(base)};
    printf("ran %s%s%s\n", messages[0], messages[1], messages[2]);
    return *messages[0] || *messages[1] || *messages[2];
#endif
}

int main(void)
{
    if (sampling_workspace_create(n_vocab, &work) || sampling_sampler_create(n_vocab, &sampler) ||
        sampling_sampler_create(n_vocab, &base))
        return 1;
    samplers[0] = sampler;
    samplers[1] = base;
    return run_fragment();
}
