// Finds the loaded object that has an address, without the lock that the loader holds while it runs
// constructors. The heap uses this too, so it allocates nothing.
#pragma once

#include "support/base/range.h"

#include <dlfcn.h>
#include <link.h>

#include <span>

namespace ferry {

#if __GLIBC_PREREQ(2, 35)

constexpr bool finds_only_relocated_objects = true;

/// Null if there is none.
inline const link_map *find_object(Address address) {
  dl_find_object found{};
  return _dl_find_object(pointer_to(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

#else

// Red Hat Enterprise Linux 8 and 9 have an older C library.
constexpr bool finds_only_relocated_objects = false;

inline const link_map *find_object(Address address) {
  struct Search {
    Address address;
    const link_map *found;
  } search{address, nullptr};
  const auto visit = [](dl_phdr_info *object, std::size_t /*size*/, void *argument) {
    Search &own = *static_cast<Search *>(argument);
    for (const Elf64_Phdr &segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const Range range{object->dlpi_addr + segment.p_vaddr, segment.p_memsz};
      if (segment.p_type != PT_LOAD || !range.contains(own.address))
        continue;
      own.found = _r_debug.r_map;
      while (own.found != nullptr && own.found->l_name != object->dlpi_name)
        own.found = own.found->l_next;
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

#endif

} // namespace ferry
