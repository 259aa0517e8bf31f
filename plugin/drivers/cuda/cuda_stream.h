#pragma once

#include "plugin/drivers/common/copy_kernels/copy_kernels.h"
#include "plugin/drivers/cuda/cuda_api.h"

namespace ferry::cuda {

std::unique_ptr<Stream> make_stream(const Gpu &gpu, CopyKernels &kernels);

} // namespace ferry::cuda
