// The drivers that Ferry has.
#pragma once

#include "plugin/drivers/driver.h"

namespace ferry {

/// Loads and initialises libcuda. Throws an Error that says why there is no GPU: no driver, no device, or
/// a Ferry built without CUDA.
std::unique_ptr<Driver> open_cuda_driver();

std::unique_ptr<Driver> open_cpu_driver(std::size_t device_count);

/// Whether the calling thread, which is at `instruction`, is running a kernel or a copy of a CPU device.
bool is_cpu_device_work(Address instruction);

} // namespace ferry
