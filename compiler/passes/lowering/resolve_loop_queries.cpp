// Gives the general form to every combined loop for which no specialized version has chosen another.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/specialization.h"

namespace ferry::passes {

bool resolve_loop_queries(llvm::Module &module) {
  static_assert(static_cast<unsigned>(contract::LoopForm::general) == 0);
  for (const char *name : {query::loop_form, query::loop_needs, query::fixed_block_size})
    replace_calls(calls_to(module, name), 0);
  return true;
}

} // namespace ferry::passes
