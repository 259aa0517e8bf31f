// Flang, and the OpenMP optimiser, move code to another function and leave its lines in the old function's
// scope. LLVM then stops the build with "Broken module found". Such a line is kept, as if its code had been
// inlined into the new function.
#include "compiler/passes/passes.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {
namespace {

llvm::DILocation *within(llvm::DISubprogram &home, llvm::DILocation *location) {
  if (location->getInlinedAtScope()->getSubprogram() == &home)
    return location;
  llvm::LLVMContext &context = home.getContext();
  return llvm::DILocation::get(context, location->getLine(), location->getColumn(), location->getScope(),
                               llvm::DILocation::get(context, 0, 0, &home));
}

bool repair_scopes(llvm::Instruction &instruction, llvm::DISubprogram &home) {
  bool changed = false;
  const auto repaired = [&](llvm::Metadata *node) -> llvm::Metadata * {
    auto *location = llvm::dyn_cast_or_null<llvm::DILocation>(node);
    llvm::Metadata *result = location != nullptr ? within(home, location) : node;
    changed |= result != node;
    return result;
  };
  instruction.setDebugLoc(llvm::cast_or_null<llvm::DILocation>(repaired(instruction.getDebugLoc().get())));
  // A loop's node has its first and last lines, and is shared by all the branches back to its start.
  if (llvm::MDNode *loop = instruction.getMetadata(llvm::LLVMContext::MD_loop))
    for (unsigned index = 1; index < loop->getNumOperands(); ++index)
      loop->replaceOperandWith(index, repaired(loop->getOperand(index)));
  return changed;
}

} // namespace

bool repair_line_scopes(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    if (llvm::DISubprogram *home = function.getSubprogram())
      for (llvm::Instruction &instruction : llvm::instructions(function))
        changed |= repair_scopes(instruction, *home);
  return changed;
}

} // namespace ferry::passes
