// Leaves to one thread each free loop that map_free_loops has not given to lanes.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/free_loops.h"

namespace ferry::passes {

bool resolve_free_loops(llvm::Module &module) {
  namespace free_loop = contract::free_loop;
  const auto starts = calls_to(module, free_loop::enter);
  for (llvm::CallInst *total : calls_to(module, free_loop::total))
    replace_instruction(*total, total->getArgOperand(0));
  replace_calls(calls_to(module, free_loop::leave), 0);
  replace_calls(calls_to(module, free_loop::step), 1);
  replace_calls(starts, 0);
  return !starts.empty();
}

} // namespace ferry::passes
