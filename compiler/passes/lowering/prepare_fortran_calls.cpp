// Gives flang's modules what clang's have from their front end, or from the first passes.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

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
    if (is_kernel(function))
      function.addFnAttr(attribute::fortran);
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

} // namespace ferry::passes
