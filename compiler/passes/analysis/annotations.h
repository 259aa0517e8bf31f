// The annotations of include/contract/annotations.h that carry numbers.
#pragma once

#include <llvm/IR/Instructions.h>

namespace ferry::passes {

using AnnotationNumbers = llvm::SmallVector<std::uint64_t, 3>;

/// Empty unless the call states this annotation.
AnnotationNumbers read_annotation(const llvm::CallInst &call, llvm::StringRef annotation);

} // namespace ferry::passes
