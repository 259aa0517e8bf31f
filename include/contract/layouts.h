// The structures that compiled programs pass to the runtime.
#pragma once

#include "include/contract/construct_arguments.h"
#include "support/base/export.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace ferry::abi {

struct Location {
  std::int32_t language;
  std::array<std::int32_t, 3> reserved;
  /// ";file;function;line;column;;"
  const char *source;
};

/// A kernel, a variable, an indirect function, a virtual table or the `requires` directives, since clang 20.
struct OffloadEntry {
  static constexpr std::uint16_t known_version = 1;
  static constexpr std::uint16_t openmp = 1;
  /// A `language` value of Ferry's own. The program's unversioned entries lie from `address` to `auxiliary`.
  static constexpr std::uint16_t clang19_table = 0x4000;
  static constexpr std::uint32_t link = 0x1;
  static constexpr std::uint32_t indirect = 0x8;
  static constexpr std::uint32_t requirements = 0x10;
  static constexpr std::uint32_t virtual_table = 0x20;

  /// Always 0.
  std::uint64_t reserved;
  std::uint16_t version;
  std::uint16_t language;
  std::uint32_t flags;
  const void *address;
  const char *name;
  /// 0 for a kernel.
  std::uint64_t size;
  std::uint64_t data;
  const void *auxiliary;
};

/// An offload entry of clang 19 and earlier.
struct UnversionedEntry {
  const void *address;
  const char *name;
  std::uint64_t size;
  std::uint32_t flags;
  std::uint32_t data;
};

enum RequiresBits : std::uint64_t { requires_reverse_offload = 0x2, requires_unified_shared_memory = 0x8 };

struct DeviceImage {
  const std::byte *begin;
  const std::byte *end;
  const void *entries_begin;
  const void *entries_end;
};

struct BinaryDescriptor {
  std::int32_t image_count;
  const DeviceImage *images;
  const void *entries_begin;
  const void *entries_end;
};

constexpr unsigned member_of_shift = 48;

enum MapType : std::uint64_t {
  map_to = 0x1,
  map_from = 0x2,
  map_always = 0x4,
  map_delete = 0x8,
  /// The base is the address of a pointer, and the item is what that points at.
  map_pointer_and_object = 0x10,
  map_parameter = 0x20,
  map_return = 0x40,
  map_private = 0x80,
  map_literal = 0x100,
  map_implicit = 0x200,
  map_close = 0x400,
  map_present = 0x1000,
  map_hold = 0x2000,
  /// The base is the address of a pointer, and the begin lies in what that points at. Nothing is mapped.
  map_attach = 0x4000,
  /// A returned pointer is null if it points at nothing that is mapped.
  map_null_if_absent = 0x8000,
  /// The begin slot points at StrideRecords.
  map_strided = std::uint64_t{1} << 44U,
  map_member_of = std::uint64_t{0xffff} << member_of_shift,
};

/// There is one for each dimension, outermost first, and a closing one. That is {0, 1, element size} up to
/// clang 22, which is the form that Ferry reads, and {0, element size, 1} in later versions.
struct StrideRecord {
  /// Up to clang 22 this counts the dimension's elements, whose size is not recorded; later it counts bytes.
  std::uint64_t offset;
  std::uint64_t count;
  /// The section's step times the size of the dimension's elements.
  std::uint64_t stride;
};

/// The head of the descriptor of a Fortran array, CFI_cdesc_t. Its dimensions follow.
struct FortranDescriptor {
  static constexpr std::int32_t flang_version = 20240719;
  /// A dimension has a lower bound, an extent and a stride.
  static constexpr std::size_t dimension_size = 24;

  const void *data;
  std::uint64_t element_size;
  std::int32_t version;
  std::uint8_t rank;
  std::uint8_t type;
  std::uint8_t attribute;
  std::uint8_t extra;
};

using Mapper = void (*)(void *handle, void *base, void *begin, std::int64_t size, std::int64_t type,
                        const char *name);

/// A construct's clauses, as parallel arrays. `names` and `mappers` may be null.
struct MapArrays {
  std::uint32_t count;
  void **bases;
  void *const *begins;
  const std::int64_t *sizes;
  const std::uint64_t *types;
  const char *const *names;
  const Mapper *mappers;
  bool is_from_fortran = false;

  const char *name(std::size_t index) const { return names != nullptr ? names[index] : nullptr; }
  Mapper mapper(std::size_t index) const { return mappers != nullptr ? mappers[index] : nullptr; }
};

struct KernelArguments {
  static constexpr std::uint32_t known_version = 3;
  static constexpr std::uint64_t nowait = 0x1;

  std::uint32_t version;
  std::uint32_t count;
  void **bases;
  void *const *begins;
  const std::int64_t *sizes;
  const std::uint64_t *types;
  const char *const *names;
  const Mapper *mappers;
  std::uint64_t trip_count;
  std::uint64_t flags;
  /// A construct without `teams` has -1 teams.
  std::array<std::int32_t, 3> teams;
  std::array<std::int32_t, 3> threads;
  std::uint32_t shared_bytes;

  MapArrays maps() const { return {count, bases, begins, sizes, types, names, mappers}; }
};

/// An image's variable `<kernel>_kernel_environment`.
struct KernelEnvironment {
  std::uint8_t state_machine;
  std::uint8_t nested_parallelism;
  std::uint8_t mode;
  std::int32_t min_threads;
  std::int32_t max_threads;
  std::int32_t min_teams;
  std::int32_t max_teams;
  std::int32_t reduction_size;
  std::int32_t reduction_slots;
  const void *location;
  const void *dynamic_environment;
};

static_assert(sizeof(KernelEnvironment) == 48 && sizeof(KernelArguments) == 104 &&
              sizeof(OffloadEntry) == 56 && sizeof(UnversionedEntry) == 32);

} // namespace ferry::abi
