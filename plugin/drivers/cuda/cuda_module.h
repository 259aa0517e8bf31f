#pragma once

#include "plugin/drivers/cuda/cuda_api.h"

namespace ferry::cuda {

/// `image` is a cubin, or PTX text with its terminating zero.
std::unique_ptr<Module> load_module(const Gpu &gpu, Bytes image);

std::uint64_t count_unloaded_modules();

/// `arguments` are laid out as the kernel declares them. The caller has made the context current.
void launch_function(const Gpu &gpu, CUstream stream, const Function &function, const Grid &grid,
                     Bytes arguments);

} // namespace ferry::cuda
