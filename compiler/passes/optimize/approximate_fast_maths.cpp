// Under -ffast-math, some functions of `float` become the GPU's approximate instructions.
#include "compiler/compat/llvm.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <numbers>

namespace ferry::passes {
namespace {

constexpr llvm::StringLiteral library_prefix = "__nv_";

/// What `nvcc --use_fast_math` makes of the call, or null. `powf` is left alone, since its approximation
/// gives no result for a negative base.
llvm::Value *approximate(llvm::CallInst &call, llvm::StringRef operation) {
  using namespace llvm::Intrinsic;
  using namespace std::numbers;
  llvm::IRBuilder<> builder(&call);
  llvm::Value *operand = call.getArgOperand(0);
  const auto apply = [&builder](ID intrinsic, llvm::Value *value) {
    return builder.CreateIntrinsic(intrinsic, {}, value);
  };
  const auto times = [&builder](llvm::Value *value, double factor) {
    return builder.CreateFMul(value, llvm::ConstantFP::get(value->getType(), factor));
  };
  if (operation == "sin")
    return apply(nvvm_sin_approx_f, operand);
  if (operation == "cos")
    return apply(nvvm_cos_approx_f, operand);
  if (operation == "log")
    return times(apply(nvvm_lg2_approx_f, operand), ln2);
  if (operation == "log2")
    return apply(nvvm_lg2_approx_f, operand);
  if (operation == "log10")
    return times(apply(nvvm_lg2_approx_f, operand), ln2 / ln10);
  if (operation != "exp")
    return nullptr;
  return compat::approximate_exp2(builder, times(operand, log2e));
}

/// "sin" for `__nv_sinf` and `llvm.sin.f32`.
llvm::StringRef operation_of(const llvm::Function &callee) {
  llvm::StringRef name = callee.getName();
  const bool is_maths = (name.consume_front(library_prefix) && name.consume_back("f")) ||
                        (name.consume_front("llvm.") && name.consume_back(".f32"));
  return is_maths ? name : "";
}

} // namespace

bool approximate_fast_maths(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::CallInst *call : list_all<llvm::CallInst>(function)) {
      if (call->getCalledFunction() == nullptr || !call->getType()->isFloatTy() || call->arg_size() != 1 ||
          !call->hasApproxFunc())
        continue;
      if (llvm::Value *replacement = approximate(*call, operation_of(*call->getCalledFunction()))) {
        call->replaceAllUsesWith(replacement);
        call->eraseFromParent();
        changed = true;
      }
    }
  return changed;
}

} // namespace ferry::passes
