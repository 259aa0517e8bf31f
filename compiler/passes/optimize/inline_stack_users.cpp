// A function with an array of run-time size needs the thread's state. Unless it is inlined, that state stays
// in memory, and keeps the kernel from any specialized form.
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/analysis/solo_mode.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool inline_stack_users(llvm::Module &module) {
  constexpr unsigned most_copied_instructions = 2000;
  const CallGraph graph(module);
  bool changed = false;
  for (llvm::Function *function :
       graph.reaching([](const llvm::Function &callee) { return callee.getName() == stack_entry; })) {
    if (function->isDeclaration() || is_kernel(*function) ||
        function->hasFnAttribute(llvm::Attribute::NoInline) ||
        (function->getNumUses() - 1) * function->getInstructionCount() > most_copied_instructions)
      continue;
    function->addFnAttr(llvm::Attribute::AlwaysInline);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
