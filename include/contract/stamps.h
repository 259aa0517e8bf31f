// Each step from source to GPU code leaves a stamp with the contract's version, and the next step refuses
// what lacks it.
//
//   Step                 Its stamp          Checked by
//   A front end          compiler/unit.h       check_front_end
//   A compilation        `compiled_stamp`   check_compiled_stamps, in the device link
//                        `ObjectStamp`      the wrappers, before they link
//   The device link      `image_stamp`      Ferry's nvlink, and the host runtime as it loads the image
#pragma once

#include "include/contract/version.h"

#include <cstdio>
#include <optional>
#include <string>

namespace ferry::contract {

/// The name of a module flag, and of an attribute of each GPU function. Their value is the version.
constexpr const char *compiled_stamp = "ferry-compiled";

/// Named metadata of a GPU module, with a record and a file in each node. See `Unit::host_layouts`.
constexpr const char *host_layouts_stamp = "ferry.host_layouts";
constexpr const char *own_layouts_stamp = "ferry.own_layouts";

/// The name of a variable in a GPU image is this and the version.
constexpr const char *image_stamp_prefix = "__ferry_device_runtime_";
inline std::string image_stamp() { return image_stamp_prefix + std::to_string(version); }

/// A host object has this as the name of a symbol, which survives archives, partial links and LTO.
struct ObjectStamp {
  enum Flag : unsigned { fortran = 1, device_code = 2, llvm_runtime = 4, without_lto = 8 };

  unsigned version = contract::version;
  /// The major version of the LLVM that compiled the object.
  unsigned llvm = 0;
  unsigned flags = 0;

  bool has(Flag flag) const { return (flags & flag) != 0; }

  std::string symbol() const {
    return "__ferry_object_" + std::to_string(version) + "_" + std::to_string(llvm) + "_" +
           std::to_string(flags);
  }

  static std::optional<ObjectStamp> from_symbol(const std::string &name) {
    ObjectStamp stamp;
    if (std::sscanf(name.c_str(), "__ferry_object_%u_%u_%u", &stamp.version, &stamp.llvm, &stamp.flags) != 3)
      return std::nullopt;
    return stamp;
  }
};

} // namespace ferry::contract
