// Clang links NVIDIA's maths functions into each file, to be inlined at once. Most have branches, and then
// the optimiser can merge only parts of two equal calls, and keeps those parts in registers. So they stay
// calls until the file has been optimised.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {
namespace {

bool is_pure_with_branches(const llvm::Function &function) {
  // A few functions branch only on a compile-time setting, and then fold to one instruction.
  constexpr unsigned fewest_instructions = 40;
  return function.getName().starts_with("__nv_") && function.hasLocalLinkage() && function.size() > 1 &&
         function.getInstructionCount() >= fewest_instructions &&
         function.getReturnType()->isFloatingPointTy() &&
         llvm::none_of(function.args(),
                       [](const llvm::Argument &argument) { return argument.getType()->isPointerTy(); });
}

template <class FunctionOrCall> void mark_pure(FunctionOrCall &marked) {
  marked.setDoesNotAccessMemory();
  marked.setDoesNotThrow();
  marked.setNotConvergent();
  marked.addFnAttr(llvm::Attribute::WillReturn);
}

} // namespace

bool delay_maths_inlining(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) {
    if (!is_pure_with_branches(function))
      continue;
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(attribute::delayed_inlining);
    mark_pure(function);
    for (llvm::User *user : function.users())
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(user);
          call != nullptr && call->getCalledOperand() == &function)
        mark_pure(*call);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
