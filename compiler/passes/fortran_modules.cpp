// Gives flang's modules what clang's have from their front end, or from the first passes.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/specialized_kernel.h"
#include "runtime/device/contract.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

/// C has these names too, and passes their arguments in another way.
bool is_complex_function(llvm::StringRef name) {
  static constexpr std::array names{"cabs",  "csqrt", "cexp",   "clog",   "cpow",  "csin",
                                    "ccos",  "ctan",  "csinh",  "ccosh",  "ctanh", "casin",
                                    "cacos", "catan", "casinh", "cacosh", "catanh"};
  name.consume_back("f");
  return llvm::is_contained(names, name);
}

void mark_thread_loops(llvm::Module &module) {
  for (llvm::CallInst *call : calls_to(module, query::thread_loop)) {
    const llvm::DominatorTree tree(*call->getFunction());
    const llvm::LoopInfo loops(tree);
    // A body that always stops leaves no loop.
    if (llvm::Loop *loop = loops.getLoopFor(call->getParent()))
      llvm::addStringMetadataToLoop(loop, thread_loop_mark);
    call->eraseFromParent();
  }
}

} // namespace

bool prepare_fortran_calls(llvm::Module &module) {
  mark_thread_loops(module);
  for (llvm::Function &function : module) {
    const llvm::StringRef name = function.getName();
    if (function.isDeclaration() && is_complex_function(name)) {
      function.setName("__ferry_fortran_" + name.str());
    } else if (name == query::loop_form) {
      function.setDoesNotAccessMemory();
      function.setWillReturn();
      function.setDoesNotThrow();
    } else if (!function.isIntrinsic() && !name.starts_with("_Fortran") && name != "malloc" &&
               name != "free") {
      // The function may contain a barrier.
      function.setConvergent();
    }
  }
  // PTX has no dots in its names. The new name is that of the lock for C's `critical` of the same name.
  for (llvm::GlobalVariable &variable : module.globals())
    if (llvm::StringRef name = variable.getName();
        name.consume_front(".gomp_critical_user_") && name.consume_back(".var"))
      variable.setName("_gomp_critical_user_" + name.str() + "$var");
  return true;
}

/// Flang gives its variables no alignment. The optimiser then takes a large one to be aligned to 16 bytes,
/// but the code generator declares it with its element's alignment, and a wide access would fault.
bool align_static_variables(llvm::Module &module) {
  bool changed = false;
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.hasInitializer() && !variable.getAlign() && !variable.hasAppendingLinkage()) {
      variable.setAlignment(module.getDataLayout().getPreferredAlign(&variable));
      changed = true;
    }
  return changed;
}

bool mark_fortran_image(llvm::Module &module) {
  if (module.getNamedGlobal(contract::fortran_mark) != nullptr) return false;
  llvm::appendToUsed(module, {add_host_visible(module, contract::fortran_mark,
                                               llvm::IRBuilder<>(module.getContext()).getInt32(1))});
  return true;
}

} // namespace ferry::passes
