#include "api/model.h"
#include "support/testing.h"

static void random_calls_equal_a_replay(void **state)
{
    (void)state;
    for_each_seed(300, a_random_life);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(random_calls_equal_a_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
