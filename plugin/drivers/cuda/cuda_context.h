#pragma once

#include "plugin/drivers/cuda/cuda_api.h"

namespace ferry::cuda {

std::unique_ptr<Context> open_context(const Api &api, CUdevice device, const DeviceInfo &info);

} // namespace ferry::cuda
