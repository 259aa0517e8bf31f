// What is the same for all the threads of a launch, the host computes once and passes as a parameter.
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/launch_parameters.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {
namespace {

unsigned count_operations(const llvm::Value *invariant, unsigned most) {
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(invariant);
  if (instruction == nullptr || most == 0)
    return 0;
  const bool is_free =
      llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::FreezeInst, llvm::PtrToIntInst>(instruction) ||
      (llvm::isa<llvm::CallBase>(instruction) && instruction->getNumOperands() == 1);
  unsigned count = is_free ? 0 : 1;
  for (const llvm::Value *operand : instruction->operands())
    count += count_operations(operand, most - count);
  return count;
}

/// Replaces the invariants that take more than one operation, and that are not just part of a larger one.
void hoist_from(llvm::Function &kernel, LaunchParameters &parameters) {
  LaunchInvariance is_invariant;
  llvm::SmallVector<std::pair<llvm::Instruction *, LaunchProgram::Result>> found;
  for (llvm::Instruction &instruction : llvm::instructions(kernel))
    if (instruction.getType()->isIntegerTy() && is_invariant(&instruction) &&
        count_operations(&instruction, 2) == 2 && !llvm::all_of(instruction.users(), std::ref(is_invariant)))
      if (const auto result = parameters.try_compute(&instruction))
        found.emplace_back(&instruction, *result);
  for (const auto &[instruction, result] : found)
    if (parameters.has_room())
      replace_instruction(*instruction, parameters.value_of(result, instruction->getType()));
}

} // namespace

bool hoist_launch_invariants(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function *kernel : list_specialized_kernels(module)) {
    LaunchParameters parameters(*kernel);
    hoist_from(*kernel, parameters);
    changed |= parameters.finish();
  }
  return changed;
}

} // namespace ferry::passes
