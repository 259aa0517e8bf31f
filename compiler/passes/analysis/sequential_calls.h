// What a call means in the sequential part of a kernel, which OpenMP has one thread of each team run.
#pragma once

#include "compiler/passes/analysis/call_graph.h"

namespace ferry::passes {

class SequentialCalls {
public:
  explicit SequentialCalls(llvm::Module &module);

  const CallGraph &graph() const { return graph_; }

  /// A parallel region, or other work that the threads of a team share.
  static bool is_collective(const llvm::Function &function);
  /// A collective function, or a routine that sets control variables, of which each thread has a copy.
  static bool is_for_all_threads(const llvm::Function &function);

  /// These count regions that are started through further calls, or by code that is not in the module.
  bool may_start_region(llvm::Function &function) const { return starting_regions_.contains(&function); }
  bool may_start_region(const llvm::CallBase &call) const { return may_reach(call, starting_regions_); }

  /// The callee is not for all threads, but may call something that is.
  bool hides_call_for_all_threads(const llvm::CallBase &call) const;

  /// Whether the call changes nothing, and gives each thread that makes it the same result.
  bool is_uniform_read(const llvm::CallBase &call) const;

private:
  bool may_reach(const llvm::CallBase &call, const Functions &functions) const;

  CallGraph graph_;
  Functions starting_regions_;
  Functions calling_for_all_threads_;
  Functions divergent_;
};

} // namespace ferry::passes
