#include "support/rows.h"

#include "npy.h"
#include "support/testing.h"

uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint16_t to_half(float value)
{
    uint32_t sign = float_bits(value) >> 16 & 0x8000;
    float size = fabsf(value);
    if (!isfinite(value))
        return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    if (size < 0x1p-14f)
        return (uint16_t)(sign | (uint32_t)(size * 0x1p24f));
    return (uint16_t)(sign | ((float_bits(MIN(size, 65504.0f)) >> 13) - (112 << 10)));
}

static float from_half(uint16_t half)
{
    uint32_t magnitude = half & 0x7fff;
    float size = magnitude > 0x7c00    ? NAN
                 : magnitude == 0x7c00 ? INFINITY
                 : magnitude < 0x400   ? (float)magnitude * 0x1p-24f
                                       : float_from_bits((magnitude + (112 << 10)) << 13);
    return half & 0x8000 ? -size : size;
}

void store_logit(void *destination, sampling_dtype dtype, float value)
{
    if (dtype == SAMPLING_F32) {
        memcpy(destination, &value, sizeof value);
        return;
    }
    uint16_t bits = dtype == SAMPLING_F16 ? to_half(value) : (uint16_t)(float_bits(value) >> 16);
    memcpy(destination, &bits, sizeof bits);
}

void round_row(float *row, size_t n, sampling_dtype dtype)
{
    for (size_t i = 0; i < n && dtype != SAMPLING_F32; i++)
        row[i] = dtype == SAMPLING_F16 ? from_half(to_half(row[i]))
                                       : float_from_bits(float_bits(row[i]) & 0xffff0000);
}

size_t dtype_size(sampling_dtype dtype)
{
    return dtype == SAMPLING_F32 ? 4 : 2;
}

sampling_dtype random_dtype(struct rng *rng)
{
    static const sampling_dtype dtypes[] = {SAMPLING_F32, SAMPLING_F32, SAMPLING_F16,
                                            SAMPLING_BF16};
    return RNG_PICK(rng, dtypes);
}

const void *guarded_row(struct rng *rng, const float *row, size_t n, sampling_dtype dtype)
{
    size_t size = dtype_size(dtype);
    char *bytes = allocate(n * size);
    for (size_t i = 0; i < n; i++)
        store_logit(bytes + i * size, dtype, row[i]);
    return guarded_copy(rng, bytes, n * size, 1);
}

size_t short_size(struct rng *rng)
{
    static const size_t units[] = {16, 16, 64, 64, 256, 1024};
    if (!rng_one_in(rng, 3))
        return 1 + rng_below(rng, 70);
    size_t unit = RNG_PICK(rng, units);
    size_t multiple = unit * (1 + rng_below(rng, unit < 256 ? 8 : 3));
    return multiple - 2 + rng_below(rng, 5);
}

size_t long_size(struct rng *rng)
{
    size_t multiple = 1024 * (9 + rng_below(rng, 12));
    return multiple - 1 + rng_below(rng, rng_one_in(rng, 2) ? 3 : 1024);
}

float *constant_row(size_t n, float value)
{
    float *row = NEW(float, n);
    for (size_t i = 0; i < n; i++)
        row[i] = value;
    return row;
}

const float *real_row(size_t index, size_t *n)
{
    static const char *const paths[] = {TEST_DATA_DIR "/smollm2.npy", TEST_DATA_DIR "/gpt2.npy",
                                        TEST_DATA_DIR "/xlm-roberta.npy"};
    static npy_matrix files[COUNT(paths)];
    npy_matrix *file = files;
    for (;; index -= file++->n_rows) {
        assert_true(file < files + COUNT(files));
        CHECK(file->values || npy_load(paths[file - files], file), "%s", file->error);
        if (index < file->n_rows)
            break;
    }
    *n = file->n_columns;
    return file->values + index * *n;
}

static void fill_normal(struct rng *rng, float *row, size_t n, double mean, double deviation)
{
    for (size_t i = 0; i < n; i++)
        row[i] = (float)(mean + deviation * rng_normal(rng));
}

static void fill_real(struct rng *rng, float *row, size_t n)
{
    size_t n_real;
    const float *real = real_row(rng_below(rng, N_REAL_ROWS), &n_real);
    size_t start = rng_one_in(rng, 2) ? 0 : rng_below(rng, n_real);
    for (size_t i = 0; i < n; i++)
        row[i] = real[(start + i) % n_real];
}

static void scatter(struct rng *rng, float *row, size_t n, size_t count, double low, double high)
{
    while (count--) {
        size_t id = rng_below(rng, n);
        row[id] = (float)(low == high ? low : rng_uniform(rng, low, high));
    }
}

/* A few of the tokens, or a large share of them. */
static size_t few_or_many(struct rng *rng, size_t n)
{
    return 1 + rng_below(rng, rng_one_in(rng, 3) ? n : 6);
}

static void fill(struct rng *rng, enum shape shape, sampling_dtype dtype, float *row, size_t n)
{
    static const float huge[] = {3e38f, -3e38f, FLT_MAX, -FLT_MAX, 2.9e38f, 1e30f, -1e9f, 0};
    static const float zeros[] = {0.0f, -0.0f, -0.0f, -1};
    static const float least[] = {
        [SAMPLING_F32] = 0x1p-149f, [SAMPLING_F16] = 0x1p-24f, [SAMPLING_BF16] = 0x1p-133f};
    double scale = rng_uniform(rng, 1, 4);
    switch (shape) {
    case SHAPE_REAL:
        fill_real(rng, row, n);
        break;
    case SHAPE_NORMAL:
        fill_normal(rng, row, n, 0, scale);
        break;
    case SHAPE_PEAKED:
        fill_normal(rng, row, n, -2, scale);
        scatter(rng, row, n, 1 + rng_below(rng, 30), 14, 22);
        break;
    case SHAPE_FLAT:
        fill_normal(rng, row, n, 1, scale / 8);
        break;
    case SHAPE_TIES:
        for (size_t i = 0, n_levels = 1 + rng_below(rng, 5); i < n; i++)
            row[i] = (float)(scale / 2 * (double)rng_below(rng, n_levels) - 1);
        break;
    case SHAPE_ASCENDING:
    case SHAPE_DESCENDING:
        for (size_t i = 0; i < n; i++)
            row[shape == SHAPE_ASCENDING ? i : n - 1 - i] = (float)(scale * scale * i / n - 3);
        break;
    case SHAPE_NEAR_MINUS_100:
        fill_normal(rng, row, n, -100, scale);
        break;
    case SHAPE_MOSTLY_MINUS_INFINITY:
        for (size_t i = 0; i < n; i++)
            row[i] = -INFINITY;
        scatter(rng, row, n, few_or_many(rng, n), -4, 4);
        break;
    case SHAPE_PLUS_INFINITY:
        fill_normal(rng, row, n, 0, scale);
        scatter(rng, row, n, few_or_many(rng, n), INFINITY, INFINITY);
        break;
    case SHAPE_HUGE:
        fill_normal(rng, row, n, 0, rng_one_in(rng, 2) ? 9e37 : 1);
        for (size_t count = few_or_many(rng, n); count > 0; count--) {
            size_t id = rng_below(rng, n);
            row[id] = RNG_PICK(rng, huge);
        }
        break;
    case SHAPE_DENORMAL:
        for (size_t i = 0; i < n; i++)
            row[i] = least[dtype] * ((float)rng_below(rng, 200) - 100);
        break;
    default:
        for (size_t i = 0; i < n; i++)
            row[i] = RNG_PICK(rng, zeros);
    }
}

float *make_row(struct rng *rng, enum shape shape, sampling_dtype dtype, size_t n)
{
    float *row = NEW(float, n);
    fill(rng, shape, dtype, row, n);
    round_row(row, n, dtype);
    return row;
}
