// Takes the CUDA driver's place in a build without a CUDA toolkit.
#include "plugin/drivers/platforms.h"
#include "support/error.h"

namespace ferry {

std::unique_ptr<Driver> open_cuda_driver() {
  fail("this Ferry was built without a CUDA toolkit, so it has no driver for GPUs");
}

} // namespace ferry
