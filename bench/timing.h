// Stopwatches that keep every lap.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

inline double now_us()
{
    using Clock = std::chrono::steady_clock;
    static const Clock::time_point start = Clock::now();
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

// Durations in microseconds.
class Laps
{
  public:
    template <typename Work> static double duration(Work work)
    {
        return elapsed(work) - clock_cost();
    }

    template <typename Work> void time(Work work)
    {
        add(duration(work));
    }

    void add(double lap)
    {
        laps.push_back(lap);
        sum += lap;
    }

    size_t count() const
    {
        return laps.size();
    }

    double total() const
    {
        return sum;
    }

    double percentile(size_t percent) const
    {
        std::vector<double> ranked = laps;
        auto wanted = ranked.begin() + static_cast<ptrdiff_t>(ranked.size() * percent / 100);
        std::nth_element(ranked.begin(), wanted, ranked.end());
        return *wanted;
    }

    double median() const
    {
        return percentile(50);
    }

  private:
    template <typename Work> static double elapsed(Work work)
    {
        double start = now_us();
        work();
        return now_us() - start;
    }

    // Left in, it would pull every ratio to a read towards 1.
    static double clock_cost()
    {
        static const double cost = [] {
            Laps empty;
            for (int i = 0; i < 1001; i++)
                empty.add(elapsed([] {}));
            return empty.median();
        }();
        return cost;
    }

    std::vector<double> laps;
    double sum = 0;
};
