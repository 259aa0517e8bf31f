// A link-time optimisation of the host's code or of the CPU image runs without this plugin, which could stop
// LLVM's OpenMP optimiser there (disabled_llvm_passes.h). That pass skips a module which lacks this flag.
#include "compiler/passes/ir.h"
#include "compiler/passes/passes.h"

namespace ferry::passes {

bool drop_openmp_flag(llvm::Module &module) { return erase_module_flag(module, "openmp"); }

} // namespace ferry::passes
