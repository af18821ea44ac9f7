/* cmocka, with checks that explain a failure and a loop over seeds.
 *
 * TEST_SEED=n runs each property on that seed alone; TEST_EFFORT=n runs n times as many seeds. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include <sampling/sampling.h>

#include "support/memory.h"
#include "support/rng.h"

#define TEST(function) cmocka_unit_test_teardown(function, end_test)
int end_test(void **state);

/* Each stands for two arguments: an array and its length. */
#define ARRAY(type, ...) (const type[]){__VA_ARGS__}, COUNT(((const type[]){__VA_ARGS__}))
#define IDS(...) ARRAY(int32_t, __VA_ARGS__)
#define FLOATS(...) ARRAY(float, __VA_ARGS__)

/* A pointer to packed float32 rows. Further fields may follow the count, by name. */
#define ROWS(values, length, ...)                                                                  \
    (&(sampling_rows){.size = sizeof(sampling_rows),                                               \
                      .logits = (values),                                                          \
                      .n_logits = (length),                                                        \
                      .n_rows = __VA_ARGS__})

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define CHECK(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `describe` is called if a check fails before the end of the test or the seed. */
void on_failure(void (*describe)(const void *subject), const void *subject);

/* False if either is NaN, which cmocka's own comparison lets pass. Equal infinities are close. */
bool is_close(double actual, double expected, double tolerance);

#define assert_close(actual, expected, tolerance)                                                  \
    check_close(actual, expected, tolerance, #actual, __FILE__, __LINE__)
void check_close(double actual, double expected, double tolerance, const char *what,
                 const char *file, int line);

#define assert_status(call, expected) check_status(call, expected, #call, __FILE__, __LINE__)
#define assert_ok(call) assert_status(call, SAMPLING_OK)
#define assert_invalid(call) assert_status(call, SAMPLING_INVALID_ARGUMENT)
void check_status(sampling_status actual, sampling_status expected, const char *what,
                  const char *file, int line);

#define assert_mentions(message, word)                                                             \
    CHECK(strstr(message, word), "\"%s\" does not mention \"%s\"", message, word)

/* Runs a property on n_seeds seeds, releasing memory after each. Returns how many it ran. */
size_t for_each_seed(size_t n_seeds, void (*property)(struct rng *rng));

/* True when TEST_SEED is set, which makes claims about a whole run meaningless. */
bool is_single_seed(void);

#endif
