#include "compiler/passes/options.h"

#include <llvm/Support/CommandLine.h>

namespace ferry::passes {
namespace {

llvm::cl::opt<bool> no_lto_option("ferry-no-lto", llvm::cl::desc("The module is one translation unit"));
llvm::cl::opt<bool> llvm_runtime_option("ferry-llvm-runtime", llvm::cl::desc("Leave OpenMP to LLVM"));

} // namespace

bool is_built_without_lto() { return no_lto_option; }
bool uses_llvm_runtime() { return llvm_runtime_option; }

} // namespace ferry::passes
