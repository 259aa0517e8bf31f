// Flang writes maths as LLVM's intrinsics, many of which the GPU back end lacks. They become calls into
// runtime/device/fortran.gpu.cpp: llvm.sin.f64 calls __ferry_sin_f64.
#include "compiler/passes/passes.h"

#include <llvm/IR/Module.h>

namespace ferry::passes {
namespace {

/// By name, since older versions of LLVM do not have all of them as intrinsics.
bool is_missing_on_gpu(llvm::StringRef operation) {
  static constexpr std::array missing{"sin",  "cos",   "tan",   "asin", "acos",  "atan",  "sinh",
                                      "cosh", "tanh",  "atan2", "exp",  "exp2",  "exp10", "log",
                                      "log2", "log10", "pow",   "powi", "ldexp", "lround"};
  return llvm::is_contained(missing, operation);
}

} // namespace

bool call_fortran_maths(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &intrinsic : llvm::make_early_inc_range(module)) {
    llvm::StringRef name = intrinsic.getName();
    if (!name.consume_front("llvm.") || !is_missing_on_gpu(name.split('.').first)) continue;
    std::string replacement = "__ferry_" + name.str();
    std::ranges::replace(replacement, '.', '_');
    intrinsic.replaceAllUsesWith(
        module.getOrInsertFunction(replacement, intrinsic.getFunctionType(), intrinsic.getAttributes())
            .getCallee());
    intrinsic.eraseFromParent();
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
