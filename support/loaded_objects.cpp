#include "support/loaded_objects.h"

#include <fmt/core.h>
#include <link.h>

#include <cerrno>
#include <fstream>
#include <span>

namespace ferry {

std::optional<LoadedObject> object_holding(Address address) {
  struct Search {
    Address address;
    const char *path = nullptr;
    Range extent{};
    Address bias = 0;
  } search{address};
  const auto visit = [](dl_phdr_info *object, std::size_t /*size*/, void *state) noexcept {
    Search &wanted = *static_cast<Search *>(state);
    Range extent;
    for (const auto &segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const Range range{object->dlpi_addr + segment.p_vaddr, segment.p_memsz};
      if (segment.p_type == PT_LOAD) extent = extent.size == 0 ? range : extent.hull(range);
    }
    if (!extent.contains(wanted.address)) return 0;
    wanted = {wanted.address, object->dlpi_name, extent, object->dlpi_addr};
    return 1;
  };
  if (dl_iterate_phdr(visit, &search) == 0) return std::nullopt;
  return LoadedObject{search.path, search.extent, search.bias};
}

// The loader's name for it may be relative to a folder that the program has left since. The kernel's is not.
std::string own_folder() {
  const auto self = reinterpret_cast<Address>(&own_folder);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    char *rest = nullptr;
    const Address begin = std::strtoul(line.c_str(), &rest, 16);
    if (const std::size_t path = line.find('/');
        Range::between(begin, std::strtoul(rest + 1, nullptr, 16)).contains(self) &&
        path != std::string::npos)
      return line.substr(path, line.rfind('/') - path);
  }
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
  if (!object) return fmt::format("{:#x}", address);
  const std::string name =
      object->path.empty() ? program_invocation_short_name : object->path.substr(object->path.rfind('/') + 1);
  return fmt::format("{}+{:#x}", name, address - object->bias - 1);
}

} // namespace ferry
