#pragma once

#include <string>
#include <string_view>

namespace ferry {

/// What a kernel's symbol says of its target region.
struct KernelName {
  /// As the source names it.
  std::string function;
  /// 0: the symbol is not that of a target region.
  unsigned line = 0;
};

KernelName read_kernel_name(std::string_view symbol);

} // namespace ferry
