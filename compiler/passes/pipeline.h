// The order of the passes.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::passes {

enum Stage : unsigned {
  compile_start = 1,
  /// After inlining, and before loops are vectorised.
  compile_middle = 2,
  compile_end = 4,
  /// The start of the link or, without LTO, of each compilation.
  lowering = 8,
  /// The end of the link or, without LTO, of each compilation.
  last = 16,
};

struct Pass {
  bool (*run)(llvm::Module &);
  const char *function_name;
  /// FERRY_DISABLE_PASSES can switch it off.
  bool is_optional;

  /// `lower_reductions` is "ferry-lower-reductions".
  std::string name() const;
};

struct Entry {
  Pass pass;
  unsigned stages;
  bool (*applies_to)(const llvm::Module &);
  /// LLVM's passes that follow this one.
  const char *then = nullptr;
  /// LLVM's function passes that follow this one on the kernels' specialized versions.
  const char *then_specialized = nullptr;
};

llvm::ArrayRef<Entry> pipeline();

} // namespace ferry::passes
