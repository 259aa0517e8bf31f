// A library is known by a function that it defines. Most libraries work for whoever has called them, so the
// search goes up the stack until it meets one that decides.
#include "runtime/unified/heap/callers.h"

#include "support/elf/dynamic_section.h"
#include "support/elf/find_object.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <optional>
#include <string_view>

namespace ferry::heap {
namespace {

/// `dlsym` would take the loader's lock, so this reads the object's GNU hash table.
bool defines(const link_map &object, std::string_view name) {
  const DynamicSection dynamic = read_dynamic_section(object);
  const auto *table = pointer_to<const std::uint32_t>(dynamic[gnu_hash_slot]);
  // The kernel's own object has offsets in place of addresses.
  if (table == nullptr || address_of(table) < object.l_addr)
    return false;
  std::uint32_t hash = 5381;
  for (const unsigned char letter : name)
    hash = hash * 33 + letter;
  const std::uint32_t bucket_count = table[0];
  const std::uint32_t first_symbol = table[1];
  // Each entry of the Bloom filter has two words.
  const std::size_t filter_words = std::size_t{2} * table[2];
  const std::uint32_t *buckets = table + 4 + filter_words;
  const std::uint32_t *chains = buckets + bucket_count;
  for (std::uint32_t index = buckets[hash % bucket_count]; index >= first_symbol && index != 0; ++index) {
    const ElfW(Sym) &symbol = pointer_to<const ElfW(Sym)>(dynamic[DT_SYMTAB])[index];
    if (symbol.st_shndx != SHN_UNDEF && name == pointer_to<const char>(dynamic[DT_STRTAB] + symbol.st_name))
      return true;
    if ((chains[index - first_symbol] & 1U) != 0)
      break;
  }
  return false;
}

bool is_executable(const link_map &object) { return *object.l_name == '\0'; }

bool is_runtime(const link_map &object) {
  return !is_executable(object) && (defines(object, "cuInit") || defines(object, "__tgt_target_kernel") ||
                                    defines(object, "mi_malloc"));
}

struct StackSearch {
  Address first_frame = 0;
  bool has_begun = false;
  /// A thread that the program has no part in belongs to a library.
  Caller caller = Caller::system;
  /// The direct caller is the C library, the loader or libomp.
  bool is_for_system = false;
};

_Unwind_Reason_Code visit_frame(_Unwind_Context *frame, void *data) {
  StackSearch &search = *static_cast<StackSearch *>(data);
  const Address address = _Unwind_GetIP(frame);
  const bool is_first = !search.has_begun && address == search.first_frame;
  search.has_begun |= is_first;
  const link_map *object = search.has_begun ? find_object(address) : nullptr;
  if (object == nullptr)
    return _URC_NO_REASON;
  const bool is_libomp = defines(*object, "__kmpc_fork_call");
  const bool is_loader = defines(*object, "_r_debug");
  search.is_for_system |= is_first && (is_libomp || is_loader || defines(*object, "__libc_start_main"));
  if (is_runtime(*object) || (!is_executable(*object) && defines(*object, "PMPI_Init"))) {
    search.caller = is_runtime(*object) ? Caller::runtime : Caller::system;
    return _URC_NORMAL_STOP;
  }
  // libomp's threads work for the program, and so do the constructors that the loader runs.
  if (is_executable(*object) || is_libomp || is_loader)
    search.caller = search.is_for_system ? Caller::system : Caller::program;
  return is_executable(*object) ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

} // namespace

bool is_runtime_code(Address address) {
  const link_map *object = find_object(address);
  return object != nullptr &&
         (is_runtime(*object) || object == find_object(reinterpret_cast<Address>(&is_runtime)));
}

Caller classify_caller(Address return_address) {
  const link_map *direct = find_object(return_address);
  if (direct != nullptr && is_executable(*direct))
    return Caller::program;
  if (direct != nullptr && is_runtime(*direct))
    return Caller::runtime;
  StackSearch search{return_address};
  _Unwind_Backtrace(visit_frame, &search);
  return search.caller;
}

} // namespace ferry::heap
