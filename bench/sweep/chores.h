// The work around the draws, through the C API.
#pragma once

#include "contestant.h"

std::unique_ptr<Contestant> make_chore(const Inputs &inputs);

std::vector<char> save(const sampling_sampler *sampler);
