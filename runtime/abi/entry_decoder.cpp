#include "runtime/abi/entry_decoder.h"

#include "support/base/error.h"

#include <cstring>

namespace ferry::abi {
namespace {

/// A versioned entry starts with a zero word. So does an unversioned `requires` entry, but its flags lie
/// where a versioned entry has the address of its name.
bool is_versioned(Bytes table) {
  UnversionedEntry first{};
  if (table.size() < sizeof first)
    return false;
  std::memcpy(&first, table.data(), sizeof first);
  return first.address == nullptr && !(first.size == 0 && first.flags == OffloadEntry::requirements);
}

template <class Entry> std::span<const Entry> entries_in(Bytes table) {
  if (table.size() % sizeof(Entry) != 0)
    fail("its table of offload entries has {} bytes, which is not a layout that Ferry knows", table.size());
  return {reinterpret_cast<const Entry *>(table.data()), table.size() / sizeof(Entry)};
}

/// Returns the entry's `requires` bits.
template <class Entry> std::uint64_t add_entry(const Entry &entry, Library &library) {
  if ((entry.flags & OffloadEntry::requirements) != 0)
    return entry.data;
  if (entry.address == nullptr || entry.name == nullptr)
    return 0;
  // Clang 22 lists virtual tables, but its device code never asks for their translation.
  if (entry.flags == OffloadEntry::virtual_table)
    return 0;
  if ((entry.flags & ~(OffloadEntry::link | OffloadEntry::indirect)) != 0)
    fail("its offload entry {} has the flags {:#x}, which are not supported", entry.name, entry.flags);
  const Library::Symbol symbol{{address_of(entry.address), entry.size}, entry.name};
  if ((entry.flags & OffloadEntry::indirect) != 0)
    library.indirect_functions.push_back(symbol);
  else
    (entry.size == 0 ? library.kernels : library.variables).push_back(symbol);
  return 0;
}

void check_version(const OffloadEntry &entry) {
  if (entry.version != OffloadEntry::known_version)
    fail("it has version {} of the offload entries, which is not supported; Ferry takes version {}",
         entry.version, OffloadEntry::known_version);
}

} // namespace

Requirements decode_requirements(std::uint64_t bits) {
  return {.unified_shared_memory = (bits & requires_unified_shared_memory) != 0,
          .reverse_offload = (bits & requires_reverse_offload) != 0};
}

void decode_entries(const BinaryDescriptor &descriptor, Library &library) {
  const Bytes table(static_cast<const std::byte *>(descriptor.entries_begin),
                    static_cast<const std::byte *>(descriptor.entries_end));
  std::uint64_t required = 0;
  Bytes unversioned = table;
  if (is_versioned(table)) {
    unversioned = {};
    // The version is checked before the table's size, since an unknown version makes the clearer error.
    check_version(*static_cast<const OffloadEntry *>(descriptor.entries_begin));
    for (const OffloadEntry &entry : entries_in<OffloadEntry>(table)) {
      check_version(entry);
      // CUDA, HIP and SYCL objects put their entries in the same section.
      if (entry.language == OffloadEntry::openmp)
        required |= add_entry(entry, library);
      if (entry.language == OffloadEntry::clang19_table)
        unversioned = {static_cast<const std::byte *>(entry.address),
                       static_cast<const std::byte *>(entry.auxiliary)};
    }
  }
  for (const UnversionedEntry &entry : entries_in<UnversionedEntry>(unversioned))
    required |= add_entry(entry, library);
  library.requirements = decode_requirements(required);
}

} // namespace ferry::abi
