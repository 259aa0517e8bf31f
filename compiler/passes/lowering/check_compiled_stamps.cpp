// Refuses to link GPU code that uses OpenMP, unless this release's passes have compiled it. The wrappers
// check their inputs first, but a build may link without them.
#include "compiler/passes/analysis/known_calls.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/stamps.h"
#include "support/base/error.h"
#include "support/base/kernel_name.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace ferry::passes {
namespace {

bool uses_openmp(llvm::Function &function) {
  return is_kernel(function) ||
         llvm::any_of(list_all<llvm::CallBase>(function), [](const llvm::CallBase *call) {
           return name_starts_with_any(*call->getCalledOperand(), {"__kmpc_", "__ferry_"});
         });
}

std::string describe_origin(const llvm::Function &function) {
  if (const llvm::DISubprogram *source = function.getSubprogram())
    return source->getUnit()->getFilename().str();
  return fmt::format("the file that has '{}'", read_kernel_name(function.getName()).function);
}

} // namespace

bool check_compiled_stamps(llvm::Module &module) {
  if (is_built_without_lto())
    return false;
  for (llvm::Function &function : module)
    if (function.getFnAttributeAsParsedInteger(contract::compiled_stamp) != contract::version &&
        uses_openmp(function))
      throw Error(
          fmt::format("plain clang or another release of Ferry has compiled {}", describe_origin(function)) +
          help("rebuild it with this release"));
  return false;
}

} // namespace ferry::passes
