// GPU memory behind a file descriptor. Unlike the older cuIpc handles, it outlives the process that made it.
#pragma once

#include "plugin/drivers/cuda/cuda_api.h"

namespace ferry::cuda {

/// Null if there is not enough memory.
std::unique_ptr<SharedMemory> create_shared_memory(const Gpu &gpu, std::size_t size);
std::unique_ptr<SharedMemory> import_shared_memory(const Gpu &gpu, Descriptor descriptor, std::size_t size);

} // namespace ferry::cuda
