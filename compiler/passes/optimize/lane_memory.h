// All the lanes of a team run the code outside its free loops. This keeps the effect that of one thread:
// - A variable has a copy in each lane, unless a free loop writes elements that other code uses.
// - Outside the loops, the first lane alone writes any other memory.
// - A barrier separates two accesses of different lanes, unless both read.
#pragma once

#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/optimize/lane_loop.h"

#include <llvm/Analysis/AliasAnalysis.h>

namespace ferry::passes {

class LaneMemory {
public:
  /// `loops` are those that the lanes are to share.
  LaneMemory(llvm::Function &kernel, llvm::ArrayRef<const LaneLoop *> loops, const CallGraph &graph)
      : kernel_(kernel), loops_(loops), graph_(graph) {}

  /// The other members need this to have found none.
  contract::LaneObstacle find_obstacle();
  bool has_team_variables() const { return !team_variables_.empty(); }
  /// Whether lanes that never wait for each other could share the kernel, whose one nest ends in `innermost`.
  bool needs_no_barrier(const LaneLoop &innermost, llvm::AAResults &aliases) const;

  /// Makes the changes. The loops are not nested, and still have their markers.
  void share();

private:
  const LaneLoop *loop_around(const llvm::Value *instruction) const;
  bool is_own(const llvm::Value *address) const;
  bool writes_team_memory(const llvm::Instruction &instruction) const;
  bool reads_team_memory(const llvm::Instruction &instruction) const;
  contract::LaneObstacle place_variable(llvm::AllocaInst &variable, const LaneLoop &loop);
  bool suits_all_lanes(const llvm::Instruction &instruction) const;
  bool suits_loop(const llvm::CallBase &call) const;
  void place_barriers();

  llvm::Function &kernel_;
  const llvm::SmallVector<const LaneLoop *> loops_;
  const CallGraph &graph_;
  llvm::SetVector<llvm::AllocaInst *> team_variables_;
};

} // namespace ferry::passes
