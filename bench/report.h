// Turns timings into Google Benchmark's counters, and those into a table.
#pragma once

#include "measure.h"

// `name` is CASE/ROWS/ISA. A 16-bit line is held to the float32 line of the same name and cache
// state if that has run, and otherwise to the target of that line.
void set_counters(benchmark::State &state, const std::string &name, const Timings &timings,
                  const Target &target, const Conditions &conditions);

class TableReporter : public benchmark::BenchmarkReporter
{
  public:
    bool ReportContext(const Context &context) override;
    void ReportRuns(const std::vector<Run> &runs) override;
};
