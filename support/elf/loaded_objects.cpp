#include "support/elf/loaded_objects.h"

#include "support/base/text.h"
#include "support/elf/dynamic_section.h"
#include "support/elf/find_object.h"
#include "support/os/memory_map.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <cerrno>
#include <span>

namespace ferry {
namespace {

/// Stops once `visit` returns true. The loader's list is locked meanwhile, so `visit` must not throw.
template <class Visit> void for_each_object(Visit visit) {
  const auto callback = [](dl_phdr_info *object, std::size_t /*size*/, void *state) noexcept {
    Range extent;
    for (const auto &segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const Range range{object->dlpi_addr + segment.p_vaddr, segment.p_memsz};
      if (segment.p_type == PT_LOAD)
        extent = extent.size == 0 ? range : extent.hull(range);
    }
    return (*static_cast<Visit *>(state))(*object, extent) ? 1 : 0;
  };
  dl_iterate_phdr(callback, &visit);
}

} // namespace

std::vector<LoadedObject> loaded_objects() {
  std::vector<LoadedObject> objects;
  for_each_object([&](const dl_phdr_info &object, Range extent) {
    objects.push_back({object.dlpi_name, extent, object.dlpi_addr});
    return false;
  });
  return objects;
}

std::optional<LoadedObject> object_holding(Address address) {
  std::optional<LoadedObject> found;
  for_each_object([&](const dl_phdr_info &object, Range extent) {
    if (extent.contains(address))
      found = {object.dlpi_name, extent, object.dlpi_addr};
    return found.has_value();
  });
  return found;
}

std::vector<Range> read_only_parts_of(Address address) {
  std::vector<Range> parts;
  for_each_object([&](const dl_phdr_info &object, Range extent) {
    if (!extent.contains(address))
      return false;
    for (const auto &segment : std::span(object.dlpi_phdr, object.dlpi_phnum))
      if (segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0))
        parts.push_back({object.dlpi_addr + segment.p_vaddr, segment.p_memsz});
    return true;
  });
  return parts;
}

Range thread_variables_holding(Address address) {
  Range found{address, 0};
  dl_iterate_phdr(
      [](dl_phdr_info *object, std::size_t /*size*/, void *result) noexcept {
        Range &own = *static_cast<Range *>(result);
        for (const auto &segment : std::span(object->dlpi_phdr, object->dlpi_phnum))
          if (const Range block{address_of(object->dlpi_tls_data), segment.p_memsz};
              segment.p_type == PT_TLS && block.begin != 0 && block.contains(own.begin))
            own = block;
        return own.size != 0 ? 1 : 0;
      },
      &found);
  return found;
}

std::vector<std::string> dynamic_names_of(Address address) {
  const link_map *object = find_object(address);
  if (object == nullptr)
    return {};
  const DynamicSection dynamic = read_dynamic_section(*object);
  return split({pointer_to<const char>(dynamic[DT_STRTAB]), dynamic[DT_STRSZ]}, {"\0", 1});
}

// The loader's path may be relative to a folder that the program has left. The memory map's is absolute.
std::string own_folder() {
  for (const MemoryArea &area : read_memory_map())
    if (area.range.contains(reinterpret_cast<Address>(&own_folder)))
      return area.name.substr(0, area.name.rfind('/'));
  return {};
}

std::uint64_t count_loads() {
  std::uint64_t loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *first, std::size_t /*size*/, void *count) noexcept {
        *static_cast<std::uint64_t *>(count) = first->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

std::string describe_caller(Address address) {
  const auto object = object_holding(address);
  if (!object)
    return fmt::format("{:#x}", address);
  const std::string name =
      object->path.empty() ? program_invocation_short_name : object->path.substr(object->path.rfind('/') + 1);
  return fmt::format("{}+{:#x}", name, address - object->bias - 1);
}

} // namespace ferry
