// Lets the runtime see the program's tasks, so that it can order target tasks on the device. The calls that
// start tasks or wait for them are redirected from libomp to runtime/abi/tasks.cpp.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// The position of the body among the arguments of libomp's two routines that allocate a task.
constexpr unsigned task_body_argument = 5;

/// The function's address is null in a program that is linked without Ferry.
llvm::Function *declare_weak(llvm::Module &module, llvm::StringRef name, llvm::FunctionType *type) {
  auto *function = expect<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
  function->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
  function->setDoesNotThrow();
  return function;
}

void redirect_if_linked(llvm::CallInst &call, llvm::StringRef name) {
  llvm::Function *own = declare_weak(*call.getModule(), name, call.getFunctionType());
  llvm::IRBuilder<> builder(&call);
  call.setCalledOperand(builder.CreateSelect(builder.CreateIsNotNull(own), own, call.getCalledOperand()));
}

bool calls(const llvm::User *user, llvm::StringRef name) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(user);
  return call != nullptr && call->getCalledFunction() != nullptr &&
         call->getCalledFunction()->getName() == name;
}

/// The calls that a task's body makes to the runtimes, itself or through the compiler's helpers.
llvm::SmallVector<llvm::CallBase *> list_runtime_calls(llvm::Function &body) {
  llvm::SmallVector<llvm::CallBase *> found;
  llvm::SetVector<llvm::Function *> parts;
  parts.insert(&body);
  for (std::size_t next = 0; next < parts.size(); ++next)
    for (llvm::CallBase *call : list_all<llvm::CallBase>(*parts[next])) {
      llvm::Function *callee = call->getCalledFunction();
      if (callee == nullptr)
        continue;
      const llvm::StringRef name = callee->getName();
      if (name.starts_with("__tgt_target_") || name.starts_with("__kmpc_"))
        found.push_back(call);
      // The region's host version is the program's own code, and runs only if there is no device after all.
      if (callee->hasLocalLinkage() && !callee->isDeclaration() && !name.starts_with(region_prefix))
        parts.insert(callee);
    }
  return found;
}

/// Ferry's threads have no libomp thread number. A body can run on one of them if it calls a construct's
/// entry point and asks libomp for nothing that belongs to the task, as `in_reduction` would. Returns whether
/// the body can, and then has prepared it.
bool prepare_to_leave_thread(llvm::Function &body) {
  const auto is_construct = [](const llvm::CallBase *call) {
    return call->getCalledFunction()->getName().starts_with("__tgt_target_");
  };
  // This thread limit matters only to the region's host version, so Ferry's threads can skip the call.
  const auto sets_limit = [](const llvm::CallBase *call) { return calls(call, "__kmpc_set_thread_limit"); };
  const auto runtime_calls = list_runtime_calls(body);
  if (llvm::none_of(runtime_calls, is_construct) ||
      !llvm::all_of(runtime_calls, [&](const llvm::CallBase *call) {
        return is_construct(call) || sets_limit(call) || calls(call, "__kmpc_global_thread_num");
      }))
    return false;
  for (llvm::CallBase *call : llvm::make_filter_range(runtime_calls, sets_limit)) {
    llvm::Instruction *if_numbered = llvm::SplitBlockAndInsertIfThen(
        llvm::IRBuilder<>(call).CreateIsNotNeg(call->getArgOperand(1)), call, /*Unreachable=*/false);
    call->moveBefore(*if_numbered->getParent(), if_numbered->getIterator());
  }
  return true;
}

void call_if_linked(llvm::Instruction &before, llvm::StringRef name) {
  llvm::IRBuilder<> builder(&before);
  llvm::Function *own = declare_weak(*before.getModule(), name,
                                     llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false));
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(own), &before, /*Unreachable=*/false));
  builder.CreateCall(own);
}

/// For the functions that the calls of `starter` pass as an argument.
bool call_at_returns(llvm::Module &module, llvm::StringRef starter, unsigned argument, llvm::StringRef name) {
  llvm::SetVector<llvm::Function *> bodies;
  for (const llvm::CallInst *call : calls_to(module, starter))
    if (auto *body = llvm::dyn_cast<llvm::Function>(call->getArgOperand(argument)))
      bodies.insert(body);
  for (llvm::Function *body : bodies)
    for (llvm::ReturnInst *exit : list_all<llvm::ReturnInst>(*body))
      call_if_linked(*exit, name);
  return !bodies.empty();
}

/// See runtime/tasks/descendants.h.
bool announce_ends(llvm::Module &module) {
  bool changed = call_at_returns(module, "__kmpc_omp_task_alloc", task_body_argument, "__ferry_end_task");
  changed |= call_at_returns(module, "__kmpc_fork_call", microtask_argument, "__ferry_before_barrier");
  for (const char *barrier : {"__kmpc_barrier", "__kmpc_cancel_barrier", "__kmpc_copyprivate",
                              "__kmpc_reduce", "__kmpc_end_serialized_parallel"})
    for (llvm::CallInst *call : calls_to(module, barrier))
      if (calls(call, barrier)) {
        call_if_linked(*call, "__ferry_before_barrier");
        changed = true;
      }
  return changed;
}

/// libomp would give the task to a hidden helper thread. Its barriers miss those, and it crashes after a
/// thread that has met one has ended.
void make_plain_task(llvm::CallInst &allocation) {
  llvm::IRBuilder<> builder(&allocation);
  llvm::SmallVector<llvm::Value *> arguments(llvm::drop_end(allocation.args()));
  // Only an untied task can be queued again, which libomp does to poll it.
  constexpr std::uint32_t tied = 1;
  arguments[2] = builder.CreateAnd(arguments[2], ~tied);
  replace_instruction(allocation,
                      call_runtime(builder, "__kmpc_omp_task_alloc", allocation.getType(), arguments));
}

llvm::Function *body_of(const llvm::CallInst &allocation) {
  auto *body = llvm::dyn_cast<llvm::Function>(allocation.getArgOperand(task_body_argument));
  return body != nullptr && !body->isDeclaration() && !body->arg_empty() ? body : nullptr;
}

} // namespace

bool hand_over_tasks(llvm::Module &module) {
  bool changed = announce_ends(module);
  for (llvm::CallInst *call : calls_to(module, "__kmpc_omp_target_task_alloc")) {
    llvm::Function *body = body_of(*call);
    const bool is_deferred = llvm::any_of(call->users(), [](const llvm::User *user) {
      return calls(user, "__kmpc_omp_task") || calls(user, "__kmpc_omp_task_with_deps");
    });
    if (body != nullptr && is_deferred && prepare_to_leave_thread(*body))
      redirect_if_linked(*call, "__ferry_target_task_alloc");
    else
      make_plain_task(*call);
    changed = true;
  }
  for (const auto &[libomps, own] : {std::pair("__kmpc_omp_task", "__ferry_task"),
                                     std::pair("__kmpc_omp_task_with_deps", "__ferry_task_with_deps"),
                                     std::pair("__kmpc_omp_taskwait", "__ferry_taskwait"),
                                     std::pair("__kmpc_omp_taskwait_deps_51", "__ferry_taskwait_deps")})
    for (llvm::CallInst *call : calls_to(module, libomps)) {
      if (!calls(call, libomps))
        continue;
      redirect_if_linked(*call, own);
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
