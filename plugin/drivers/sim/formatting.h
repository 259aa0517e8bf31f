// CUDA's `printf`, with the same limitations, so that a format which fails on the GPU does not work here.
#pragma once

#include "plugin/drivers/sim/interface.h"

#include <functional>
#include <string>

namespace ferry::sim {

struct FormatArguments {
  /// The next argument, which has 4 or 8 bytes.
  std::function<u64(std::size_t size)> next;
  /// At most `limit` characters of the string at a device address.
  std::function<std::string(u64 address, std::size_t limit)> string_at;
};

std::string format_as_cuda(std::string_view format, const FormatArguments &arguments);

} // namespace ferry::sim
