// Routines about the devices themselves.
#include "runtime/api/routine.h"
#include "support/base/values.h"

#include <cstdio>

namespace ferry::api {

// libomp has its own `omp_*` routines, which forward to these. If it cannot see them, it calls the first.
FERRY_EXPORT int __tgt_get_num_devices() noexcept { return routine("omp_get_num_devices", 0, device_count); }
FERRY_EXPORT int omp_get_num_devices() noexcept { return __tgt_get_num_devices(); }
FERRY_EXPORT int omp_get_initial_device() noexcept { return __tgt_get_num_devices(); }
FERRY_EXPORT int omp_get_device_num() noexcept { return __tgt_get_num_devices(); }

/// libomp calls this for `omp_pause_resource`. Mapped data stays, whatever the kind of pause.
FERRY_EXPORT int tgt_pause_resource(int /*kind*/, int device) noexcept {
  return status_of("omp_pause_resource", [&] {
    constexpr int all_devices = -11;
    if (device != all_devices && (device < -1 || device > device_count()))
      fail("device {} does not exist", device);
    for (const auto &[number, target] : open_targets())
      if (device == all_devices || device == number)
        target->device.memory().pool().trim();
  });
}

/// Returns whether it printed anything.
FERRY_EXPORT int __tgt_print_device_info(std::int64_t device) noexcept {
  return routine("__tgt_print_device_info", 0, [&] {
    const Target *target = target_for_construct(device);
    if (target == nullptr)
      return 0;
    const DeviceInfo &info = target->device.info();
    std::puts(fmt::format("{}: {}, {} multiprocessors, {}", info.name, info.architecture,
                          info.multiprocessors, format_size(info.memory))
                  .c_str());
    return 1;
  });
}

FERRY_EXPORT void __tgt_set_info_flag(std::uint32_t bits) noexcept {
  status_of(__func__, [bits] { set_log_bits(bits); });
}

/// Dynamic shared memory exists only in GPU code, which has its own definition.
FERRY_EXPORT void *llvm_omp_target_dynamic_shared_alloc() noexcept { return nullptr; }
FERRY_EXPORT void *llvm_omp_get_dynamic_shared() noexcept { return nullptr; }

} // namespace ferry::api
