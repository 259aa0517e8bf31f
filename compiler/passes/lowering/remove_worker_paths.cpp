// The compiler starts a kernel with a call that keeps its workers from the sequential code. Ferry chooses the
// mode itself, so here all threads go on, and a placeholder keeps the call's arguments.
#include "compiler/compat/llvm.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ferry::passes {

bool remove_worker_paths(llvm::Module &module) {
  compat::upgrade_kernel_properties(module);
  for (llvm::CallInst *end : calls_to(module, "__kmpc_target_deinit"))
    end->eraseFromParent();
  const auto starts = calls_to(module, "__kmpc_target_init");
  for (llvm::CallInst *start : starts) {
    require(start->arg_size() == 2);
    llvm::Function &kernel = *start->getFunction();
    llvm::IRBuilder<> builder(start);
    call_runtime(builder, kernel_start, nullptr, {start->getArgOperand(0), start->getArgOperand(1)});
    llvm::replaceAndRecursivelySimplify(start, builder.getInt32(-1));
    llvm::removeUnreachableBlocks(kernel);
  }
  for (llvm::CallInst *start : calls_to(module, "__kmpc_target_init"))
    start->eraseFromParent();
  erase_if_unused(module.getFunction("__kmpc_target_init"));
  return !starts.empty();
}

} // namespace ferry::passes
