#include "compiler/compat/llvm.h"

#include <llvm/Frontend/Offloading/Utility.h>

#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace ferry::compat {

#if LLVM_VERSION_MAJOR < 21

// A kernel's properties are triples of the function, a key and a value, in one list for the module.

namespace {

llvm::NamedMDNode &list_of_properties(llvm::Function &kernel) {
  return *kernel.getParent()->getOrInsertNamedMetadata("nvvm.annotations");
}

bool is_property_of(const llvm::MDNode &property, const llvm::Function &kernel) {
  return llvm::mdconst::dyn_extract_or_null<llvm::Function>(property.getOperand(0)) == &kernel;
}

llvm::Metadata *make_number(llvm::LLVMContext &context, unsigned value) {
  return llvm::ConstantAsMetadata::get(llvm::IRBuilder<>(context).getInt32(value));
}

} // namespace

void set_launch_bounds(llvm::Function &kernel, unsigned threads) {
  for (llvm::MDNode *property : list_of_properties(kernel).operands())
    if (is_property_of(*property, kernel) && property->getOperand(1).equalsStr("maxntidx"))
      property->replaceOperandWith(2, make_number(kernel.getContext(), threads));
}

void set_resident_blocks(llvm::Function &kernel, unsigned blocks) {
  llvm::LLVMContext &context = kernel.getContext();
  list_of_properties(kernel).addOperand(
      llvm::MDNode::get(context, {llvm::ValueAsMetadata::get(&kernel),
                                  llvm::MDString::get(context, "minctasm"), make_number(context, blocks)}));
}

void copy_kernel_properties(llvm::Function &kernel, llvm::Function &clone) {
  llvm::NamedMDNode &properties = list_of_properties(kernel);
  for (const llvm::MDNode *property : llvm::to_vector(properties.operands())) {
    if (!is_property_of(*property, kernel))
      continue;
    llvm::SmallVector<llvm::Metadata *> parts(property->operands());
    parts[0] = llvm::ValueAsMetadata::get(&clone);
    properties.addOperand(llvm::MDNode::get(kernel.getContext(), parts));
  }
}

void upgrade_kernel_properties(llvm::Module & /*module*/) {}

#else

// A kernel's properties are its calling convention and its attributes.

void set_launch_bounds(llvm::Function &kernel, unsigned threads) {
  kernel.addFnAttr("nvvm.maxntid", std::to_string(threads));
}

void set_resident_blocks(llvm::Function &kernel, unsigned blocks) {
  kernel.addFnAttr("nvvm.minctasm", std::to_string(blocks));
}

void copy_kernel_properties(llvm::Function & /*kernel*/, llvm::Function & /*clone*/) {}

void upgrade_kernel_properties(llvm::Module &module) { llvm::UpgradeNVVMAnnotations(module); }

#endif

llvm::Value *approximate_exp2(llvm::IRBuilderBase &builder, llvm::Value *exponent) {
#if LLVM_VERSION_MAJOR < 22
  return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_ex2_approx_f, {}, exponent);
#else
  return builder.CreateUnaryIntrinsic(llvm::Intrinsic::nvvm_ex2_approx, exponent);
#endif
}

void add_offload_entry(llvm::GlobalVariable &variable, llvm::StringRef name) {
  llvm::Module &module = *variable.getParent();
  const std::uint64_t size = module.getDataLayout().getTypeAllocSize(variable.getValueType());
#if LLVM_VERSION_MAJOR >= 20
  llvm::offloading::emitOffloadingEntry(module, llvm::object::OFK_OpenMP, &variable, name, size, /*Flags=*/0,
                                        /*Data=*/0);
#else
  llvm::offloading::emitOffloadingEntry(module, &variable, name, size, /*Flags=*/0, /*Data=*/0,
                                        offload_entries.section);
#endif
}

} // namespace ferry::compat
