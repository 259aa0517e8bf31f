// Flang ignores a module's `requires` directive in a file that has nothing but modules.
#include "compiler/flang/steps.h"

namespace ferry::fortran {

void apply_module_requirements(mlir::ModuleOp module, CompilerInstance &compiler) {
  auto offload = llvm::cast<omp::OffloadModuleInterface>(*module);
  if (has_unified_module(compiler))
    offload.setRequires(offload.getRequires() | omp::ClauseRequires::unified_shared_memory);
}

} // namespace ferry::fortran
