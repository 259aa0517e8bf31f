// A kernel's specialized version, with the record of what it assumes. See runtime/device/specialization.h.
#pragma once

#include "compiler/passes/attributes.h"
#include "runtime/device/specialization.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {

/// A property of the loop in which a thread goes through its iterations of a combined loop.
constexpr const char *thread_loop_mark = "ferry.loop.combined";

/// Tells whether the host can compute an integer from the kernel's arguments and its grid: a *formula*.
class FormulaTest {
public:
  bool operator()(const llvm::Value *value);

private:
  llvm::DenseMap<const llvm::Value *, bool> known_;
};

/// A working copy of a kernel's record. The record in the module is changed only by `store`.
class Record {
public:
  using Step = contract::Step;
  /// The index of the step that computes a value.
  using Result = unsigned short;

  /// The record is empty if the kernel has none yet. `kernel` may be the general or the specialized version.
  explicit Record(llvm::Function &kernel);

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
  /// Adds the steps of a formula. Its result has no bits beyond those of its type.
  Result compute(const llvm::Value *formula);
  /// The same with its sign extended to 64 bits.
  Result compute_signed(const llvm::Value *formula);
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
  Result translate(const llvm::Instruction &formula, unsigned bits);
  Result translate_call(const llvm::CallBase &call, unsigned bits);
  Result compare(llvm::CmpInst::Predicate predicate, const llvm::Value *left, const llvm::Value *right);

  llvm::Module &module_;
  std::string name_;
  contract::Specialization header_{};
  llvm::SmallVector<Step> steps_;
  llvm::DenseMap<const llvm::Value *, Result> results_;
};

llvm::SmallVector<llvm::Function *> list_specialized_kernels(llvm::Module &module);

} // namespace ferry::passes
