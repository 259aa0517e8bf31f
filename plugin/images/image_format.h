#pragma once

#include "plugin/drivers/driver.h"

namespace ferry {

/// What kind of code an image holds, as read from its header.
struct ImageFormat {
  enum class Kind : std::uint8_t { cubin, cpu, unsupported };

  Kind kind = Kind::unsupported;
  /// "sm_90", "x86-64", or what the image is and why it cannot run.
  std::string description;
  unsigned compute_capability = 0;
  /// No later GPU runs sm_90a, and only those of the same major version run sm_100f.
  enum class Successors : std::uint8_t { all, family, none } successors = Successors::all;
  /// A cubin with its PTX attached.
  bool has_ptx = false;

  /// Whether the device can run the image, either directly or by compiling its attached PTX.
  bool runs_on(const DeviceInfo &device) const;
};

ImageFormat identify_image(Bytes image);

} // namespace ferry
