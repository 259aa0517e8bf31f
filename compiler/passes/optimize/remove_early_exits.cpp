// A kernel often starts by testing whether it has any work, which delays each warp's first load. Where the
// host can make that test, the specialized version assumes that there is work.
#include "compiler/passes/optimize/launch_program.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace ferry::passes {
namespace {

bool only_returns(const llvm::BasicBlock *block) { return llvm::isa<llvm::ReturnInst>(block->front()); }

/// Returns the block that follows, or null unless `block` ends in an early exit that the host can test.
llvm::BasicBlock *assume_no_exit(llvm::BasicBlock &block, LaunchProgram &program) {
  auto *branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  if (branch == nullptr || branch->isUnconditional() || llvm::none_of(branch->successors(), only_returns) ||
      llvm::isa<llvm::Constant>(branch->getCondition()) || !LaunchInvariance()(branch->getCondition()))
    return nullptr;
  const bool goes_on_if = only_returns(branch->getSuccessor(1));
  const std::size_t before = program.steps().size();
  program.require(program.add(contract::Step::is_equal, 1,
                              {program.compute(branch->getCondition()), program.number(goes_on_if ? 1 : 0)}));
  if (program.room() == 0) {
    program.truncate(before);
    return nullptr;
  }
  branch->setCondition(llvm::ConstantInt::getBool(block.getContext(), goes_on_if));
  return branch->getSuccessor(goes_on_if ? 0 : 1);
}

} // namespace

bool remove_early_exits(llvm::Module &module) {
  const auto kernels = list_specialized_kernels(module);
  for (llvm::Function *kernel : kernels) {
    LaunchProgram program(*kernel);
    // Removing an early exit is not by itself worth a second version.
    if (program.steps().empty())
      continue;
    for (llvm::BasicBlock *block = &kernel->getEntryBlock(); block != nullptr;)
      block = assume_no_exit(*block, program);
    program.store();
  }
  return !kernels.empty();
}

} // namespace ferry::passes
