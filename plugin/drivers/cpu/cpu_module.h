#pragma once

#include "plugin/drivers/driver.h"

#include <functional>

namespace ferry::cpu {

/// Loads a shared object from memory. Each load has its own copy of the variables.
std::unique_ptr<Module> load_module(Bytes image);

bool is_image_code(Address instruction);

/// A call of the kernel, to be made later. Throws if there are too many arguments.
std::function<void()> bind_kernel(const Function &function, std::span<const std::uint64_t> arguments);

} // namespace ferry::cpu
