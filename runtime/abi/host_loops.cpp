#include "runtime/abi/host_loops.h"

#include "runtime/abi/fortran_values.h"
#include "runtime/constructs/explanation.h"
#include "runtime/mapping/permanent.h"
#include "runtime/mapping/source_text.h"

#include <mutex>

namespace ferry::abi {
namespace {

enum class Obstacle : std::uint8_t { none, unknown_size, allocation, pointers, count };

bool reaches_host(Target &target) {
  return target.images.unified() || target.device.info().reaches_host_memory;
}

Obstacle find_obstacle(const MapArrays &maps, std::size_t index, Target &target) {
  const Address place = address_of(maps.begins[index]);
  switch (maps.types[index] & (map_implicit | map_hold | map_close | map_always)) {
  case map_implicit | map_hold: {
    const bool is_in_reach = place == 0 || reaches_host(target) || target.device.context().describe(place);
    return is_in_reach ? Obstacle::none : Obstacle::unknown_size;
  }
  case map_implicit | map_close:
    // A kernel that is still running may be changing unified memory, but not whether a component is
    // allocated.
    return has_unallocated_component(place) ? Obstacle::allocation : Obstacle::none;
  case map_implicit | map_hold | map_close: return Obstacle::allocation;
  case map_implicit | map_close | map_always:
    return !reaches_host(target) && has_associated_component(place) ? Obstacle::pointers : Obstacle::none;
  default: return Obstacle::none;
  }
}

/// A `declare target` variable is there without any directive.
bool has_mapped_item(const MapArrays &maps, Target &target) {
  for (std::size_t index = 0; index < maps.count; ++index)
    if ((maps.types[index] & map_literal) == 0 &&
        mapped_address(target.table, address_of(maps.begins[index])) != 0)
      return true;
  return false;
}

std::string explain(Obstacle obstacle, const std::string &name) {
  if (obstacle == Obstacle::unknown_size)
    return fmt::format("the size of '{}' is not known{}", name,
                       help("declare its last bound, or build with -stdpar=gpu"));
  if (obstacle == Obstacle::pointers)
    return fmt::format("it may follow the pointers in '{}'{}", name,
                       help("map their targets before the loop, or build with -stdpar=gpu"));
  return fmt::format("it may allocate or associate components of '{}'{}", name,
                     help("do that before the loop, and assign only their elements in it"));
}

void warn_of(Obstacle obstacle, const std::string &name, const char *location) {
  static std::array<std::once_flag, static_cast<std::size_t>(Obstacle::count)> warned;
  std::call_once(warned.at(static_cast<std::size_t>(obstacle)), [&] {
    print_warning(fmt::format("{}: runs on the host, as {}",
                              describe_construct(ConstructKind::target, location), explain(obstacle, name)));
  });
}

} // namespace

bool must_run_on_host(const MapArrays &maps, Target &target, const char *location) {
  if (!maps.is_from_fortran ||
      (target.has_met_data_construct.load(std::memory_order_relaxed) && !target.images.unified()))
    return false;
  for (std::size_t index = 0; index < maps.count; ++index)
    if (const Obstacle obstacle = find_obstacle(maps, index, target); obstacle != Obstacle::none) {
      if (has_mapped_item(maps, target))
        return false;
      warn_of(obstacle, read_expression(maps.name(index)), location);
      return true;
    }
  return false;
}

} // namespace ferry::abi
