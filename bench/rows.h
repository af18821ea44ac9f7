// Sets of rows, recorded and synthetic.
#pragma once

#include <sampling/sampling.h>

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// The targets are stated for this size, Qwen's.
constexpr size_t target_vocab = 151936;

// Rows of one element type, each 64-byte aligned.
class Matrix
{
  public:
    Matrix(size_t row_count, size_t column_count, sampling_dtype type);

    void *row(size_t index) const
    {
        return memory.get() + index * stride;
    }

    float *floats(size_t index) const
    {
        return static_cast<float *>(row(index));
    }

    const size_t n_rows;
    const size_t n_vocab;
    const sampling_dtype dtype;
    const size_t stride; // in bytes

  private:
    std::unique_ptr<char, void (*)(void *)> memory{nullptr, std::free};
};

// Loads or makes its rows on first use, so that a filtered run starts quickly.
class RowSet
{
  public:
    using Maker = std::function<std::unique_ptr<Matrix>()>;

    RowSet(std::string set_name, bool is_typical, Maker maker,
           std::filesystem::path masks_path = {});

    const Matrix &matrix(sampling_dtype dtype = SAMPLING_F32);

    bool recorded() const
    {
        return name.rfind("synthetic-", 0) != 0;
    }

    const std::string name;
    const bool typical;                     // like a model's output, and so fit for every case
    const std::filesystem::path masks_file; // of recorded grammar masks, or empty

  private:
    Maker make;
    std::unique_ptr<Matrix> by_dtype[3];
};

// A set for each NAME.npy in `folder`, then xlm-roberta-cut if it can be had, then the synthetic.
std::vector<RowSet> find_row_sets(const std::filesystem::path &folder, size_t synthetic_vocab);
