// The context selector of a `declare variant` or a `metadirective`.
#pragma once

#include "compiler/wrappers/rewrites/directive.h"

namespace ferry::compiler {

struct Selector {
  bool suits_host = true;
  bool suits_gpu = true;
  unsigned score = 0;
  /// Their names, each after a blank.
  std::string constructs;
  /// An expression that is no literal, or empty.
  std::string condition;
};

/// Empty if it has a trait that cannot be decided here.
std::optional<Selector> read_selector(llvm::StringRef text);

} // namespace ferry::compiler
