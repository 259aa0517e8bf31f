// The drivers that Ferry has.
#pragma once

#include "plugin/drivers/driver.h"

#include <filesystem>

namespace ferry {

/// Loads and initialises libcuda. Throws an Error that says why there is no GPU: no driver, no device, or
/// a Ferry built without CUDA.
std::unique_ptr<Driver> open_cuda_driver();

std::unique_ptr<Driver> open_cpu_driver(std::size_t device_count);

/// Simulated GPUs, which run the PTX of an image on the host's cores. `libraries` is Ferry's lib folder,
/// which has their translator. Throws an Error that says why there can be none.
std::unique_ptr<Driver> open_simulator(std::size_t device_count, const std::filesystem::path &libraries);

/// Whether the calling thread, which is at `instruction`, is running a kernel or a copy of a CPU device.
bool is_cpu_device_work(Address instruction);

} // namespace ferry
