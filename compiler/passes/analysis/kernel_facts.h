// What the compiler says about a kernel, and what Ferry tells the host about it.
#pragma once

#include "include/contract/images.h"

#include <llvm/IR/Module.h>

namespace ferry::passes {

/// The start of the compiler's `<kernel>_kernel_environment`.
struct KernelEnvironment {
  static constexpr unsigned generic_bit = 1;
  static constexpr unsigned spmd_bit = 2;

  explicit KernelEnvironment(const llvm::GlobalVariable &variable);

  unsigned mode_bits;
  unsigned min_threads;
  unsigned max_threads;
};

/// Also sets the kernel's launch bounds to `max_threads`.
void write_kernel_facts(llvm::Function &kernel, const contract::KernelFacts &facts);
/// A specialized version has no facts of its own.
void erase_kernel_facts(llvm::Function &kernel);
bool has_kernel_facts(const llvm::Function &kernel);
contract::KernelFacts read_kernel_facts(const llvm::Function &kernel);

} // namespace ferry::passes
