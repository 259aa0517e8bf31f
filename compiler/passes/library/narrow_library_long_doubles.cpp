// A GPU has no `long double`. The C++ library uses it within some functions whose arguments and results are
// narrower, as <random> does, and there `double` serves as well.
#include "compiler/passes/analysis/long_doubles.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/Cloning.h>

namespace ferry::passes {
namespace {

/// Whether the function is in namespace std, judging by its mangled name.
bool is_of_library(const llvm::Function &function) {
  return llvm::any_of(std::array{"_ZSt", "_ZNSt", "_ZNKSt"},
                      [&](const char *prefix) { return function.getName().starts_with(prefix); });
}

void inline_long_callees(llvm::Function &function) {
  for (auto pending = list_all<llvm::CallBase>(function); !pending.empty();) {
    llvm::CallBase &call = *pending.pop_back_val();
    llvm::InlineFunctionInfo inlined;
    if (const llvm::Function *callee = call.getCalledFunction();
        callee != nullptr && !callee->isDeclaration() && passes_long(*callee) && is_of_library(*callee) &&
        llvm::InlineFunction(call, inlined).isSuccess())
      pending.append(inlined.InlinedCallSites);
  }
}

/// Memory that other code may read has the host's format, so only the function's own plain variables will do.
bool can_narrow(const llvm::Instruction &instruction) {
  if (const auto *variable =
          llvm::dyn_cast_or_null<llvm::AllocaInst>(llvm::getLoadStorePointerOperand(&instruction)))
    return llvm::all_of(variable->users(), [variable](const llvm::User *user) {
      return llvm::getLoadStorePointerOperand(user) == variable ||
             expect<llvm::Instruction>(user)->isLifetimeStartOrEnd();
    });
  if (const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    const llvm::Function *callee = call->getCalledFunction();
    return callee != nullptr && callee->isDeclaration() && call->getType()->isFloatingPointTy() &&
           is_long(call->getType()) && (callee->isIntrinsic() || callee->getName().ends_with("l"));
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::FCmpInst, llvm::PHINode, llvm::SelectInst,
                   llvm::CastInst>(instruction) &&
         !llvm::isa<llvm::BitCastInst>(instruction);
}

/// The instruction's operands and result have been changed to `double` already.
void adapt_to_double(llvm::Instruction &instruction) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Value *replacement = nullptr;
  if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(instruction)) {
    replacement = builder.CreateFPCast(instruction.getOperand(0), instruction.getType());
  } else if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    const llvm::SmallVector<llvm::Value *> arguments(call->args());
    const llvm::Function &callee = *call->getCalledFunction();
    replacement = callee.isIntrinsic()
                      ? builder.CreateIntrinsic(builder.getDoubleTy(), callee.getIntrinsicID(), arguments)
                      : call_runtime(builder, callee.getName().drop_back(), builder.getDoubleTy(), arguments);
  }
  if (replacement == nullptr)
    return;
  instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

bool narrow_function(llvm::Function &function) {
  if (!is_of_library(function) || passes_long(function) ||
      llvm::none_of(llvm::instructions(function), uses_long))
    return false;
  inline_long_callees(function);
  const llvm::SmallVector<llvm::Instruction *> users(
      llvm::make_pointer_range(llvm::make_filter_range(llvm::instructions(function), uses_long)));
  if (!llvm::all_of(users, [](const llvm::Instruction *user) { return can_narrow(*user); }))
    return true;
  for (llvm::Instruction *user : users) {
    if (is_long(user->getType()))
      user->mutateType(llvm::Type::getDoubleTy(function.getContext()));
    for (llvm::Use &operand : user->operands())
      if (const auto *constant = llvm::dyn_cast<llvm::ConstantFP>(operand);
          constant != nullptr && is_long(constant->getType())) {
        llvm::APFloat value = constant->getValueAPF();
        bool is_rounded = false;
        value.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &is_rounded);
        operand.set(llvm::ConstantFP::get(function.getContext(), value));
      }
  }
  for (llvm::Instruction *user : users)
    adapt_to_double(*user);
  return true;
}

} // namespace

bool narrow_library_long_doubles(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    changed |= narrow_function(function);
  return changed;
}

} // namespace ferry::passes
