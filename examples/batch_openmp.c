/* Splits a batch over OpenMP threads, a workspace each, and checks that one thread draws the same
 * tokens. OMP_NUM_THREADS chooses the number of threads. */
#include <sampling/sampling.h>

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    N_VOCAB = 50000,
    N_ROWS = 64,
    N_STEPS = 16,
    ROWS_PER_TASK = 4 /* few, because rows with different settings take different times */
};

static void check(sampling_status status)
{
    if (status != SAMPLING_OK) {
        fprintf(stderr, "%s\n", sampling_status_text(status));
        exit(1);
    }
}

/* Stands for one sequence's request. Each row has settings of its own. */
static sampling_sampler *create_sampler(size_t row)
{
    sampling_sampler *sampler;
    check(sampling_sampler_create(N_VOCAB, &sampler));
    check(sampling_set_seed(sampler, row));
    check(sampling_set(sampler, SAMPLING_TEMPERATURE, 0.4 * (double)(row % 4)));
    check(sampling_set(sampler, SAMPLING_TOP_K, row % 3 ? 40 : 0));
    check(sampling_set(sampler, SAMPLING_TOP_P, row % 5 ? 0.95 : 1));
    check(sampling_set(sampler, SAMPLING_REPETITION_PENALTY, 1.1));
    return sampler;
}

/* Stands for the model: a few likely tokens above a long tail. */
static void fill_logits(float (*logits)[N_VOCAB])
{
    for (size_t row = 0; row < N_ROWS; row++)
        for (size_t id = 0; id < N_VOCAB; id++)
            logits[row][id] = 1000 / (float)(50 + (id * 7919 + row * 104729) % N_VOCAB);
}

/* Returns the seconds that sampling took. */
static double generate(int n_threads, float (*logits)[N_VOCAB], int32_t tokens[N_STEPS][N_ROWS])
{
    sampling_sampler *samplers[N_ROWS];
    sampling_status statuses[N_STEPS][N_ROWS];
    for (size_t row = 0; row < N_ROWS; row++)
        samplers[row] = create_sampler(row);

    double start = omp_get_wtime();
#pragma omp parallel num_threads(n_threads)
    {
        sampling_workspace *work;
        check(sampling_workspace_create(N_VOCAB, &work));
        for (size_t step = 0; step < N_STEPS; step++) {
#pragma omp for schedule(dynamic)
            for (size_t row = 0; row < N_ROWS; row += ROWS_PER_TASK) {
                sampling_rows rows = {.size = sizeof rows,
                                      .logits = logits[row],
                                      .dtype = SAMPLING_F32,
                                      .n_logits = N_VOCAB,
                                      .n_rows = ROWS_PER_TASK};
                sampling_next_batch(work, samplers + row, &rows, tokens[step] + row,
                                    statuses[step] + row);
            }
        }
        sampling_workspace_destroy(work);
    }
    double seconds = omp_get_wtime() - start;

    /* A row that fails affects no other, so a server would end that sequence alone. */
    for (size_t row = 0; row < N_ROWS; row++) {
        for (size_t step = 0; step < N_STEPS; step++)
            check(statuses[step][row]);
        sampling_sampler_destroy(samplers[row]);
    }
    return seconds;
}

int main(void)
{
    static float logits[N_ROWS][N_VOCAB];
    static int32_t alone[N_STEPS][N_ROWS], split[N_STEPS][N_ROWS];
    fill_logits(logits);

    int n_threads = omp_get_max_threads();
    printf("1 thread: %.0f us a batch\n", generate(1, logits, alone) / N_STEPS * 1e6);
    printf("%d threads: %.0f us a batch\n", n_threads,
           generate(n_threads, logits, split) / N_STEPS * 1e6);

    int same = memcmp(alone, split, sizeof alone) == 0;
    puts(same ? "The tokens are the same." : "The tokens differ.");
    return !same;
}
