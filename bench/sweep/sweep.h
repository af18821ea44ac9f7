// Takes every line through several passes, so that one busy moment of the machine decides none.
// On each visit to a line the contestants take a turn each, and a turn is some rounds of one row.
#pragma once

#include "contestant.h"
#include "read.h"
#include "sweep/line.h"

struct Score {
    Laps laps;
    double spent_us = 0;
    size_t n_rounds = 0;
};

struct Entry {
    std::string part;
    Line line;
    bool in_every_interface;
    ReadLaps read = {};
    std::map<std::string, Score> scores = {};
};

class Sweep
{
  public:
    // A binding takes only the lines that are for every interface.
    Sweep(const std::vector<std::string> &arguments, bool in_binding);

    bool next_line();

    // False if it is not selected, or is a slow peer that has used up its time.
    bool start_turn(const std::string &who, bool is_peer);

    // Goes to the next row, and times a read on some rounds. False at the end of the turn.
    bool next_round();

    // Peers get float32, and others the line's type and alignment.
    const void *row() const;
    size_t row_size() const; // in bytes
    const Mask &mask() const;

    // Puts this round's row, or a copy of it, into the line's cache state.
    void set_cache_of(const void *logits) const;

    void record(double lap_us, size_t n_tokens);
    void print_csv() const;

    Entry *entry = nullptr;
    std::optional<Inputs> inputs;
    size_t pass = 0;

  private:
    double effort() const;
    bool has_time() const;
    const Matrix &matrix() const;

    std::map<std::string, std::string> options;
    std::vector<Entry> entries;
    size_t n_passes, n_visits = 0;
    double base_effort;
    std::vector<char> unaligned;

    struct {
        Score *score;
        bool is_peer;
        size_t n_rounds, n_laps;
    } turn = {};
};
