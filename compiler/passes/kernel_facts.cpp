#include "compiler/passes/kernel_facts.h"

#include "compiler/passes/ir.h"

#include <bit>

namespace ferry::passes {
namespace {

using FactWords = std::array<std::uint32_t, sizeof(contract::KernelFacts) / sizeof(std::uint32_t)>;

std::string facts_name(const llvm::Function &kernel) {
  return kernel.getName().str() + contract::kernel_facts_suffix;
}

void set_launch_bounds(llvm::Function &kernel, unsigned threads) {
#if LLVM_VERSION_MAJOR < 21
  llvm::NamedMDNode *annotations = kernel.getParent()->getNamedMetadata("nvvm.annotations");
  if (annotations == nullptr) return;
  for (llvm::MDNode *annotation : annotations->operands())
    if (llvm::mdconst::dyn_extract_or_null<llvm::Function>(annotation->getOperand(0)) == &kernel &&
        annotation->getOperand(1).equalsStr("maxntidx"))
      annotation->replaceOperandWith(
          2, llvm::ConstantAsMetadata::get(llvm::IRBuilder<>(kernel.getContext()).getInt32(threads)));
#else
  kernel.addFnAttr("nvvm.maxntid", std::to_string(threads));
#endif
}

} // namespace

KernelEnvironment::KernelEnvironment(const llvm::GlobalVariable &variable) {
  const auto field = [configuration = variable.getInitializer()->getAggregateElement(0U)](unsigned index) {
    return llvm::cast<llvm::ConstantInt>(configuration->getAggregateElement(index))->getSExtValue();
  };
  const auto bound = [&](unsigned index) {
    return static_cast<unsigned>(std::max<std::int64_t>(field(index), 0));
  };
  mode_bits = bound(2);
  min_threads = bound(3);
  max_threads = bound(4);
  reduction_size = bound(7);
  has_solo_mark = field(8) == -1;
}

void set_resident_blocks(llvm::Function &kernel, unsigned blocks) {
#if LLVM_VERSION_MAJOR < 21
  llvm::LLVMContext &context = kernel.getContext();
  kernel.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(llvm::MDNode::get(
          context, {llvm::ValueAsMetadata::get(&kernel), llvm::MDString::get(context, "minctasm"),
                    llvm::ConstantAsMetadata::get(llvm::IRBuilder<>(context).getInt32(blocks))}));
#else
  kernel.addFnAttr("nvvm.minctasm", std::to_string(blocks));
#endif
}

void write_kernel_facts(llvm::Function &kernel, const contract::KernelFacts &facts) {
  llvm::Module &module = *kernel.getParent();
  const auto words = std::bit_cast<FactWords>(facts);
  llvm::Constant *value = llvm::ConstantDataArray::get(module.getContext(), llvm::ArrayRef(words));
  if (facts.max_threads != 0) set_launch_bounds(kernel, facts.max_threads);
  if (llvm::GlobalVariable *known = module.getNamedGlobal(facts_name(kernel)))
    return known->setInitializer(value);
  add_host_visible(module, facts_name(kernel), value);
}

bool has_kernel_facts(const llvm::Function &kernel) {
  return kernel.getParent()->getNamedGlobal(facts_name(kernel)) != nullptr;
}

contract::KernelFacts read_kernel_facts(const llvm::Function &kernel) {
  const llvm::Constant *value = kernel.getParent()->getNamedGlobal(facts_name(kernel))->getInitializer();
  FactWords words{};
  for (const auto &[index, word] : llvm::enumerate(words))
    word = llvm::cast<llvm::ConstantInt>(value->getAggregateElement(index))->getZExtValue();
  return std::bit_cast<contract::KernelFacts>(words);
}

} // namespace ferry::passes
