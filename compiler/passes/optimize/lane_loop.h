// One free loop of a kernel, between its markers. See include/contract/free_loops.h.
#pragma once

#include "include/contract/free_loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

namespace ferry::passes {

struct LaneLoop {
  /// Gives the loop blocks of its own. False if the optimiser has left its markers in no known form.
  bool isolate();
  /// Once all the kernel's loops have been isolated. False as above.
  bool find_blocks();

  bool has_flag(contract::free_loop::Flag flag) const;
  bool contains(const llvm::Value *value) const;
  llvm::SmallVector<llvm::Instruction *> instructions() const;
  llvm::SmallVector<llvm::CallInst *> totals() const;
  /// Usually one, but the optimiser may have made versions.
  llvm::SmallVector<llvm::Loop *> natural_loops(const llvm::LoopInfo &loops) const;

  /// Whether an iteration needs a value from the one before, or later code one from the last.
  bool carries_value(const llvm::LoopInfo &loops) const;
  /// Whether the value may differ between iterations, as far as its computation shows.
  bool varies(const llvm::Value *value) const;
  /// Replaces the markers of the first iteration and the step, and removes the one at the end.
  void resolve(llvm::Value *first, llvm::Value *step) const;

  llvm::CallInst *enter = nullptr;
  llvm::CallInst *leave = nullptr;
  llvm::SetVector<llvm::BasicBlock *> blocks;
};

/// How many accesses step to a neighbouring element when one of the values grows by 1.
unsigned count_contiguous_accesses(llvm::ArrayRef<const llvm::Value *> counters);

} // namespace ferry::passes
