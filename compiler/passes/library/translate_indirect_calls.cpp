// A function pointer that comes from the host has the host's address. Clang 19 and 22 list the functions that
// are `declare target indirect`, but leave the calls as they are. Here each call looks its pointer up.
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {
namespace {

/// Clang gives each indirect function a variable, from which the host reads its address.
bool has_indirect_functions(const llvm::Module &module) {
  return llvm::any_of(module.globals(), [](const llvm::GlobalVariable &variable) {
    return variable.getName().starts_with(region_prefix) && variable.hasInitializer() &&
           llvm::isa<llvm::Function>(variable.getInitializer()->stripPointerCasts());
  });
}

} // namespace

bool translate_indirect_calls(llvm::Module &module) {
  if (!has_indirect_functions(module) && !is_built_without_lto() && !has_unseen_code())
    return false;
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::CallBase *call : list_all<llvm::CallBase>(function)) {
      if (!call->isIndirectCall())
        continue;
      llvm::IRBuilder<> builder(call);
      call->setCalledOperand(call_runtime(builder, "__llvm_omp_indirect_call_lookup", builder.getPtrTy(),
                                          call->getCalledOperand()));
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
