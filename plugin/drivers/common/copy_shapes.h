// The shapes of copy that drivers carry out. GPU kernels include this too, so it uses no library.
#pragma once

namespace ferry {

enum class Direction : unsigned char { to_device, to_host };

struct CopyRun {
  unsigned long to = 0;
  unsigned long from = 0;
  unsigned long size = 0;
};

/// Rows of contiguous bytes at the points of a grid. Its *dense order* numbers the bytes row by row, with
/// axis 0 varying fastest.
struct StridedCopy {
  static constexpr unsigned max_rank = 32;

  struct Axis {
    unsigned long count = 1;
    unsigned long to_stride = 0;
    unsigned long from_stride = 0;
  };

  unsigned long to = 0;
  unsigned long from = 0;
  unsigned long row_bytes = 0;
  unsigned long rank = 0;
  Axis axes[max_rank]; // NOLINT(modernize-avoid-c-arrays)
};

} // namespace ferry
