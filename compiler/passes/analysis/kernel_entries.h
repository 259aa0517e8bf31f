// The kernels that the compiler has listed for a module, in its metadata `omp_offload.info`.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

struct KernelEntry {
  /// Of the file that has the directive.
  std::uint64_t device;
  std::uint64_t inode;
  std::uint64_t line;
  /// The host's compilation numbers the entries, and the devices' take its numbers.
  std::uint64_t number;
};

std::vector<KernelEntry> list_kernel_entries(const llvm::Module &module);

} // namespace ferry::passes
