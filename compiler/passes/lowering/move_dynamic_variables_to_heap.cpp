// A GPU thread's stack cannot grow, so arrays of run-time size come from the runtime
// (runtime/gpu/heap_variables.h).
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool move_dynamic_variables_to_heap(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) {
    bool has_any = false;
    for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(function)) {
      if (variable->isStaticAlloca())
        continue;
      llvm::IRBuilder<> builder(variable);
      llvm::Value *size = compute_size(builder, *variable);
      replace_variable(*variable, call_runtime(builder, "__ferry_push_variable", builder.getPtrTy(),
                                               {size, builder.getInt64(variable->getAlign().value())}));
      has_any = true;
    }
    // What `alloca` returns lasts until the function returns.
    if (has_any)
      pop_heap_variables_on_return(function);
    changed |= has_any;
  }
  for (llvm::CallInst *save : calls_to(module, "llvm.stacksave")) {
    llvm::IRBuilder<> builder(save);
    save->replaceAllUsesWith(call_runtime(builder, "__ferry_heap_mark", builder.getPtrTy()));
    save->eraseFromParent();
    changed = true;
  }
  for (llvm::CallInst *restore : calls_to(module, "llvm.stackrestore")) {
    llvm::IRBuilder<> builder(restore);
    call_runtime(builder, "__ferry_pop_variables", nullptr, {restore->getArgOperand(0)});
    restore->eraseFromParent();
  }
  return changed;
}

} // namespace ferry::passes
