#include "support/os/memory_map.h"

#include <fstream>

namespace ferry {

std::vector<MemoryArea> read_memory_map() {
  std::vector<MemoryArea> areas;
  std::ifstream maps("/proc/self/maps");
  // "begin-end rwxp offset device inode name"
  for (std::string line; std::getline(maps, line);) {
    char *rest = nullptr;
    const Address begin = std::strtoul(line.c_str(), &rest, 16);
    const Address end = std::strtoul(rest + 1, &rest, 16);
    areas.push_back({Range::between(begin, end), rest[1] == 'r', rest[2] == 'w', rest[3] == 'x',
                     line.substr(std::min(line.find_first_of("/["), line.size()))});
  }
  return areas;
}

bool is_mapped_readable(Address address) {
  return std::ranges::any_of(read_memory_map(), [=](const MemoryArea &area) {
    return area.range.contains(address) && area.is_readable;
  });
}

} // namespace ferry
