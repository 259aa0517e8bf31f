// Names the kernels that Ferry's `nvlink` is to report on. The request is kept in the object, since a build
// may give the option to the compiler alone.
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/images.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace ferry::passes {

bool request_kernel_reports(llvm::Module &module) {
  if (!reports_kernels())
    return false;
  for (const llvm::Function *kernel : list_kernels(module)) {
    const std::string name = kernel->getName().str() + contract::report_request_suffix;
    if (kernel->hasFnAttribute(attribute::specialized) || module.getNamedGlobal(name) != nullptr)
      continue;
    const llvm::DISubprogram *source = kernel->getSubprogram();
    add_host_visible(module, name,
                     llvm::ConstantDataArray::getString(module.getContext(),
                                                        source != nullptr ? source->getFilename() : ""));
  }
  return true;
}

} // namespace ferry::passes
