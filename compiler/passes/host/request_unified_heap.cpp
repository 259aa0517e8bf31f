// Makes an object that requires unified shared memory ask the link for Ferry's heap. The comment in
// runtime/unified/heap/requirement.cpp explains how.
#include "compiler/compat/llvm.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "include/contract/layouts.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

bool requires_unified_memory(const llvm::GlobalVariable &entry) {
  if (entry.getSection() != compat::offload_entries.section || !entry.hasInitializer() ||
      !llvm::isa<llvm::ConstantStruct>(entry.getInitializer()))
    return false;
  const auto has_bit = [&entry](unsigned field, std::uint64_t bit) {
    const auto *value =
        llvm::dyn_cast_or_null<llvm::ConstantInt>(entry.getInitializer()->getAggregateElement(field));
    return value != nullptr && (value->getZExtValue() & bit) != 0;
  };
  return has_bit(compat::offload_entries.flags_field, abi::OffloadEntry::requirements) &&
         has_bit(compat::offload_entries.data_field, abi::requires_unified_shared_memory);
}

} // namespace

bool request_unified_heap(llvm::Module &module) {
  if (llvm::none_of(module.globals(), requires_unified_memory))
    return false;
  auto *symbol = expect<llvm::Constant>(
      module
          .getOrInsertFunction("__ferry_requires_unified_memory", llvm::Type::getVoidTy(module.getContext()))
          .getCallee());
  llvm::appendToUsed(module,
                     new llvm::GlobalVariable(module, symbol->getType(), /*isConstant=*/true,
                                              llvm::GlobalValue::PrivateLinkage, symbol, "ferry.unified"));
  return true;
}

} // namespace ferry::passes
