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

/// By record, a file that has it.
llvm::StringMap<llvm::StringRef> list_layouts(const llvm::Module &module, const char *stamp) {
  llvm::StringMap<llvm::StringRef> files;
  if (const llvm::NamedMDNode *nodes = module.getNamedMetadata(stamp))
    for (const llvm::MDNode *node : nodes->operands())
      files[expect<llvm::MDString>(node->getOperand(0).get())->getString()] =
          expect<llvm::MDString>(node->getOperand(1).get())->getString();
  return files;
}

void check_layouts(const llvm::Module &module) {
  const llvm::StringMap<llvm::StringRef> own = list_layouts(module, contract::own_layouts_stamp);
  for (const auto &[record, file] : list_layouts(module, contract::host_layouts_stamp))
    if (own.contains(record))
      throw Error(fmt::format("'{}' has the host's layout in the GPU code of {}, but its own in that of {}",
                              record.rsplit(' ').first.str(), file.str(), own.lookup(record).str()) +
                  help("give it the same members for the host and the GPU"));
}

} // namespace

bool check_compiled_stamps(llvm::Module &module) {
  if (is_built_without_lto())
    return false;
  check_layouts(module);
  for (llvm::Function &function : module)
    if (function.getFnAttributeAsParsedInteger(contract::compiled_stamp) != contract::version &&
        uses_openmp(function))
      throw Error(
          fmt::format("plain clang or another release of Ferry has compiled {}", describe_origin(function)) +
          help("rebuild it with this release"));
  return false;
}

} // namespace ferry::passes
