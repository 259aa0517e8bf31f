// Gives the lanes their first iterations in the free loops that flatten_free_loops has left.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool resolve_first_iterations(llvm::Module &module) {
  const auto calls = calls_to(module, query::first_iteration);
  for (llvm::CallInst *call : calls)
    replace_instruction(*call, call->getArgOperand(call->arg_size() - 1));
  return !calls.empty();
}

} // namespace ferry::passes
