#include "rows.h"

#include "npy.h"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <stdexcept>

namespace fs = std::filesystem;

namespace
{

size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

uint32_t bits_of(float value)
{
    uint32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

// To nearest, ties to even.
uint32_t drop_bits(uint32_t bits, int count)
{
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

uint16_t to_bfloat16(float value)
{
    return static_cast<uint16_t>(drop_bits(bits_of(value), 16));
}

uint16_t to_float16(float value)
{
    const uint32_t infinity = 0x7c00, bias_change = (127 - 15) << 23;
    float magnitude = std::fabs(value);
    uint32_t bits = magnitude < 0x1p-14f
                        ? static_cast<uint32_t>(std::lrint(magnitude * 0x1p24f))
                        : std::min(drop_bits(bits_of(magnitude) - bias_change, 13), infinity);
    return static_cast<uint16_t>(bits | (std::signbit(value) ? 0x8000 : 0));
}

std::unique_ptr<Matrix> narrow(const Matrix &wide, sampling_dtype dtype)
{
    auto narrowed = std::make_unique<Matrix>(wide.n_rows, wide.n_vocab, dtype);
    for (size_t i = 0; i < wide.n_rows; i++)
        std::transform(wide.floats(i), wide.floats(i) + wide.n_vocab,
                       static_cast<uint16_t *>(narrowed->row(i)),
                       dtype == SAMPLING_F16 ? to_float16 : to_bfloat16);
    return narrowed;
}

// Shuffled, so that a short run sees prose, code and chat alike.
std::unique_ptr<Matrix> load(const fs::path &path, size_t most_columns)
{
    npy_matrix file;
    if (!npy_load(path.c_str(), &file))
        throw std::runtime_error(path.string() + ": " + file.error);
    std::unique_ptr<npy_matrix, void (*)(npy_matrix *)> owner(&file, npy_free);
    std::vector<const float *> rows;
    for (size_t i = 0; i < file.n_rows; i++)
        rows.push_back(file.values + i * file.n_columns);
    std::shuffle(rows.begin(), rows.end(), std::mt19937());

    auto matrix =
        std::make_unique<Matrix>(file.n_rows, std::min(file.n_columns, most_columns), SAMPLING_F32);
    for (size_t i = 0; i < file.n_rows; i++)
        std::copy_n(rows[i], matrix->n_vocab, matrix->floats(i));
    return matrix;
}

using Random = std::mt19937;

float uniform(Random &random, float low, float high)
{
    return std::uniform_real_distribution<float>(low, high)(random);
}

// A bulk in which low ids run high, a head of 1 to 50 tokens and a plateau at the end, rounded to
// bfloat16. The head stands so high that the bulk's mass overtakes it near temperature 1.5.
void fill_realistic(float *row, size_t n, Random &random)
{
    const auto size = static_cast<float>(n);
    const float deviation = uniform(random, 2, 6), crossover = 1.5f;
    std::normal_distribution<float> noise;
    for (size_t id = 0; id < n; id++) {
        float trend = -std::log(static_cast<float>(id) / size + 0.01f) - 1;
        row[id] = deviation * (0.95f * noise(random) + 0.35f * trend);
    }
    std::fill(row + n - n / 560, row + n, -deviation);

    const float top = crossover * std::log(size) + deviation * deviation / (2 * crossover) + 2;
    const float slope = uniform(random, 1.5f, 4);
    const auto head_size = static_cast<int>(std::pow(51.0f, uniform(random, 0, 1)));
    for (int rank = head_size; rank >= 1; rank--) {
        auto id = static_cast<size_t>(size * std::pow(uniform(random, 0, 0.99f), 4.0f));
        row[id] = top - slope * std::log(static_cast<float>(rank));
    }
    for (size_t id = 0; id < n; id++) {
        uint32_t rounded = uint32_t{to_bfloat16(row[id])} << 16;
        std::memcpy(&row[id], &rounded, sizeof rounded);
    }
}

// At this deviation the 0.95 nucleus is 26 percent of the row: 39,000 of 151,936 tokens.
void fill_flat(float *row, size_t n, Random &random)
{
    std::normal_distribution<float> noise(0, 2.3f);
    std::generate_n(row, n, [&] { return noise(random); });
}

void fill_ties(float *row, size_t n, Random &)
{
    std::fill_n(row, n, 1.0f);
}

void fill_ascending(float *row, size_t n, Random &)
{
    for (size_t id = 0; id < n; id++)
        row[id] = 20 * static_cast<float>(id) / static_cast<float>(n) - 10;
}

void fill_sparse(float *row, size_t n, Random &random)
{
    std::fill_n(row, n, -INFINITY);
    for (int i = 0; i < 20; i++)
        row[random() % n] = uniform(random, 0, 8);
}

RowSet::Maker synthesise(void (*fill)(float *, size_t, Random &), size_t n_vocab)
{
    return [=] {
        size_t n_rows = std::clamp<size_t>(10'000'000 / n_vocab, 8, 64);
        auto matrix = std::make_unique<Matrix>(n_rows, n_vocab, SAMPLING_F32);
        Random random;
        for (size_t i = 0; i < n_rows; i++)
            fill(matrix->floats(i), n_vocab, random);
        return matrix;
    };
}

} // namespace

// Huge pages spread a row evenly over the cache's sets, which steadies the timings.
Matrix::Matrix(size_t row_count, size_t column_count, sampling_dtype type)
    : n_rows(row_count), n_vocab(column_count), dtype(type),
      stride(round_up(n_vocab * (dtype == SAMPLING_F32 ? 4 : 2), 64))
{
    const size_t huge_page = 2 << 20, size = round_up(n_rows * stride, huge_page);
    memory.reset(static_cast<char *>(std::aligned_alloc(huge_page, size)));
    if (!memory)
        throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(memory.get(), size, MADV_HUGEPAGE);
#endif
    std::memset(memory.get(), 0, size);
}

RowSet::RowSet(std::string set_name, bool is_typical, Maker maker, fs::path masks_path)
    : name(std::move(set_name)), typical(is_typical), masks_file(std::move(masks_path)),
      make(std::move(maker))
{
}

const Matrix &RowSet::matrix(sampling_dtype dtype)
{
    if (!by_dtype[dtype])
        by_dtype[dtype] = dtype == SAMPLING_F32 ? make() : narrow(matrix(), dtype);
    return *by_dtype[dtype];
}

std::vector<RowSet> find_row_sets(const fs::path &folder, size_t synthetic_vocab)
{
    std::vector<fs::path> files;
    if (!folder.empty())
        files.assign(fs::directory_iterator(folder), fs::directory_iterator());
    std::sort(files.begin(), files.end());

    std::vector<RowSet> sets;
    for (const fs::path &file : files) {
        if (file.extension() != ".npy")
            continue;
        fs::path masks = fs::path(file).replace_extension(".masks");
        if (!fs::exists(masks))
            masks.clear();
        auto add = [&](const std::string &name, size_t most_columns) {
            RowSet::Maker maker = [=] { return load(file, most_columns); };
            sets.emplace_back(name, true, maker, masks);
        };
        add(file.stem(), SIZE_MAX);
        if (file.stem() == "xlm-roberta")
            add("xlm-roberta-cut", target_vocab);
    }
    sets.emplace_back("synthetic-realistic", true, synthesise(fill_realistic, synthetic_vocab));
    sets.emplace_back("synthetic-flat", false, synthesise(fill_flat, synthetic_vocab));
    sets.emplace_back("synthetic-ties", false, synthesise(fill_ties, synthetic_vocab));
    sets.emplace_back("synthetic-ascending", false, synthesise(fill_ascending, synthetic_vocab));
    sets.emplace_back("synthetic-sparse", false, synthesise(fill_sparse, synthetic_vocab));
    return sets;
}
