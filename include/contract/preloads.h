// A kernel that finds its arrays or its bounds in descriptors, closures, objects or variables has a
// *preloaded* version, which takes those values as further parameters. It exists only in specialized form,
// and runs if the host knows what the device's memory holds.
#pragma once

namespace ferry::contract {

constexpr const char *preloaded_suffix = "_preloaded";
/// These follow the kernel's name in those of three variables. The first has a `ParameterUse` for each
/// parameter. The second has the `Preload`s, in the order of their parameters. The third has the names of the
/// variables that they read, each ending in a 0.
constexpr const char *parameter_uses_suffix = "_ferry_parameter_uses";
constexpr const char *preloads_suffix = "_ferry_preloads";
constexpr const char *preloaded_variables_suffix = "_ferry_preloaded_variables";

/// What a kernel may do with the memory that a parameter points at. Each includes those before it.
enum class ParameterUse : unsigned char {
  /// The preloaded version does nothing with it, and the others only read it.
  preloaded = 1,
  read,
  written,
  /// The address may outlive the kernel.
  captured,
};

struct Preload {
  /// A parameter's place. The places after the last one stand for the variables.
  unsigned source;
  unsigned offset;
  /// At most 8 bytes.
  unsigned size;
};

/// No value lies further than this from the start of its source.
constexpr unsigned largest_preloaded_object = 16 * 1024;

} // namespace ferry::contract
