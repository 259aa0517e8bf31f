// Flang compiles `private` and `firstprivate` on a target construct only under an experimental option. But
// the same option lets its semantic analysis choose variables to make firstprivate, and in an internal
// procedure it chooses mapped variables and whole arrays too. So the option is on only after that analysis.
#include "compiler/fortran/steps.h"
#include "support/imports.h"

#include <flang/Support/Flags.h>

namespace ferry::fortran {
namespace {

/// Flang makes the module when it has analyzed the file and begins to lower it.
mlir::ModuleOp create_module(mlir::Location location, std::optional<llvm::StringRef> name) {
  enableDelayedPrivatizationStaging = true;
  return mlir::ModuleOp::create(location, name);
}

} // namespace

void allow_private_clauses() {
  enableDelayedPrivatizationStaging = false;
  const Import module_creation{"_ZN4mlir8ModuleOp6createENS_8LocationESt8optionalIN4llvm9StringRefEE",
                               reinterpret_cast<void *>(create_module)};
  redirect_others_imports({&module_creation, 1});
}

} // namespace ferry::fortran
