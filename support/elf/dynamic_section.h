#pragma once

#include "support/base/range.h"

#include <link.h>

#include <array>

namespace ferry {

/// The value of each standard tag, or 0 if it is absent. glibc has already turned the offsets of the tables
/// into addresses.
using DynamicSection = std::array<Address, DT_NUM + 1>;
/// The place of DT_GNU_HASH.
constexpr std::size_t gnu_hash_slot = DT_NUM;

inline DynamicSection read_dynamic_section(const link_map &object) {
  DynamicSection values{};
  for (const Elf64_Dyn *entry = object.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
      values.at(entry->d_tag) = entry->d_un.d_ptr;
    else if (entry->d_tag == DT_GNU_HASH)
      values.at(gnu_hash_slot) = entry->d_un.d_ptr;
  return values;
}

} // namespace ferry
