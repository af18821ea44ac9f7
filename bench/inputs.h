// The histories and masks that go with a set of rows.
#pragma once

#include "cases.h"
#include "rows.h"

using History = std::vector<int32_t>;
using Mask = std::vector<uint32_t>; // empty for none

const History &history_for(const HistorySpec &spec, RowSet &rows);

// At least one, to be used in turn.
std::vector<Mask> masks_for(const MaskSpec &spec, RowSet &rows);
