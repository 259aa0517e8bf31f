#pragma once

#include "compiler/passes/analysis/call_graph.h"

namespace ferry::passes {

/// Starts another version of a kernel, whose name has this suffix.
llvm::Function &copy_kernel(llvm::Function &kernel, llvm::StringRef suffix, const CallGraph &graph);

/// Erases the kernel, and returns one in its place that has further parameters.
llvm::Function &replace_with_wider_kernel(llvm::Function &kernel, llvm::ArrayRef<llvm::Type *> more);

} // namespace ferry::passes
