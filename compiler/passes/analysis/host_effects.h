// What the host's code can tell of a kernel that is still running.
#pragma once

#include <llvm/IR/InstrTypes.h>

namespace ferry::passes {

/// In ascending order.
enum class HostEffect : std::uint8_t {
  /// It computes, and uses only variables that it names. No kernel reaches those.
  none,
  /// It also uses other memory, which a kernel may reach if that is pinned or managed.
  uses_memory,
  /// Anything else: it may read a clock, call other code, or tell another thread.
  observes,
};

/// Any call of one of the module's own functions counts as observing.
HostEffect effect_of(const llvm::Instruction &instruction);

/// A call of the runtime for a construct that is not `nowait`.
bool is_blocking_construct(const llvm::Instruction &instruction);

} // namespace ferry::passes
