// Reads what a driver needs to know of a cubin or of PTX. It shares no code with Ferry, which it checks.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>

namespace fake_cuda {

struct Image {
  struct Variable {
    std::size_t size = 0;
    /// Empty for a variable that starts as zeros.
    std::span<const std::byte> initial;
  };

  /// 0 for PTX, which runs anywhere.
  unsigned capability = 0;
  /// With the size of their parameters, which only a cubin states.
  std::map<std::string, std::optional<std::size_t>> kernels;
  std::map<std::string, Variable> variables;
};

/// Nothing if it is neither. Like the real driver, it trusts the offsets in a cubin.
std::optional<Image> read_image(const void *data);

} // namespace fake_cuda
