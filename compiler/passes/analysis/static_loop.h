// Clang's statically scheduled loops, as it writes them before any optimisation.
#pragma once

#include <llvm/IR/Instructions.h>

namespace ferry::passes {

/// A call that asks the runtime for a loop's bounds, and the variables that it fills.
struct StaticLoop {
  static constexpr unsigned schedule_argument = 2;

  explicit StaticLoop(llvm::CallInst &start);

  /// The compiler's schedule, with the passes' flags.
  unsigned schedule() const;
  /// The schedule without its modifiers and flags.
  unsigned kind() const;
  void add_flags(unsigned flags) const;
  /// The call of the parallel region that is handed each chunk's bounds, if there is one.
  llvm::CallInst *find_chunk_start() const;
  /// The body of the region that `find_chunk_start` finds, or null.
  llvm::Function *find_chunk_region() const;

  llvm::CallInst &call;
  llvm::Value &lower;
  llvm::Value &upper;
  llvm::Value &stride;
  llvm::Value &chunk;
};

/// The users of all that is loaded from a variable.
llvm::SmallVector<llvm::Instruction *> users_of_value_in(llvm::Value &variable);

} // namespace ferry::passes
