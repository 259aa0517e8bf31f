// The names that OpenMP 6.0 gives to devices.
#include "runtime/api/routine.h"
#include "support/values.h"

#include <map>

namespace ferry::api {
namespace {

constexpr int invalid_device = -2;

/// The text lasts as long as the process.
const char *uid_of(int device) {
  const Target *target = target_for_routine(device);
  if (target == nullptr) return "host";
  static std::mutex mutex;
  static auto &uids = *new std::map<int, std::string>;
  const std::scoped_lock lock(mutex);
  return uids.try_emplace(device, fmt::format("{}:{}", target->device.info().architecture, device))
      .first->second.c_str();
}

} // namespace

FERRY_EXPORT const char *omp_get_uid_from_device(int device) noexcept {
  return routine<const char *>(__func__, nullptr, [&] { return uid_of(device); });
}

FERRY_EXPORT int omp_get_device_from_uid(const char *uid) noexcept {
  return routine(__func__, invalid_device, [&] {
    if (uid == nullptr) return invalid_device;
    // The number is in the name, so no other device has to be opened.
    const std::string_view text = uid;
    const std::size_t host = device_count();
    const std::size_t device = std::min(parse_count(text.substr(text.rfind(':') + 1)).value_or(host), host);
    return text == uid_of(static_cast<int>(device)) ? static_cast<int>(device) : invalid_device;
  });
}

} // namespace ferry::api
