// A recorded launch with the memory that it can reach, and the format of its file.
//
// The file is a `RecordingHead`, a description in JSON, the image, each area's bytes before the kernel and,
// if the kernel has finished, each area's bytes after it. The description calls the areas "regions".
#pragma once

#include "runtime/mapping/launch_request.h"
#include "support/base/range.h"
#include "support/elf/elf_file.h"
#include "support/processor/processor.h"

#include <optional>
#include <string>
#include <vector>

namespace ferry {

struct RecordingHead {
  static constexpr std::array<char, 8> known_magic{'F', 'E', 'R', 'R', 'Y', 'R', 'E', 'C'};
  static constexpr std::uint32_t known_version = 1;

  std::array<char, 8> magic = known_magic;
  std::uint32_t version = known_version;
  /// Set to 1 only once the result is written, so the file is valid even if the kernel ends the process.
  std::uint32_t has_result = 0;
  std::uint64_t description_size = 0;
  std::uint64_t image_size = 0;
};

struct Recording {
  /// A mapping or an allocation.
  struct Area {
    /// On the device that was recorded.
    Range range;
    /// The name to show in messages.
    std::string name;
    /// Empty unless it is a variable of the image.
    std::string symbol;
    /// The contents before and after the kernel. Only `read_recording` sets them.
    Bytes before;
    Bytes after;
  };
  struct Argument {
    std::uint64_t value = 0;
    /// The area that it points into, or just outside of, as the base of a section may.
    std::optional<std::size_t> area;
  };

  std::string kernel;
  std::string device;
  /// The compiler's ";file;function;line;column;;", and the same place as messages show it.
  std::string location;
  std::string place;
  std::uint64_t launch_number = 0;
  LaunchRequest request;
  std::vector<Argument> arguments;
  /// Ascending and disjoint.
  std::vector<Area> areas;
  Bytes image;
  bool has_result = false;
};

/// Whether a word of memory is large enough to be an address, and within user space.
constexpr bool may_be_pointer(Address word) {
  return word >> 32U != 0 && word >> host_processor.address_bits == 0;
}

/// The file up to the first area's bytes.
std::string format_recording_start(const Recording &recording);

/// The result points into `file`. Throws an Error that says what is wrong with it.
Recording read_recording(Bytes file);

} // namespace ferry
