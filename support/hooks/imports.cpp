#include "support/hooks/imports.h"

#include "support/base/range.h"
#include "support/elf/dynamic_section.h"
#include "support/elf/find_object.h"
#include "support/os/memory_map.h"
#include "support/processor/processor.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>
#include <utility>

namespace ferry {
namespace {

Address page_of(Address address) { return address & -static_cast<Address>(getpagesize()); }

/// The pages that the loader made read-only after it had relocated the library.
Range sealed_pages(const link_map &library) {
  struct Search {
    const link_map *library;
    Range pages;
  } search{&library, {}};
  dl_iterate_phdr(
      [](dl_phdr_info *info, std::size_t, void *argument) {
        auto &[wanted, pages] = *static_cast<Search *>(argument);
        if (info->dlpi_addr != wanted->l_addr)
          return 0;
        for (const Elf64_Phdr &segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          const Address begin = info->dlpi_addr + segment.p_vaddr;
          if (segment.p_type == PT_GNU_RELRO)
            pages = Range::between(page_of(begin), page_of(begin + segment.p_memsz));
        }
        return 1;
      },
      &search);
  return search.pages;
}

/// Another thread's `dlopen` lists a library before it relocates it, and seals its pages only afterwards.
bool is_relocated(const link_map &library) {
  if constexpr (finds_only_relocated_objects)
    return find_object(address_of(library.l_ld)) != nullptr;
  const Range sealed = sealed_pages(library);
  return sealed.size == 0 || std::ranges::any_of(read_memory_map(), [sealed](const MemoryArea &area) {
           return area.range.contains(sealed.begin) && !area.is_writable;
         });
}

void *exchange_slot(const link_map &library, Address slot, void *replacement) {
  const bool sealed = sealed_pages(library).contains(slot);
  if (sealed && mprotect(pointer_to(page_of(slot)), 1, PROT_READ | PROT_WRITE) != 0)
    return nullptr;
  void *before = std::exchange(*pointer_to<void *>(slot), replacement);
  if (sealed)
    mprotect(pointer_to(page_of(slot)), 1, PROT_READ);
  return before;
}

void *redirect_in(const link_map *map, std::string_view name, void *replacement) {
  const DynamicSection dynamic = read_dynamic_section(*map);
  void *before = nullptr;
  for (const auto &[table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, std::pair{DT_RELA, DT_RELASZ}}) {
    const std::span relocations(pointer_to<const Elf64_Rela>(dynamic.at(table)),
                                dynamic.at(size) / sizeof(Elf64_Rela));
    for (const Elf64_Rela &relocation : relocations) {
      if (std::ranges::count(host_processor.import_relocations, ELF64_R_TYPE(relocation.r_info)) == 0)
        continue;
      const Elf64_Sym &symbol =
          pointer_to<const Elf64_Sym>(dynamic[DT_SYMTAB])[ELF64_R_SYM(relocation.r_info)];
      if (name == pointer_to<const char>(dynamic[DT_STRTAB] + symbol.st_name))
        before = exchange_slot(*map, map->l_addr + relocation.r_offset, replacement);
    }
  }
  return before;
}

} // namespace

void *redirect_import(void *library, std::string_view name, void *replacement) {
  link_map *map = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&map)) != 0)
    return nullptr;
  return redirect_in(map, name, replacement);
}

bool redirect_others_imports(std::span<const Import> imports) {
  struct Work {
    std::span<const Import> imports;
    bool is_complete = true;
  } work{imports};
  // The loader's list of libraries cannot change during `dl_iterate_phdr`, which serves only as a lock here.
  dl_iterate_phdr(
      [](dl_phdr_info * /*first*/, std::size_t /*size*/, void *argument) {
        Work &own = *static_cast<Work *>(argument);
        for (const link_map *map = _r_debug.r_map; map != nullptr; map = map->l_next) {
          if (map->l_ld == _DYNAMIC)
            continue;
          if (!is_relocated(*map)) {
            own.is_complete = false;
            continue;
          }
          for (const auto &[name, replacement] : own.imports)
            redirect_in(map, name, replacement);
        }
        return 1;
      },
      &work);
  return work.is_complete;
}

} // namespace ferry
