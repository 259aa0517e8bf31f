// A kernel's *launch program*, which the host runs before each launch. It tests what the specialized version
// assumes, and computes that version's further parameters. See include/contract/specialization.h.
#pragma once

#include "include/contract/attributes.h"
#include "include/contract/specialization.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {

/// Tells whether an integer is a *launch invariant*: one that the host can compute from the kernel's
/// arguments and its grid.
class LaunchInvariance {
public:
  bool operator()(const llvm::Value *value);

private:
  llvm::DenseMap<const llvm::Value *, bool> known_;
};

/// A working copy of a kernel's launch program. The one in the module is changed only by `store`.
class LaunchProgram {
public:
  using Step = contract::Step;
  /// The index of the step that computes a value.
  using Result = unsigned short;

  /// The program is empty if the kernel has none yet. `kernel` may be the general or the specialized version.
  explicit LaunchProgram(llvm::Function &kernel, llvm::StringRef suffix = contract::specialization_suffix);

  contract::Specialization &header() { return header_; }
  llvm::ArrayRef<Step> steps() const { return steps_; }
  /// How many more steps fit within the host's limit.
  std::size_t room() const {
    return contract::most_steps - std::min<std::size_t>(steps_.size(), contract::most_steps);
  }

  /// An equal step is not repeated.
  Result add(Step::Operation operation, unsigned bits, llvm::ArrayRef<Result> operands = {},
             std::uint64_t constant = 0);
  Result number(std::uint64_t value) { return add(Step::number, 64, {}, value); }
  /// Adds the steps of a launch invariant. Its result has no bits beyond those of its type.
  Result compute(const llvm::Value *invariant);
  /// The same with its sign extended to 64 bits.
  Result compute_signed(const llvm::Value *invariant);
  Result minimum(Result left, Result right) {
    return add(Step::select, 64, {add(Step::is_less, 1, {left, right}), left, right});
  }
  Result magnitude(Result value);
  void require(Result condition) { add(Step::require, 1, condition); }
  /// The number of the specialized version's parameter that has this result.
  unsigned pass(Result value);
  /// Keeps only the first `count` steps.
  void truncate(std::size_t count);

  void store();

private:
  Result translate(const llvm::Instruction &invariant, unsigned bits);
  Result translate_call(const llvm::CallBase &call, unsigned bits);
  Result compare(llvm::CmpInst::Predicate predicate, const llvm::Value *left, const llvm::Value *right);

  llvm::Module &module_;
  std::string name_;
  contract::Specialization header_{};
  llvm::SmallVector<Step> steps_;
  llvm::DenseMap<const llvm::Value *, Result> results_;
};

} // namespace ferry::passes
