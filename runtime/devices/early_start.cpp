#include "runtime/devices/early_start.h"

#include "plugin/drivers/platforms.h"
#include "runtime/abi/libomp.h"
#include "support/elf/loaded_objects.h"
#include "support/settings/settings.h"
#include "support/sync/threads.h"
#include "support/sync/waiting.h"

#include <sys/auxv.h>

namespace ferry {
namespace {

std::atomic<bool> is_starting{false};

/// The driver reads its environment once, does not survive a fork, and needs the loader's lock.
bool could_disturb_driver(const LoadedObject &object) {
  const std::array<Address, 5> own_parts{
      getauxval(AT_SYSINFO_EHDR), reinterpret_cast<Address>(&getauxval), getauxval(AT_BASE),
      reinterpret_cast<Address>(&omp_get_default_device), address_of(&is_starting)};
  if (!object.path.empty() &&
      std::ranges::any_of(own_parts, [&](Address part) { return object.extent.contains(part); }))
    return false;
  // The linker may store a name as the end of another.
  return std::ranges::any_of(dynamic_names_of(object.extent.begin), [](std::string_view name) {
    constexpr std::array calls{"setenv",  "putenv", "clearenv", "environ", "fork",
                               "forkpty", "daemon", "dlopen",   "dlmopen", "cuInit"};
    return std::ranges::any_of(calls, [name](const char *call) { return name.ends_with(call); });
  });
}

bool has_cubin(const Library &library) {
  return std::ranges::any_of(library.images, [](const Library::Image &image) {
    return image.format.kind == ImageFormat::Kind::cubin;
  });
}

} // namespace

void start_driver_early(const Library &library) {
  // A program that may set its own environment must not have the settings read yet.
  if (!library.path.empty() || !has_cubin(library) ||
      std::ranges::any_of(loaded_objects(), could_disturb_driver))
    return;
  const Settings &values = settings();
  const bool wants_gpu = values.device == DeviceChoice::automatic || values.device == DeviceChoice::gpu;
  if (!values.early_start || !wants_gpu || !values.remote.empty() ||
      Program::instance().requirements().unified_shared_memory || __kmpc_get_target_offload() == 0)
    return;
  is_starting = true;
  std::atexit(await_early_start);
  try {
    start_thread("ferry-start", [] {
      warm_up_cuda_driver();
      is_starting = false;
    }).detach();
  } catch (const std::system_error &) {
    is_starting = false;
  }
}

void await_early_start() {
  wait_until([] { return !is_starting; });
}

} // namespace ferry
