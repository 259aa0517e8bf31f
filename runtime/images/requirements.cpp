#include "runtime/images/requirements.h"

#include "runtime/unified/unified_memory.h"

namespace ferry {

std::string lack_of_ptx(const std::string &library) {
  return library +
         " has no GPU image with PTX, which the simulator needs; build it again with Ferry's wrappers";
}

std::string unmet_requirement(const DeviceInfo &device, Requirements requirements) {
  if (requirements.reverse_offload)
    return "the program requires reverse_offload, which is not supported";
  if (!requirements.unified_shared_memory || device.reaches_host_memory)
    return {};
  if (!device.is_in_process)
    return "the program requires unified_shared_memory, which a remote device cannot give";
  if (!device.reaches_registered_memory)
    return fmt::format(
        "the program requires unified_shared_memory, but on this system the GPU ({}) cannot reach "
        "host memory at its own addresses",
        device.name);
  if (find_heap() == nullptr)
    return fmt::format(
        "the program requires unified_shared_memory, for which the GPU ({}) needs Ferry's heap in place "
        "of the program's malloc; start it with 'ferry run --unified-memory'",
        device.name);
  return {};
}

} // namespace ferry
