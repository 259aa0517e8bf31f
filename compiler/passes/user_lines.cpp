// PTX gives an instruction one line, and not the calls through which it was inlined. For code from a
// library's header, the useful one is the user's line that called it.
#include "compiler/passes/passes.h"
#include "support/library_paths.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ferry::passes {
namespace {

bool is_in_library(const llvm::DILocation &location) {
  // The compiler may have split an absolute path where it leaves the working folder.
  const llvm::StringRef name = location.getFilename();
  return is_library_source(name.starts_with("/") ? name.str() : (location.getDirectory() + "/" + name).str());
}

} // namespace

bool attribute_to_user_lines(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      llvm::DILocation *const own = instruction.getDebugLoc().get(), *location = own;
      while (location != nullptr && is_in_library(*location)) location = location->getInlinedAt();
      if (location == nullptr || location == own || instruction.isDebugOrPseudoInst()) continue;
      instruction.setDebugLoc(location);
      changed = true;
    }
  return changed;
}

} // namespace ferry::passes
