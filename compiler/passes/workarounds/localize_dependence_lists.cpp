// Flang 22 keeps a task's list of dependences in its procedure's frame, also if a parallel region or another
// task creates it. Threads would then overwrite each other's lists, and a task would write to a frame that
// has ended. Here the creator gets a list of its own.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool localize_dependence_lists(llvm::Module &module) {
  constexpr std::uint64_t dependence_size = 24;
  bool changed = false;
  // The list follows its length among the arguments.
  for (const auto &[entry, length_argument] :
       {std::pair("__kmpc_omp_task_with_deps", 3U), std::pair("__kmpc_omp_wait_deps", 2U)})
    for (llvm::CallInst *call : calls_to(module, entry)) {
      llvm::Value *list = call->getArgOperand(length_argument + 1);
      if (llvm::isa<llvm::AllocaInst>(list))
        continue;
      const std::uint64_t length =
          expect<llvm::ConstantInt>(call->getArgOperand(length_argument))->getZExtValue();
      expect<llvm::LoadInst>(list)->replaceAllUsesWith(
          add_bytes(*call->getFunction(), length * dependence_size, llvm::Align(alignof(void *))));
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
