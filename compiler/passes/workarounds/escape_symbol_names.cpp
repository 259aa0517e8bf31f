// The back end of LLVM 19 and 22 aborts on a function or variable whose name is not ASCII.
#include "compiler/passes/passes.h"
#include "include/contract/ptx_names.h"

namespace ferry::passes {

bool escape_symbol_names(llvm::Module &module) {
  bool changed = false;
  for (llvm::GlobalValue &symbol : module.global_values())
    if (const std::string plain = to_ptx_name(symbol.getName()); plain != symbol.getName()) {
      symbol.setName(plain);
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
