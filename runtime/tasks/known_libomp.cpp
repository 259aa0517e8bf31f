#include "runtime/tasks/known_libomp.h"

#include "runtime/abi/libomp.h"
#include "support/elf/loaded_objects.h"

#include <algorithm>
#include <array>
#include <set>

namespace ferry {
namespace {

/// libomp reports the same version in every release. Its releases differ in their entry points, though, and
/// so do its forks. This is the FNV-1a hash of their sorted names, without the atomics and Fortran's
/// spellings, which depend on the build.
std::uint64_t hash_entry_points() {
  std::set<std::string> names;
  for (std::string &name : dynamic_names_of(reinterpret_cast<Address>(&__kmpc_omp_task_with_deps))) {
    const bool is_entry_point = name.starts_with("__kmpc_") || name.starts_with("omp_");
    if (is_entry_point && !name.starts_with("__kmpc_atomic_") && !name.ends_with('_'))
      names.insert(std::move(name));
  }
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::string &name : names)
    for (const unsigned char byte : name)
      hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

} // namespace

bool is_known_libomp() {
  // docs/testing.md says how to add one.
  constexpr std::array<std::uint64_t, 3> known{
      0x8c858f59ac0a9ecc, // LLVM 19 and 20
      0x12bfe5f00a426606, // LLVM 21
      0xdefbf01ad8938b92, // LLVM 22
  };
  return std::ranges::find(known, hash_entry_points()) != known.end();
}

} // namespace ferry
