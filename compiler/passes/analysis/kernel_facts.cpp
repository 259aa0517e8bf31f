#include "compiler/passes/analysis/kernel_facts.h"

#include "compiler/compat/llvm.h"
#include "compiler/passes/ir.h"

#include <bit>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace ferry::passes {
namespace {

using FactWords = std::array<std::uint32_t, sizeof(contract::KernelFacts) / sizeof(std::uint32_t)>;

std::string facts_name(const llvm::Function &kernel) {
  return kernel.getName().str() + contract::kernel_facts_suffix;
}

} // namespace

KernelEnvironment::KernelEnvironment(const llvm::GlobalVariable &variable) {
  const llvm::Constant *configuration = variable.getInitializer()->getAggregateElement(0U);
  llvm::Type *byte = llvm::Type::getInt8Ty(variable.getContext());
  llvm::Type *word = llvm::Type::getInt32Ty(variable.getContext());
  const std::array known_fields{byte, byte, byte, word, word, word, word, word, word};
  require(configuration != nullptr && configuration->getType()->subtypes().equals(known_fields));
  const auto bound = [configuration](unsigned index) {
    const std::int64_t value =
        expect<llvm::ConstantInt>(configuration->getAggregateElement(index))->getSExtValue();
    return static_cast<unsigned>(std::max<std::int64_t>(value, 0));
  };
  mode_bits = bound(2);
  min_threads = bound(3);
  max_threads = bound(4);
}

void write_kernel_facts(llvm::Function &kernel, const contract::KernelFacts &facts) {
  llvm::Module &module = *kernel.getParent();
  const auto words = std::bit_cast<FactWords>(facts);
  llvm::Constant *value = llvm::ConstantDataArray::get(module.getContext(), llvm::ArrayRef(words));
  if (facts.max_threads != 0)
    compat::set_launch_bounds(kernel, facts.max_threads);
  if (llvm::GlobalVariable *known = module.getNamedGlobal(facts_name(kernel)))
    return known->setInitializer(value);
  add_host_visible(module, facts_name(kernel), value);
}

void erase_kernel_facts(llvm::Function &kernel) {
  llvm::Module &module = *kernel.getParent();
  llvm::GlobalVariable *facts = module.getNamedGlobal(facts_name(kernel));
  llvm::removeFromUsedLists(module, [facts](const llvm::Constant *kept) { return kept == facts; });
  erase_if_unused(facts);
}

bool has_kernel_facts(const llvm::Function &kernel) {
  return kernel.getParent()->getNamedGlobal(facts_name(kernel)) != nullptr;
}

contract::KernelFacts read_kernel_facts(const llvm::Function &kernel) {
  const llvm::Constant *value = kernel.getParent()->getNamedGlobal(facts_name(kernel))->getInitializer();
  FactWords words{};
  for (const auto &[index, word] : llvm::enumerate(words))
    word = expect<llvm::ConstantInt>(value->getAggregateElement(index))->getZExtValue();
  return std::bit_cast<contract::KernelFacts>(words);
}

} // namespace ferry::passes
