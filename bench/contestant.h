// Something that is timed: libsampling through one of its interfaces, or a peer.
#pragma once

#include "inputs.h"

class Contestant
{
  public:
    virtual ~Contestant() = default;

    // Before a run and outside the timing: puts the row where this one reads it.
    virtual const void *place(const void *row)
    {
        return row;
    }

    // Returns how many tokens the time is shared among.
    virtual size_t run(const void *row, const Mask &mask) = 0;

    // After a run and outside the timing.
    virtual void restore()
    {
    }
};
