#pragma once

#include "plugin/drivers/cuda/copy_kernels.h"

namespace ferry::cuda {

std::unique_ptr<Stream> make_stream(const Gpu &gpu, CopyKernels &kernels);

} // namespace ferry::cuda
