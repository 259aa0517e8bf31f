// Clang 19 and 22 note the newest CUDA version that they know. Nothing reads that after the front end, and
// the link warns when objects of two clangs disagree on it. So it is removed.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool drop_toolkit_version(llvm::Module &module) { return erase_module_flag(module, "SDK Version"); }

} // namespace ferry::passes
