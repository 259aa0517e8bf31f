#include "runtime/abi/unsized_arrays.h"

#include "runtime/constructs/explanation.h"
#include "runtime/mapping/permanent.h"
#include "runtime/mapping/source_text.h"

#include <mutex>

namespace ferry::abi {
namespace {

bool is_out_of_reach(const MapArrays &maps, std::size_t index, Target &target) {
  constexpr std::uint64_t unsized = map_implicit | map_hold;
  return (maps.types[index] & unsized) == unsized && maps.begins[index] != nullptr &&
         !target.device.context().describe(address_of(maps.begins[index]));
}

/// A `declare target` variable is there without any directive.
bool has_mapped_item(const MapArrays &maps, Target &target) {
  for (std::size_t index = 0; index < maps.count; ++index)
    if ((maps.types[index] & map_literal) == 0 &&
        mapped_address(target.table, address_of(maps.begins[index])) != 0)
      return true;
  return false;
}

} // namespace

bool must_run_on_host(const MapArrays &maps, Target &target, const char *location) {
  if (!maps.is_from_fortran || target.has_met_data_construct.load(std::memory_order_relaxed) ||
      target.images.unified() || target.device.info().reaches_host_memory)
    return false;
  std::size_t index = 0;
  while (index < maps.count && !is_out_of_reach(maps, index, target))
    ++index;
  if (index == maps.count || has_mapped_item(maps, target))
    return false;
  static std::once_flag warned;
  std::call_once(warned, [&] {
    print_warning(fmt::format("{}: runs on the host, as the size of '{}' is not known{}",
                              describe_construct(ConstructKind::target, location),
                              read_expression(maps.name(index)),
                              help("declare its last bound, or build with -stdpar=gpu")));
  });
  return true;
}

} // namespace ferry::abi
