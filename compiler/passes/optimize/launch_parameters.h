// Further parameters of a kernel's specialized version, which take no registers. The host computes them once
// for each launch.
#pragma once

#include "compiler/passes/optimize/launch_program.h"

namespace ferry::passes {

class LaunchParameters {
public:
  using Result = LaunchProgram::Result;

  explicit LaunchParameters(llvm::Function &kernel) : kernel_(kernel), program_(kernel) {}

  LaunchProgram &program() { return program_; }
  /// Each parameter adds to the time of a launch, so their number is limited.
  bool has_room() const;
  /// Empty if there is no room for its steps.
  std::optional<Result> try_compute(const llvm::Value *invariant);
  /// The parameter that has this result. Until `finish`, a placeholder stands for it.
  llvm::Value *value_of(Result result, llvm::Type *type);
  /// Replaces the kernel with one that has the parameters. Returns whether there were any.
  bool finish();

private:
  llvm::Function &kernel_;
  LaunchProgram program_;
  /// The number of each parameter, with its placeholder.
  llvm::SmallVector<std::pair<unsigned, llvm::Instruction *>> placeholders_;
};

} // namespace ferry::passes
