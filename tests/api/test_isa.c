/* Forcing a kernel set. No machine has all four. */
#include "support/testing.h"

#include <stdlib.h>

static void check_created_under(const char *name, bool is_available, sampling_isa expected)
{
    assert_int_equal(setenv("SAMPLING_ISA", name, 1), 0);
    sampling_workspace *work;
    assert_status(sampling_workspace_create(8, &work),
                  is_available ? SAMPLING_OK : SAMPLING_UNSUPPORTED_ISA);
    assert_true(is_available ? sampling_workspace_isa(work) == expected : !work);
    sampling_workspace_destroy(work);
}

static void by_a_call(void **state)
{
    (void)state;
    sampling_workspace *work = new_workspace(8);
    for (sampling_isa isa = 0; isa <= SAMPLING_ISA_NEON + 1; isa++) {
        sampling_isa before = sampling_workspace_isa(work);
        bool is_available = sampling_isa_available(isa);
        assert_status(sampling_workspace_set_isa(work, isa),
                      is_available ? SAMPLING_OK : SAMPLING_UNSUPPORTED_ISA);
        assert_int_equal(sampling_workspace_isa(work), is_available ? isa : before);
        if (!is_available && sampling_isa_name(isa))
            assert_mentions(sampling_workspace_error(work), sampling_isa_name(isa));
    }
}

static void by_the_environment(void **state)
{
    (void)state;
    sampling_isa fastest = SAMPLING_ISA_SCALAR;
    for (sampling_isa isa = 0; sampling_isa_name(isa); isa++) {
        check_created_under(sampling_isa_name(isa), sampling_isa_available(isa), isa);
        fastest = sampling_isa_available(isa) ? isa : fastest;
    }
    check_created_under("sse9", false, fastest);
    check_created_under("", true, fastest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(by_a_call),
        TEST(by_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
