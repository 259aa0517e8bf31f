// Says in a module that it is flang's. The host learns that the image has Fortran, and both runtimes learn
// which kernels must run in the contract's solo mode.
#include "compiler/passes/passes.h"
#include "runtime/device/contract.h"

#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

void mark_if_solo(llvm::GlobalVariable &environment) {
  // A kernel's environment starts with its configuration, of which these are two fields.
  constexpr unsigned mode_field = 2, reduction_slots_field = 8;
  llvm::Constant *value = environment.getInitializer();
  const llvm::Constant *configuration = value->getAggregateElement(0U);
  const auto mode =
      llvm::cast<llvm::ConstantInt>(configuration->getAggregateElement(mode_field))->getZExtValue();
  if (contract::mode_of(mode, contract::solo_mark) != contract::Mode::solo) return;
  llvm::Constant *mark =
      llvm::ConstantInt::getSigned(llvm::Type::getInt32Ty(value->getContext()), contract::solo_mark);
  environment.setInitializer(
      llvm::ConstantFoldInsertValueInstruction(value, mark, {0, reduction_slots_field}));
}

void define_fortran_mark(llvm::Module &module) {
  constexpr unsigned global_space = 1;
  llvm::Type *type = llvm::Type::getInt32Ty(module.getContext());
  auto *mark = new llvm::GlobalVariable(module, type, /*isConstant=*/false, llvm::GlobalValue::WeakAnyLinkage,
                                        llvm::ConstantInt::get(type, 1), contract::fortran_mark, nullptr,
                                        llvm::GlobalValue::NotThreadLocal, global_space);
  mark->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  llvm::appendToUsed(module, {mark});
}

} // namespace

bool mark_fortran_kernels(llvm::Module &module) {
  if (module.getNamedGlobal(contract::fortran_mark) != nullptr) return false;
  define_fortran_mark(module);
  if (llvm::Function *start = module.getFunction("__kmpc_target_init"))
    for (llvm::User *call : start->users())
      mark_if_solo(*llvm::cast<llvm::GlobalVariable>(call->getOperand(0)->stripPointerCasts()));
  return true;
}

} // namespace ferry::passes
