// Tells the wrappers that link an object how it was compiled.
#include "compiler/compat/llvm.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "compiler/unit.h"
#include "include/contract/stamps.h"

namespace ferry::passes {

bool stamp_object(llvm::Module &module) {
  using contract::ObjectStamp;
  const Unit unit = read_unit(module).value();
  ObjectStamp stamp{.llvm = compat::llvm_version};
  if (unit.is_fortran)
    stamp.flags |= ObjectStamp::fortran;
  if (unit.has_device_code)
    stamp.flags |= ObjectStamp::device_code;
  if (unit.uses_llvm_runtime)
    stamp.flags |= ObjectStamp::llvm_runtime;
  if (is_built_without_lto())
    stamp.flags |= ObjectStamp::without_lto;
  llvm::Constant *zero = llvm::IRBuilder<>(module.getContext()).getInt8(0);
  auto *symbol = new llvm::GlobalVariable(module, zero->getType(), /*isConstant=*/true,
                                          llvm::GlobalValue::WeakODRLinkage, zero, stamp.symbol());
  symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
  symbol->setComdat(module.getOrInsertComdat(stamp.symbol()));
  return true;
}

} // namespace ferry::passes
