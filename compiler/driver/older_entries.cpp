// An object for each link by version 22, which registers only its own section of offload entries. This entry
// points the runtime at the section that clang 19's objects have.
#include "runtime/abi/layouts.h"

using ferry::abi::OffloadEntry;

extern "C"
    [[gnu::weak, gnu::visibility("hidden")]] const char older_begin asm("__start_omp_offloading_entries");
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char older_end asm("__stop_omp_offloading_entries");

// The section's entries have no gaps between them.
[[gnu::used, gnu::retain, gnu::section("llvm_offload_entries"),
  gnu::aligned(8)]] static OffloadEntry older_entries{
    0, OffloadEntry::known_version, OffloadEntry::older_table, 0, &older_begin, "", 0, 0, &older_end};
