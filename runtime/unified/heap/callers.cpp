#include "runtime/unified/heap/callers.h"

#include <link.h>

#include <array>
#include <atomic>
#include <span>
#include <string_view>

namespace ferry::heap {
namespace {

constexpr std::array<std::string_view, 7> runtime_libraries{
    "libcuda.",      "libcudadebugger.", "libnvidia-",  "libcupti.",
    "libomptarget.", "libferry_heap.",   "libmimalloc."};
constexpr std::array<std::string_view, 14> system_libraries{
    "ld-linux",  "libc.",  "libomp.", "libmpi",  "libopen-", "mca_",       "libmca_",
    "libhwloc.", "libpmi", "libucp.", "libucs.", "libuct",   "libfabric.", "libibverbs."};

struct Search {
  Address address = 0;
  /// The loaded segment that holds `address`.
  Range code;
  Caller caller = Caller::program;
};

constinit std::atomic<unsigned> unloads{0};

int search_object(dl_phdr_info *object, std::size_t /*size*/, void *data) {
  Search &search = *static_cast<Search *>(data);
  for (const auto &segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const Range code{object->dlpi_addr + segment.p_vaddr, segment.p_memsz};
    if (segment.p_type != PT_LOAD || !code.contains(search.address))
      continue;
    search.code = code;
    search.caller = classify_library(object->dlpi_name);
    return 1;
  }
  return 0;
}

} // namespace

Caller classify_library(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const auto matches = [name](std::string_view start) { return name.starts_with(start); };
  return std::ranges::any_of(runtime_libraries, matches)  ? Caller::runtime
         : std::ranges::any_of(system_libraries, matches) ? Caller::system
                                                          : Caller::program;
}

Caller classify_caller(Address return_address) {
  constinit static thread_local Search last;
  constinit static thread_local unsigned unloads_seen = 0;
  if (const unsigned now = unloads.load(std::memory_order_relaxed);
      now != unloads_seen || !last.code.contains(return_address)) {
    unloads_seen = now;
    dl_iterate_phdr(search_object, &(last = {return_address}));
  }
  return last.caller;
}

void forget_callers() { ++unloads; }

} // namespace ferry::heap
