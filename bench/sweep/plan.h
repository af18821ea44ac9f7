// Chooses the lines of a sweep: a seeded sample of every feature under every condition.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

struct PlannedLine {
    std::string part; // targets, features, conditions, combinations or chores
    std::string name;
    bool in_every_interface; // else in C alone
};

// `samples` multiplies the number of lines that are chosen at random.
std::vector<PlannedLine> plan_sweep(const std::filesystem::path &data, unsigned seed,
                                    size_t samples);
