// PTX gives an instruction one line, and not the calls through which it was inlined. For code from a
// library's header, the useful one is the user's line that called it.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool attribute_to_user_lines(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      llvm::DILocation *const own = instruction.getDebugLoc().get();
      llvm::DILocation *location = find_user_line(own);
      if (location == nullptr || location == own || instruction.isDebugOrPseudoInst())
        continue;
      instruction.setDebugLoc(location);
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
