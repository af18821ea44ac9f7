#include "commands.h"
#include "program.h"
#include "sampler.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_TIMED_DRAWS = 1000,
    MAX_TIMING_US = 500000
};

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The few draws that are printed would mostly show the cost of cold caches, so this times many
 * more. They take fresh randomness and accept nothing. */
static const char *measure(const struct job *job)
{
    const struct input *input = &job->input;
    double times[MAX_TIMED_DRAWS];
    size_t n_draws = 0;
    for (double total = 0; n_draws < MAX_TIMED_DRAWS && total < MAX_TIMING_US; n_draws++) {
        size_t row = input->first_row + n_draws * input->n_rows / MAX_TIMED_DRAWS;
        sampling_step step = {.size = sizeof step, .retry = n_draws};
        int32_t token;
        double start = now_us();
        sampling_status status = sampling_draw(job->work, job->sampler, input_row(input, row),
                                               SAMPLING_F32, input->n_vocab, &step, NULL, &token);
        total += times[n_draws] = now_us() - start;
        input_check(input, row, status, job->sampler);
    }
    qsort(times, n_draws, sizeof *times, compare_times);
    return format("%.2f microseconds per token (median of %zu draws from %zu logits, %s)",
                  times[n_draws / 2], n_draws, input->n_vocab,
                  sampling_isa_name(sampling_workspace_isa(job->work)));
}

static void print_tokens(const struct job *job, uint64_t per_row)
{
    const struct input *input = &job->input;
    const char **labels = allocate(input->n_vocab, sizeof *labels);
    for (uint64_t i = 0; i < per_row * input->n_rows && !ferror(stdout); i++) {
        if (sampling_finish_reason(job->sampler, NULL) != SAMPLING_FINISH_NONE)
            return;
        size_t row = input->first_row + (size_t)(i / per_row);
        int32_t token;
        sampling_status status = sampling_next(job->work, job->sampler, input_row(input, row),
                                               SAMPLING_F32, input->n_vocab, &token);
        input_check(input, row, status, job->sampler);
        if (!labels[token])
            labels[token] =
                input->names ? format("\t%s", input_show_token(input, token, SIZE_MAX).bytes) : "";
        printf("%d%s\n", token, labels[token]);
    }
}

void draw(const struct job *job)
{
    const char *temperature = job->options.settings[SAMPLING_TEMPERATURE];
    uint64_t per_row = option_whole(&job->options, OPTION_COUNT, 1, SAMPLING_LIMIT_HISTORY, 1);
    if (temperature)
        sampler_set_from_text(job->sampler, SAMPLING_TEMPERATURE, temperature, &job->input);

    const char *timing = job->options.values[OPTION_TIME] ? measure(job) : NULL;
    print_tokens(job, per_row);
    flush_output();
    sampling_finish finish = sampling_finish_reason(job->sampler, NULL);
    if (finish != SAMPLING_FINISH_NONE)
        fprintf(stderr, "finished: %s\n", sampling_finish_name(finish));
    if (timing && fprintf(stderr, "%s\n", timing) < 0)
        fail(FAILED, "cannot write the time");
}
