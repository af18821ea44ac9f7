#include "inputs.h"

#include "ours.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <stdexcept>
#include <tuple>

namespace
{

size_t mask_words(size_t n_vocab)
{
    return (n_vocab + 31) / 32;
}

// Drawn from the rows without replacement, so that penalties fall on tokens that run high.
History draw_distinct(size_t count, const Matrix &rows)
{
    Workspace work = make_workspace(rows.n_vocab);
    Sampler sampler = make_sampler({}, rows.n_vocab, 0);
    Mask unseen(mask_words(rows.n_vocab), UINT32_MAX);
    sampling_step step = step_for(unseen);
    History tokens(std::min(count, rows.n_vocab));
    for (size_t i = 0; i < tokens.size(); i++) {
        check(sampling_next_with(work.get(), sampler.get(), rows.row(i % rows.n_rows), rows.dtype,
                                 rows.n_vocab, &step, nullptr, &tokens[i]),
              sampler);
        unseen[static_cast<size_t>(tokens[i]) / 32] &= ~(1u << tokens[i] % 32);
    }
    return tokens;
}

// Like text: new tokens arrive steadily, old ones recur by Zipf's law, and phrases repeat. It ends
// inside a repeat, so that DRY and the n-gram ban have something to find.
History make_history(const HistorySpec &spec, const Matrix &rows)
{
    const size_t phrase = 8, body = spec.n_tokens - phrase;
    const History distinct = draw_distinct(spec.n_distinct, rows);
    std::mt19937 random;
    std::uniform_real_distribution<double> unit;
    History history;
    size_t n_seen = 0, copy_from = 0, copy_end = 0;
    while (history.size() < body) {
        if (copy_from == copy_end && history.size() > phrase && unit(random) < 0.03) {
            copy_from = random() % (history.size() - phrase);
            copy_end = copy_from + phrase;
        }
        if (n_seen * body < distinct.size() * (history.size() + 1))
            history.push_back(distinct[n_seen++]);
        else if (copy_from < copy_end)
            history.push_back(history[copy_from++]);
        else
            history.push_back(
                distinct[static_cast<size_t>(std::pow(n_seen + 1, unit(random))) - 1]);
    }
    for (size_t i = 0; i < phrase; i++)
        history.push_back(history[body / 2 + i]);
    return history;
}

// The file is a count of words, then masks of that many words, all as little-endian uint32.
std::vector<Mask> load_masks(const std::filesystem::path &path, size_t n_vocab)
{
    std::ifstream file(path, std::ios::binary);
    auto read = [&](uint32_t *words, size_t count) {
        return !file.read(reinterpret_cast<char *>(words), static_cast<std::streamsize>(count * 4))
                    .fail();
    };
    uint32_t n_words = 0;
    std::vector<Mask> masks;
    if (read(&n_words, 1) && n_words >= mask_words(n_vocab) && n_words <= SAMPLING_MAX_VOCAB / 32)
        for (Mask mask(n_words); read(mask.data(), n_words);)
            if (std::any_of(mask.data(), mask.data() + n_vocab / 32, [](uint32_t w) { return w; }))
                masks.emplace_back(mask.data(), mask.data() + mask_words(n_vocab));
    if (masks.empty())
        throw std::runtime_error(path.string() + " has no mask for these rows");
    std::shuffle(masks.begin(), masks.end(), std::mt19937());
    return masks;
}

std::vector<Mask> random_masks(double share_allowed, size_t n_vocab)
{
    std::mt19937 random;
    std::geometric_distribution<size_t> gap(share_allowed);
    std::vector<Mask> masks(7, Mask(mask_words(n_vocab)));
    for (Mask &mask : masks)
        for (size_t id = gap(random) % n_vocab; id < n_vocab; id += 1 + gap(random))
            mask[id / 32] |= 1u << id % 32;
    return masks;
}

} // namespace

const History &history_for(const HistorySpec &spec, RowSet &rows)
{
    static std::map<std::tuple<std::string, size_t, size_t>, History> made;
    History &history = made[{rows.name, spec.n_tokens, spec.n_distinct}];
    if (history.size() != spec.n_tokens)
        history = make_history(spec, rows.matrix());
    return history;
}

std::vector<Mask> masks_for(const MaskSpec &spec, RowSet &rows)
{
    size_t n_vocab = rows.matrix().n_vocab;
    switch (spec.kind) {
    case MaskSpec::scattered:
        return random_masks(spec.share_allowed, n_vocab);
    case MaskSpec::every_16th:
        return {Mask(mask_words(n_vocab), 0x00010001)};
    case MaskSpec::recorded:
        return load_masks(rows.masks_file, n_vocab);
    case MaskSpec::none:
        break;
    }
    return {Mask()};
}
