// Every link by version 22 gets this object, as that version registers only its own section of offload
// entries. The entry here points the runtime at the section that clang 19's objects have.
#include "include/contract/layouts.h"

using ferry::abi::OffloadEntry;

extern "C"
    [[gnu::weak, gnu::visibility("hidden")]] const char clang19_begin asm("__start_omp_offloading_entries");
extern "C"
    [[gnu::weak, gnu::visibility("hidden")]] const char clang19_end asm("__stop_omp_offloading_entries");

// The alignment is explicit, since the section must have no gaps between its entries.
[[gnu::used, gnu::retain, gnu::section("llvm_offload_entries"),
  gnu::aligned(8)]] static OffloadEntry clang19_entries{
    0, OffloadEntry::known_version, OffloadEntry::clang19_table, 0, &clang19_begin, "", 0, 0, &clang19_end};
