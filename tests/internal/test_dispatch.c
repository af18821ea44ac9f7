/* Which kernel sets a CPU gets, from its registers alone. The bits are those of Intel's manual. */
#include "support/testing.h"

#include "x86/cpu.h"

#define BIT(n) (UINT32_C(1) << (n))

enum {
    FMA = 12,
    POPCNT = 23,
    OSXSAVE = 27,
    AVX = 28,
    F16C = 29
};
enum {
    AVX2 = 5,
    AVX512F = 16,
    AVX512DQ = 17,
    AVX512BW = 30,
    AVX512VL = 31
};
enum {
    XMM = 1,
    YMM = 2,
    OPMASK = 5,
    ZMM_HIGH_HALVES = 6,
    ZMM_16_TO_31 = 7
};

static const struct x86_cpu least_for_avx2 = {
    BIT(FMA) | BIT(POPCNT) | BIT(OSXSAVE) | BIT(AVX) | BIT(F16C), BIT(AVX2), BIT(XMM) | BIT(YMM)};
static const struct x86_cpu more_for_avx512 = {
    0, BIT(AVX512F) | BIT(AVX512DQ) | BIT(AVX512BW) | BIT(AVX512VL),
    BIT(OPMASK) | BIT(ZMM_HIGH_HALVES) | BIT(ZMM_16_TO_31)};

static sampling_isa best_for(struct x86_cpu cpu)
{
    assert_false(x86_cpu_runs(&cpu, SAMPLING_ISA_NEON));
    bool has_avx2 = x86_cpu_runs(&cpu, SAMPLING_ISA_AVX2);
    bool has_avx512 = x86_cpu_runs(&cpu, SAMPLING_ISA_AVX512);
    assert_true(has_avx2 || !has_avx512);
    return has_avx512 ? SAMPLING_ISA_AVX512 : has_avx2 ? SAMPLING_ISA_AVX2 : SAMPLING_ISA_SCALAR;
}

static void kinds_of_machine(void **state)
{
    (void)state;
    uint32_t leaf1 = least_for_avx2.leaf1_ecx, leaf7 = BIT(AVX2) | more_for_avx512.leaf7_ebx;
    const struct {
        const char *kind;
        struct x86_cpu cpu;
        sampling_isa expected;
    } machines[] = {
        {"SSE2 only", {0, 0, 0}, SAMPLING_ISA_SCALAR},
        {"AVX without AVX2", {leaf1, 0, 0x07}, SAMPLING_ISA_SCALAR},
        {"AVX2 that the system has not enabled", {leaf1, BIT(AVX2), 0x03}, SAMPLING_ISA_SCALAR},
        {"AVX2", least_for_avx2, SAMPLING_ISA_AVX2},
        {"AVX-512 that the system has not enabled", {leaf1, leaf7, 0x07}, SAMPLING_ISA_AVX2},
        {"AVX-512F alone", {leaf1, BIT(AVX2) | BIT(AVX512F), 0xe7}, SAMPLING_ISA_AVX2},
        {"AVX-512", {leaf1, leaf7, 0xe6}, SAMPLING_ISA_AVX512},
    };
    for (size_t i = 0; i < COUNT(machines); i++)
        CHECK(best_for(machines[i].cpu) == machines[i].expected, "%s gets %s", machines[i].kind,
              sampling_isa_name(best_for(machines[i].cpu)));
}

static sampling_isa left_without(uint32_t bit, uint64_t for_avx2, uint64_t for_avx512)
{
    return bit & for_avx2     ? SAMPLING_ISA_SCALAR
           : bit & for_avx512 ? SAMPLING_ISA_AVX2
                              : SAMPLING_ISA_AVX512;
}

static void each_bit_takes_away_what_needs_it(void **state)
{
    (void)state;
    const uint32_t all = UINT32_MAX;
    for (uint32_t bit = 1; bit; bit <<= 1) {
        assert_int_equal(best_for((struct x86_cpu){~bit, all, all}),
                         left_without(bit, least_for_avx2.leaf1_ecx, more_for_avx512.leaf1_ecx));
        assert_int_equal(best_for((struct x86_cpu){all, ~bit, all}),
                         left_without(bit, least_for_avx2.leaf7_ebx, more_for_avx512.leaf7_ebx));
        assert_int_equal(best_for((struct x86_cpu){all, all, ~bit}),
                         left_without(bit, least_for_avx2.xcr0, more_for_avx512.xcr0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(kinds_of_machine),
        TEST(each_bit_takes_away_what_needs_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
