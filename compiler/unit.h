// The record that a front end leaves in its module. It proves that the front end has run, and tells the
// passes, and the front ends of the devices, what only it can know.
#pragma once

#include <llvm/IR/Module.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ferry {

struct Unit {
  /// The named metadata that has the record's text.
  static constexpr const char *metadata_name = "ferry.unit";
  /// A clang plugin cannot reach the module. Its text comes as this attribute of this function, which the
  /// first pass replaces.
  static constexpr const char *carrier_name = "__ferry_unit";
  static constexpr const char *carrier_attribute = "dontcall-error";
  /// The carrier's static variables copy the constants that device code uses. Each has one of these before
  /// its original's symbol, by whether other units can name that.
  static constexpr const char *shared_constant_prefix = "__ferry_shared_constant.";
  static constexpr const char *private_constant_prefix = "__ferry_private_constant.";

  /// Tells the translation unit from all others. It is the same for the host and the devices, and in every
  /// build.
  std::uint64_t id = 0;
  bool is_fortran = false;
  /// It has a target region, or defines something for the device.
  bool has_device_code = false;
  /// Nor could a device find any such code in it, so a device's compilation need not read the source.
  bool is_for_host_alone = false;
  bool uses_llvm_runtime = false;
  /// The symbols of the `declare target` variables that are private to the unit, or hidden in their library.
  std::vector<std::string> static_variables;

  /// The lines of the target regions that clang's plugin has seen.
  std::set<std::uint64_t> region_lines;

  /// The records that the source declares differently for this device, as "NAME IDENTITY". The first have got
  /// the host's layout. All the units of a link must have made the same choice.
  std::vector<std::string> host_layouts;
  std::vector<std::string> own_layouts;

  /// `signatures` is for the devices' front end, which alone knows its form.
  std::string format(llvm::StringRef signatures) const;
};

/// Null if there is none. Clang may have added a suffix to its name.
llvm::Function *find_carrier(const llvm::Module &module);

/// Empty if the module has no record, or one of another release.
std::optional<Unit> read_unit(const llvm::Module &module);

void write_unit_text(llvm::Module &module, llvm::StringRef text);

struct HostUnit {
  Unit unit;
  std::string signatures;
};
/// Reads the bitcode that the host's compilation of the same file has left. Empty as `read_unit` is.
std::optional<HostUnit> read_host_unit(const std::string &path);

} // namespace ferry
