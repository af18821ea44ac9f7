/* Threads share rows and one template sampler, and nothing else. Run under ThreadSanitizer too. */
#include <pthread.h>

#include "support/fingerprint.h"
#include "support/generate.h"

#define N_THREADS 4
#define N_STEPS 10
#define N_VOCAB 5000

struct job {
    const sampling_sampler *template;
    const float *rows;
    uint64_t stream;
    bool has_failed;
    uint64_t hash;
};

/* cmocka's assertions are for the main thread, so this only records what happened. */
static void *run(void *argument)
{
    struct job *job = argument;
    sampling_workspace *work = NULL;
    sampling_sampler *fork = NULL, *loaded = NULL;
    unsigned char bytes[8192];
    size_t size;
    double value;
    bool ok = !sampling_workspace_create(N_VOCAB, &work) &&
              !sampling_sampler_fork(job->template, job->stream, &fork) &&
              !sampling_sampler_save(job->template, bytes, sizeof bytes, &size) &&
              !sampling_sampler_load(bytes, size, &loaded) &&
              sampling_set(fork, SAMPLING_TOP_P, 2) != SAMPLING_OK &&
              !sampling_get(job->template, SAMPLING_TOP_P, &value) &&
              sampling_get(job->template, SAMPLING_ORDER, &value) == SAMPLING_WRONG_KIND;
    for (size_t step = 0; ok && step < N_STEPS; step++) {
        int32_t tokens[2];
        sampling_status statuses[2];
        ok = !sampling_next_batch(work, (sampling_sampler *[]){fork, loaded},
                                  ROWS(job->rows + step * N_VOCAB, N_VOCAB, 2), tokens, statuses);
        job->hash = hash_number(job->hash, (uint64_t)tokens[0] * N_VOCAB + (uint64_t)tokens[1]);
    }
    job->has_failed = !ok;
    sampling_sampler_destroy(loaded);
    sampling_sampler_destroy(fork);
    sampling_workspace_destroy(work);
    return NULL;
}

static void threads_equal_one_thread(struct rng *rng)
{
    struct recipe recipe = {.n_vocab = N_VOCAB, .seed = rng_bits(rng)};
    recipe_set_all(&recipe,
                   SETTINGS({SAMPLING_REPETITION_PENALTY, 1.2}, {SAMPLING_DRY_MULTIPLIER, 1},
                            {SAMPLING_NO_REPEAT_NGRAM_SIZE, 3}));
    recipe_add_prompt(&recipe, IDS(1, 2, 3, 1, 2));
    recipe_add_bias(&recipe, 7, 2);
    add_stages(rng, &recipe);
    const sampling_sampler *template = recipe_sampler(&recipe);
    const float *rows = make_row(rng, SHAPE_NORMAL, SAMPLING_F32, (N_STEPS + 1) * N_VOCAB);

    struct job jobs[N_THREADS];
    pthread_t threads[N_THREADS];
    for (size_t i = 0; i < N_THREADS; i++) {
        jobs[i] = (struct job){.template = template, .rows = rows, .stream = i};
        assert_int_equal(pthread_create(&threads[i], NULL, run, &jobs[i]), 0);
    }
    for (size_t i = 0; i < N_THREADS; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (size_t i = 0; i < N_THREADS; i++) {
        struct job alone = {.template = template, .rows = rows, .stream = i};
        run(&alone);
        assert_false(jobs[i].has_failed);
        assert_true(jobs[i].hash == alone.hash);
    }
}

static void threads_draw_what_one_thread_does(void **state)
{
    (void)state;
    for_each_seed(8, threads_equal_one_thread);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(threads_draw_what_one_thread_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
