// Clang 19 and 22 note the newest CUDA version that they know. Nothing reads that after the front end, and
// the link warns when objects of two clangs disagree on it. So it is removed.
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool drop_toolkit_version(llvm::Module &module) {
  constexpr llvm::StringLiteral key = "SDK Version";
  if (module.getModuleFlag(key) == nullptr)
    return false;
  llvm::SmallVector<llvm::Module::ModuleFlagEntry> flags;
  module.getModuleFlagsMetadata(flags);
  module.getModuleFlagsMetadata()->clearOperands();
  for (const auto &flag : flags)
    if (flag.Key->getString() != key)
      module.addModuleFlag(flag.Behavior, flag.Key->getString(), flag.Val);
  return true;
}

} // namespace ferry::passes
