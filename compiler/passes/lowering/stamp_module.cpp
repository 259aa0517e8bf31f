// Leaves the proof that a module has been through the compilation's passes. A link merges the modules, so
// each function for the GPU gets a stamp too.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"
#include "compiler/unit.h"
#include "include/contract/stamps.h"

namespace ferry::passes {

namespace {

void stamp_layouts(llvm::Module &module, const char *stamp, llvm::ArrayRef<std::string> records) {
  llvm::LLVMContext &context = module.getContext();
  for (const std::string &record : records)
    module.getOrInsertNamedMetadata(stamp)->addOperand(
        llvm::MDNode::get(context, {llvm::MDString::get(context, record),
                                    llvm::MDString::get(context, module.getSourceFileName())}));
}

} // namespace

bool stamp_module(llvm::Module &module) {
  module.addModuleFlag(llvm::Module::Error, contract::compiled_stamp, contract::version);
  if (!is_for_device(module))
    return true;
  const Unit unit = read_unit(module).value();
  stamp_layouts(module, contract::host_layouts_stamp, unit.host_layouts);
  stamp_layouts(module, contract::own_layouts_stamp, unit.own_layouts);
  // Only the devices' front ends read these records, and only the host's.
  for (const char *name : {Unit::metadata_name, "omp_offload.info"})
    if (llvm::NamedMDNode *records = module.getNamedMetadata(name))
      records->eraseFromParent();
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && is_for_gpu(module))
      function.addFnAttr(contract::compiled_stamp, std::to_string(contract::version));
  return true;
}

} // namespace ferry::passes
