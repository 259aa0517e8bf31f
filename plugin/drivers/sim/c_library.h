// The functions that CUDA gives to device code. Each is a `Routine`.
#pragma once

#include "plugin/drivers/sim/interface.h"

namespace ferry::sim {

void device_vprintf(Thread *thread, void *results, const void *parameters);
void device_malloc(Thread *thread, void *results, const void *parameters);
void device_free(Thread *thread, void *results, const void *parameters);
void device_assert_fail(Thread *thread, void *results, const void *parameters);

} // namespace ferry::sim
