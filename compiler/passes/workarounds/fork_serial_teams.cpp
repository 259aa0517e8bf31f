// Flang 22 has a combined loop on the host ask libomp for a share of both its teams and its threads, which
// libomp cannot work out in a region that a false `if` has serialized. Such a region gets one thread instead.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool fork_serial_teams(llvm::Module &module) {
  constexpr unsigned condition_argument = 3;
  llvm::SmallPtrSet<const llvm::Value *, 8> regions;
  for (const llvm::CallInst *call : calls_to(module, "__kmpc_dist_"))
    regions.insert(call->getFunction());
  bool changed = false;
  for (llvm::CallInst *fork : calls_to(module, "__kmpc_fork_call_if")) {
    if (!regions.contains(fork->getArgOperand(microtask_argument)))
      continue;
    llvm::IRBuilder<> builder(fork);
    llvm::Value *location = fork->getArgOperand(0);
    llvm::Value *thread = call_runtime(builder, "__kmpc_global_thread_num", builder.getInt32Ty(), location);
    // A value of 0 keeps the number that a `num_threads` clause has asked for.
    llvm::Value *threads = builder.CreateZExt(builder.CreateIsNull(fork->getArgOperand(condition_argument)),
                                              builder.getInt32Ty());
    call_runtime(builder, "__kmpc_push_num_threads", nullptr, {location, thread, threads});
    fork->setArgOperand(condition_argument, builder.getInt32(1));
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
