// Lets the runtime see the program's tasks, so that it can order target tasks on the device. It gets each
// call that libomp would get; runtime/abi/tasks.cpp has its side.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// Among the arguments of libomp's two routines that allocate a task.
constexpr unsigned task_body_argument = 5;

/// It is null in a program that is linked without Ferry.
llvm::Function *declare_weak(llvm::Module &module, llvm::StringRef name, llvm::FunctionType *type) {
  auto *function = llvm::cast<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
  function->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
  function->setDoesNotThrow();
  return function;
}

void redirect_if_linked(llvm::CallInst &call, llvm::StringRef name) {
  llvm::Function *own = declare_weak(*call.getModule(), name, call.getFunctionType());
  llvm::IRBuilder<> builder(&call);
  call.setCalledOperand(builder.CreateSelect(builder.CreateIsNotNull(own), own, call.getCalledOperand()));
}

/// A task's body can run on one of Ferry's threads if it calls a construct's entry point, and asks libomp for
/// nothing that belongs to the task, as `in_reduction` would.
bool can_leave_its_thread(llvm::Function &body) {
  bool has_construct = false;
  llvm::SetVector<llvm::Function *> parts;
  parts.insert(&body);
  for (std::size_t next = 0; next < parts.size(); ++next)
    for (const llvm::CallBase *call : list_all<llvm::CallBase>(*parts[next])) {
      llvm::Function *callee = call->getCalledFunction();
      if (callee == nullptr) continue;
      const llvm::StringRef name = callee->getName();
      has_construct |= name.starts_with("__tgt_target_");
      if (name.starts_with("__kmpc_") && name != "__kmpc_global_thread_num" &&
          name != "__kmpc_set_thread_limit")
        return false;
      // The region's host version is the program's own code, and runs only if there is no device after all.
      if (callee->hasLocalLinkage() && !callee->isDeclaration() && !name.starts_with("__omp_offloading_"))
        parts.insert(callee);
    }
  return has_construct;
}

void announce_end(llvm::Function &body) {
  llvm::IRBuilder<> builder(body.getContext());
  llvm::Function *end =
      declare_weak(*body.getParent(), "__ferry_end_task",
                   llvm::FunctionType::get(builder.getVoidTy(), {builder.getInt32Ty()}, /*isVarArg=*/false));
  for (llvm::ReturnInst *exit : list_all<llvm::ReturnInst>(body)) {
    builder.SetInsertPoint(exit);
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(end), exit, /*Unreachable=*/false));
    builder.CreateCall(end, {body.getArg(0)});
  }
}

llvm::Function *body_of(const llvm::CallInst &allocation) {
  auto *body = llvm::dyn_cast<llvm::Function>(allocation.getArgOperand(task_body_argument));
  return body != nullptr && !body->isDeclaration() && !body->arg_empty() ? body : nullptr;
}

} // namespace

bool hand_over_tasks(llvm::Module &module) {
  llvm::SetVector<llvm::Function *> host_bodies;
  for (const llvm::CallInst *call : calls_to(module, "__kmpc_omp_task_alloc"))
    if (llvm::Function *body = body_of(*call)) host_bodies.insert(body);
  for (llvm::Function *body : host_bodies) announce_end(*body);

  bool changed = !host_bodies.empty();
  for (llvm::CallInst *call : calls_to(module, "__kmpc_omp_target_task_alloc")) {
    llvm::Function *body = body_of(*call);
    if (body == nullptr || !can_leave_its_thread(*body)) continue;
    redirect_if_linked(*call, "__ferry_target_task_alloc");
    changed = true;
  }
  for (const auto &[libomps, own] : {std::pair("__kmpc_omp_task_with_deps", "__ferry_task_with_deps"),
                                     std::pair("__kmpc_omp_taskwait_deps_51", "__ferry_taskwait_deps")})
    for (llvm::CallInst *call : calls_to(module, libomps)) {
      redirect_if_linked(*call, own);
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
