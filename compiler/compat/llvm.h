// What differs between the versions of LLVM that the passes are built for.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#if LLVM_VERSION_MAJOR < 22
#include <llvm/Passes/PassPlugin.h>
#else
#include <llvm/Plugins/PassPlugin.h>
#endif

namespace ferry::compat {

constexpr unsigned llvm_version = LLVM_VERSION_MAJOR;

/// Whether the GPU back end keeps the ordering of atomic loads, stores and swaps, and can compile a fence.
constexpr bool back_end_orders_accesses = llvm_version >= 22;

/// The section of the host's offload entries, and the places of two of their fields.
struct OffloadEntries {
  const char *section;
  unsigned flags_field;
  unsigned data_field;
};
constexpr OffloadEntries offload_entries = llvm_version >= 20
                                               ? OffloadEntries{"llvm_offload_entries", 3, 7}
                                               : OffloadEntries{"omp_offloading_entries", 3, 4};

/// Tells the runtime that the device's symbol `name` stands for the variable.
void add_offload_entry(llvm::GlobalVariable &variable, llvm::StringRef name);

void set_launch_bounds(llvm::Function &kernel, unsigned threads);
/// Lets the assembler use as many registers as still leave a multiprocessor room for `blocks` blocks.
void set_resident_blocks(llvm::Function &kernel, unsigned blocks);
/// Makes a clone of a kernel a kernel too, with the same launch bounds.
void copy_kernel_properties(llvm::Function &kernel, llvm::Function &clone);
/// The linker leaves the properties of clang 19's kernels in a form that later back ends do not read.
void upgrade_kernel_properties(llvm::Module &module);

llvm::Value *approximate_exp2(llvm::IRBuilderBase &builder, llvm::Value *exponent);

} // namespace ferry::compat
