// The calls whose whole effect is known. An analysis counts any other as unsafe.
#pragma once

#include <llvm/IR/InstrTypes.h>

namespace ferry::passes {

/// An intrinsic whose result depends on its arguments alone, or that means the same on every processor.
bool is_portable_intrinsic(const llvm::Function &function);

/// Assembly that only computes its results from its operands.
bool is_arithmetic_assembly(const llvm::CallBase &call);
/// Assembly that may also wait, trap or read special registers, but neither accesses memory nor calls.
bool is_register_assembly(const llvm::CallBase &call);

/// Whether the test holds for all the assembly in the function.
bool all_assembly_in(const llvm::Function &function, bool (*test)(const llvm::CallBase &));

/// The functions of C, C++ and OpenMP that allocate on the device heap.
bool is_allocation_function(const llvm::Function &function);

bool name_starts_with_any(const llvm::Value &value, llvm::ArrayRef<const char *> prefixes);

} // namespace ferry::passes
