#include "compiler/passes/analysis/team_variables.h"

#include "compiler/passes/ir.h"

namespace ferry::passes {

llvm::Constant *add_team_variable(llvm::Function &kernel, llvm::Type *type, llvm::Align alignment) {
  auto *variable = new llvm::GlobalVariable(
      *kernel.getParent(), type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
      llvm::UndefValue::get(type), "team_variable", nullptr, llvm::GlobalValue::NotThreadLocal, shared_space);
  variable->setAlignment(alignment);
  return llvm::ConstantExpr::getAddrSpaceCast(variable, llvm::PointerType::get(kernel.getContext(), 0));
}

void make_team_variable(llvm::AllocaInst &variable) {
  llvm::Type *bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(variable.getContext()),
                                           std::max<std::uint64_t>(size_of(variable).value(), 1));
  replace_variable(variable, add_team_variable(*variable.getFunction(), bytes, variable.getAlign()));
}

} // namespace ferry::passes
