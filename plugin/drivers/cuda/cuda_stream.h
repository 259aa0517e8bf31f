#pragma once

#include "plugin/drivers/cuda/copy_kernels.h"

namespace ferry::cuda {

std::unique_ptr<Stream> make_stream(const Gpu &gpu, CopyKernels &kernels);
std::unique_ptr<Event> make_event(const Gpu &gpu);

} // namespace ferry::cuda
