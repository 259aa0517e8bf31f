// Floating-point operations that the host has no single instruction for. Values travel as their bits.
#pragma once

#include "plugin/drivers/sim/interface.h"

namespace ferry::sim {

/// `to` is a floating-point format.
u64 convert_number(u64 bits, Format from, Format to, Rounding rounding);

/// `format` is f32 or f64.
u64 calculate_rounded(Arithmetic arithmetic, Format format, Rounding rounding,
                      const std::array<u64, 3> &operands);

} // namespace ferry::sim
