// The arguments of the copy kernels, shared by their source and the code that launches them.
#pragma once

#include "plugin/drivers/common/copy_shapes.h"

namespace ferry {

constexpr unsigned copy_block_threads = 256;

/// Run `i` is copied by the blocks whose y index is `i`.
template <unsigned Capacity> struct RunList {
  CopyRun runs[Capacity]; // NOLINT(modernize-avoid-c-arrays)
};

/// A launch costs more the larger its arguments are, and they may take 4 KiB in all.
constexpr unsigned few_runs = 8;
constexpr unsigned many_runs = 168;

/// One block copies `count` runs to the host, and then writes `serial` to the word at `flag`.
struct SignallingWork {
  unsigned long flag;
  unsigned serial;
  unsigned count;
  RunList<few_runs> list;
};

struct StridedWork {
  /// The window of the dense order and the length of a row, in units.
  unsigned long first_unit;
  unsigned long units;
  unsigned long row_units;
  /// 1, 2, 4, 8 or 16: divides every address, stride and length.
  unsigned long unit_bytes;
  StridedCopy copy;
};

} // namespace ferry
