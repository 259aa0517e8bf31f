#include "compiler/passes/analysis/vtable_keys.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>

namespace ferry::passes {

llvm::SmallVector<llvm::GlobalValue *> list_functions_by_word(llvm::GlobalVariable &table) {
  constexpr unsigned word_size = 8;
  const llvm::DataLayout &layout = table.getParent()->getDataLayout();
  llvm::Type *word = llvm::Type::getInt64Ty(table.getContext());
  llvm::SmallVector<llvm::GlobalValue *> functions;
  for (std::uint64_t offset = 0; offset < layout.getTypeAllocSize(table.getValueType());
       offset += word_size) {
    const auto *address = llvm::dyn_cast_if_present<llvm::ConstantExpr>(
        llvm::ConstantFoldLoadFromConst(table.getInitializer(), word, llvm::APInt(64, offset), layout));
    // A destructor may be an alias.
    auto *symbol = address != nullptr ? llvm::dyn_cast<llvm::GlobalValue>(address->getOperand(0)) : nullptr;
    functions.push_back(symbol != nullptr && symbol->getValueType()->isFunctionTy() ? symbol : nullptr);
  }
  return functions;
}

} // namespace ferry::passes
