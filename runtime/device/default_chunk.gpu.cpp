// Built without any optimisation pass, which would answer "no" here and now.
#include "runtime/device/default_chunk.h"

namespace ferry::device {

[[gnu::always_inline]] bool provably(bool condition) {
  return __builtin_constant_p(condition) != 0 && condition;
}

} // namespace ferry::device
