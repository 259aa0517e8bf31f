// A variable is on its thread's stack until the passes find that other threads need it, whatever the compiler
// thought. A GPU thread's stack cannot grow, so arrays of run-time size are on the device heap.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool undo_globalization(llvm::Module &module) {
  const auto allocations = calls_to(module, "__kmpc_alloc_shared");
  for (llvm::CallInst *call : calls_to(module, "__kmpc_free_shared")) call->eraseFromParent();
  for (llvm::CallInst *call : allocations) {
    const llvm::Align alignment = std::max(call->getRetAlign().valueOrOne(), llvm::Align(16));
    llvm::IRBuilder<> builder(call);
    if (const auto *size = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0))) {
      call->replaceAllUsesWith(add_bytes(*call->getFunction(), size->getZExtValue(), alignment));
    } else {
      llvm::AllocaInst *variable = builder.CreateAlloca(builder.getInt8Ty(), call->getArgOperand(0));
      variable->setAlignment(alignment);
      call->replaceAllUsesWith(variable);
    }
    call->eraseFromParent();
  }
  return !allocations.empty();
}

/// A GPU moves 16 bytes in one instruction, but only where it knows them to be aligned.
bool align_arrays(llvm::Module &module) {
  const llvm::Align widest_access(16);
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(function))
      if (variable->getAllocatedType()->isArrayTy() && size_of(*variable) >= widest_access.value() &&
          variable->getAlign() < widest_access) {
        variable->setAlignment(widest_access);
        changed = true;
      }
  return changed;
}

/// Fortran keeps no variable from one round of a loop to the next, so one place serves all.
bool hoist_fixed_variables(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration()) continue;
    llvm::BasicBlock &entry = function.getEntryBlock();
    const auto variables = list_all<llvm::AllocaInst>(function);
    for (llvm::AllocaInst *variable : variables)
      if (size_of(*variable) && variable != &entry.front()) variable->moveBefore(entry, entry.begin());
    if (!llvm::all_of(variables, std::mem_fn(&llvm::AllocaInst::isStaticAlloca))) continue;
    for (llvm::IntrinsicInst *call : list_all<llvm::IntrinsicInst>(function))
      if (call->getIntrinsicID() == llvm::Intrinsic::stackrestore) call->eraseFromParent();
    for (llvm::IntrinsicInst *call : list_all<llvm::IntrinsicInst>(function))
      if (call->getIntrinsicID() == llvm::Intrinsic::stacksave && call->use_empty()) call->eraseFromParent();
  }
  return true;
}

bool move_dynamic_variables_to_heap(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) {
    bool has_any = false;
    for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(function)) {
      if (variable->isStaticAlloca()) continue;
      llvm::IRBuilder<> builder(variable);
      llvm::Value *size = compute_size(builder, *variable);
      replace_variable(*variable, call_runtime(builder, "__ferry_push_variable", builder.getPtrTy(),
                                               {size, builder.getInt64(variable->getAlign().value())}));
      has_any = true;
    }
    // What `alloca` returns lasts until the function returns.
    if (has_any) pop_heap_variables_on_return(function);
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
