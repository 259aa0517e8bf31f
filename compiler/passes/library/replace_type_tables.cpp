// Replaces flang's tables of derived types with stand-ins, and keeps the procedures that the host's tables
// and pointers may need. See analysis/vtable_keys.h. The back end of LLVM 22 would also abort on the tables
// of a recursive type, which point at each other.
#include "compiler/passes/analysis/bindings.h"
#include "compiler/passes/analysis/vtable_keys.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

void replace_with_stand_in(llvm::GlobalVariable &table) {
  llvm::Constant *key = llvm::IRBuilder<>(table.getContext()).getInt64(key_of_type(table));
  auto *stand_in =
      new llvm::GlobalVariable(*table.getParent(), key->getType(), /*isConstant=*/true, table.getLinkage(),
                               key, "", &table, llvm::GlobalValue::NotThreadLocal, table.getAddressSpace());
  stand_in->takeName(&table);
  table.replaceAllUsesWith(stand_in);
  table.eraseFromParent();
}

} // namespace

bool replace_type_tables(llvm::Module &module) {
  llvm::SetVector<llvm::GlobalValue *> procedures;
  for (llvm::Function &function : module)
    if (function.hasFnAttribute(attribute::indirect))
      procedures.insert(&function);
  for (llvm::GlobalVariable &variable : llvm::make_early_inc_range(module.globals()))
    if (is_fortran_table(variable, "dt")) {
      replace_with_stand_in(variable);
    } else if (is_fortran_table(variable, "v")) {
      record_bindings(variable);
      for (llvm::GlobalValue *procedure : list_functions_by_word(variable))
        if (procedure != nullptr && !procedure->isDeclaration())
          procedures.insert(procedure);
    }
  for (llvm::GlobalValue *procedure : procedures)
    expect<llvm::Function>(procedure)->addFnAttr(attribute::virtual_key, std::to_string(key_of(*procedure)));
  if (!procedures.empty())
    llvm::appendToUsed(module, procedures.getArrayRef());
  return true;
}

} // namespace ferry::passes
