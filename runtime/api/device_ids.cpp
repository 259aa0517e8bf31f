// The names that OpenMP 6.0 gives to devices.
#include "runtime/api/routine.h"

#include <map>

namespace ferry::api {
namespace {

constexpr int invalid_device = -2;

/// The name of a device that has no UUID.
std::string position_of(int device) {
  return fmt::format("{}:{}", describe_device(device)->architecture, device);
}

/// The text lasts as long as the process.
const char *uid_of(int device) {
  const DeviceInfo *info = describe_device(device);
  // `target_for_routine` throws unless the number is the host's.
  if (info == nullptr) {
    target_for_routine(device);
    return "host";
  }
  if (!info->uuid.empty())
    return info->uuid.c_str();
  static std::mutex mutex;
  // Guarded by `mutex`.
  static auto &uids = *new std::map<int, std::string>;
  const std::scoped_lock lock(mutex);
  return uids.try_emplace(device, position_of(device)).first->second.c_str();
}

} // namespace

FERRY_EXPORT const char *omp_get_uid_from_device(int device) noexcept {
  return routine<const char *>(__func__, nullptr, [&] { return uid_of(device); });
}

FERRY_EXPORT int omp_get_device_from_uid(const char *uid) noexcept {
  return routine(__func__, invalid_device, [&] {
    if (uid == nullptr)
      return invalid_device;
    const std::string_view text = uid;
    for (int device = 0; device <= device_count(); ++device)
      if (text == uid_of(device))
        return device;
    return invalid_device;
  });
}

} // namespace ferry::api
