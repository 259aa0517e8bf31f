// Clang links NVIDIA's maths functions into each file, to be inlined at once. Most have branches, and then
// the optimiser can merge only parts of two equal calls, and keeps those parts in registers. So they stay
// calls until the file has been optimised.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <numbers>

namespace ferry::passes {
namespace {

constexpr llvm::StringLiteral library_prefix = "__nv_";
constexpr const char *delayed = "ferry-delayed-inlining";

bool is_pure_with_branches(const llvm::Function &function) {
  // A few functions branch only on a compile-time setting, and then fold to one instruction.
  constexpr unsigned fewest_instructions = 40;
  return function.getName().starts_with(library_prefix) && function.hasLocalLinkage() &&
         function.size() > 1 && function.getInstructionCount() >= fewest_instructions &&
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
  if (operation == "sin") return apply(nvvm_sin_approx_f, operand);
  if (operation == "cos") return apply(nvvm_cos_approx_f, operand);
  if (operation == "log") return times(apply(nvvm_lg2_approx_f, operand), ln2);
  if (operation == "log2") return apply(nvvm_lg2_approx_f, operand);
  if (operation == "log10") return times(apply(nvvm_lg2_approx_f, operand), ln2 / ln10);
  if (operation != "exp") return nullptr;
#if LLVM_VERSION_MAJOR < 22
  return apply(nvvm_ex2_approx_f, times(operand, log2e));
#else
  return builder.CreateUnaryIntrinsic(nvvm_ex2_approx, times(operand, log2e));
#endif
}

/// "sin" for `__nv_sinf` and `llvm.sin.f32`.
llvm::StringRef operation_of(const llvm::Function &callee) {
  llvm::StringRef name = callee.getName();
  const bool is_maths = (name.consume_front(library_prefix) && name.consume_back("f")) ||
                        (name.consume_front("llvm.") && name.consume_back(".f32"));
  return is_maths ? name : "";
}

} // namespace

bool delay_maths_inlining(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) {
    if (!is_pure_with_branches(function)) continue;
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(delayed);
    mark_pure(function);
    for (llvm::User *user : function.users())
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(user);
          call != nullptr && call->getCalledOperand() == &function)
        mark_pure(*call);
    changed = true;
  }
  return changed;
}

bool allow_maths_inlining(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module) {
    if (!function.hasFnAttribute(delayed)) continue;
    function.removeFnAttr(delayed);
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
    changed = true;
  }
  return changed;
}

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
