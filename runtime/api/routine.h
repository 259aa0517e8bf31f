#pragma once

#include "runtime/devices/devices.h"
#include "support/base/export.h"

namespace ferry::api {

constexpr int success = 0;
constexpr int failure = -1;

/// Runs the body of an API routine. A failure is printed under the routine's name, and gives `on_error`.
template <class Result, class Body> Result routine(const char *name, Result on_error, Body body) noexcept {
  try {
    return body();
  } catch (const DriverGone &) {
    return on_error;
  } catch (const std::exception &error) {
    print_error(fmt::format("{}: {}", name, error.what()));
    return on_error;
  }
}

/// For a routine that returns 0 on success.
template <class Body> int status_of(const char *name, Body body) noexcept {
  return routine(name, failure, [&] {
    body();
    return success;
  });
}

/// Like `target_for_routine`, with every library's variables present on the device.
inline Target *loaded_target(int device) {
  Target *target = target_for_routine(device);
  if (target != nullptr)
    target->images.catch_up();
  return target;
}

} // namespace ferry::api
