#include "compiler/passes/analysis/kernel_entries.h"

#include "compiler/passes/ir.h"

namespace ferry::passes {

std::vector<KernelEntry> list_kernel_entries(const llvm::Module &module) {
  constexpr unsigned kind = 0;
  constexpr unsigned device = 1;
  constexpr unsigned inode = 2;
  constexpr unsigned line = 4;
  constexpr unsigned number = 6;
  std::vector<KernelEntry> kernels;
  const llvm::NamedMDNode *entries = module.getNamedMetadata("omp_offload.info");
  if (entries == nullptr)
    return kernels;
  for (const llvm::MDNode *entry : entries->operands()) {
    const auto field = [entry](unsigned index) {
      require(index < entry->getNumOperands());
      const llvm::Constant *value =
          expect<llvm::ConstantAsMetadata>(entry->getOperand(index).get())->getValue();
      return expect<llvm::ConstantInt>(value)->getZExtValue();
    };
    const bool is_kernel = field(kind) == 0;
    if (is_kernel)
      kernels.push_back({field(device), field(inode), field(line), field(number)});
  }
  return kernels;
}

} // namespace ferry::passes
