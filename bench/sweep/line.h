// A line is a case under some conditions. Its name says everything, so any line can be run again:
//
//     16-top-p+temperature=1.5+mask=0.5/synthetic-flat:32000/avx2/bf16/cold/unaligned
#pragma once

#include "cases.h"
#include "rows.h"

struct Line {
    Line(const std::string &line_name, const std::filesystem::path &data);

    std::string name;
    Case timed;
    RowSet *rows;
    sampling_isa isa;
    sampling_dtype dtype;
    Cache cache;
    bool aligned;
};

extern const char line_grammar[];

const std::string &work_name(Work work);
std::vector<std::string> split(const std::string &text, char separator);

// Synthetic rows are of the targets' size unless the name ends in ":SIZE".
RowSet &row_set(const std::string &name, const std::filesystem::path &data);
