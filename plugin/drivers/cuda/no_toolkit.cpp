// Takes the place of the CUDA driver and the simulator in a build without a CUDA toolkit.
#include "plugin/drivers/platforms.h"
#include "support/base/error.h"

namespace ferry {

std::unique_ptr<Driver> open_cuda_driver() {
  fail("this Ferry was built without a CUDA toolkit, so it has no driver for GPUs");
}

void warm_up_cuda_driver() noexcept {}

void end_cuda_driver() {}

std::unique_ptr<Driver> open_simulator(std::size_t /*device_count*/,
                                       const std::filesystem::path & /*libraries*/) {
  fail("this Ferry was built without a CUDA toolkit, so it has no simulator");
}

} // namespace ferry
