// A target region that runs on the host has a new initial thread. Clang 19 and 22 and flang 22 just call it,
// so in a parallel region its loops and barriers would bind to the caller's team. Here it gets a team of its
// own.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

/// Libomp gives such a region its own threads, and miscounts them inside a serialized region.
bool starts_teams(llvm::Function &region) {
  return llvm::any_of(list_all<llvm::CallInst>(region), [&region](const llvm::CallInst *call) {
    llvm::Function *callee = call->getCalledFunction();
    return callee != nullptr &&
           (callee->getName() == "__kmpc_fork_teams" ||
            (callee->getName().starts_with(region.getName()) && callee != &region && starts_teams(*callee)));
  });
}

void call_if(llvm::Value *condition, llvm::Instruction &place, llvm::StringRef entry) {
  llvm::IRBuilder<> builder(llvm::SplitBlockAndInsertIfThen(condition, &place, /*Unreachable=*/false));
  builder.SetCurrentDebugLocation(place.getDebugLoc());
  llvm::Value *nowhere = llvm::ConstantPointerNull::get(builder.getPtrTy());
  call_runtime(builder, entry, nullptr,
               {nowhere, call_runtime(builder, "__kmpc_global_thread_num", builder.getInt32Ty(), nowhere)});
}

} // namespace

bool isolate_host_regions(llvm::Module &module) {
  bool changed = false;
  for (llvm::CallInst *call : calls_to(module, region_prefix)) {
    if (call->getFunction()->getName().starts_with(region_prefix) || starts_teams(*call->getCalledFunction()))
      continue;
    llvm::IRBuilder<> builder(call);
    llvm::CallInst *query = call_runtime(builder, "omp_in_parallel", builder.getInt32Ty());
    query->addFnAttr(llvm::Attribute::get(module.getContext(), host_version_mark));
    llvm::Value *is_in_team = builder.CreateIsNotNull(query);
    call_if(is_in_team, *call, "__kmpc_serialized_parallel");
    call_if(is_in_team, *call->getNextNode(), "__kmpc_end_serialized_parallel");
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
