// Makes an object that requires unified shared memory ask the link for Ferry's heap. The comment in
// heap/requirement.cpp explains how.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "runtime/abi/layouts.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

bool requires_unified_memory(const llvm::GlobalVariable &entry) {
  constexpr bool is_versioned = LLVM_VERSION_MAJOR >= 20;
  // The places of the fields in `abi::OffloadEntry` or `abi::UnversionedEntry`.
  constexpr unsigned flags = 3, data = is_versioned ? 7 : 4;
  if (entry.getSection() != (is_versioned ? "llvm_offload_entries" : "omp_offloading_entries") ||
      !entry.hasInitializer() || !llvm::isa<llvm::ConstantStruct>(entry.getInitializer()))
    return false;
  const auto has_bit = [&entry](unsigned field, std::uint64_t bit) {
    const auto *value =
        llvm::dyn_cast_or_null<llvm::ConstantInt>(entry.getInitializer()->getAggregateElement(field));
    return value != nullptr && (value->getZExtValue() & bit) != 0;
  };
  return has_bit(flags, abi::OffloadEntry::requirements) &&
         has_bit(data, abi::requires_unified_shared_memory);
}

} // namespace

bool request_unified_heap(llvm::Module &module) {
  if (llvm::none_of(module.globals(), requires_unified_memory)) return false;
  auto *symbol = llvm::cast<llvm::Constant>(
      module
          .getOrInsertFunction("__ferry_requires_unified_memory", llvm::Type::getVoidTy(module.getContext()))
          .getCallee());
  llvm::appendToUsed(module,
                     new llvm::GlobalVariable(module, symbol->getType(), /*isConstant=*/true,
                                              llvm::GlobalValue::PrivateLinkage, symbol, "ferry.unified"));
  return true;
}

} // namespace ferry::passes
