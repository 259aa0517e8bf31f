// The calls by which a program may get around the heap's other replacements.
#include "runtime/unified/heap/system_calls.h"

#include "runtime/unified/heap/areas.h"
#include "runtime/unified/heap/mappings.h"
#include "support/base/export.h"

#include <absl/cleanup/cleanup.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <utility>

namespace ferry::heap {

constinit Replaced<long(long, ...)> system_call("syscall");
constinit thread_local bool is_in_system_call = false;

namespace {

constinit Replaced<pid_t()> replaced_fork("fork");

[[gnu::constructor]] void find_replaced_system_calls() {
  system_call.find();
  replaced_fork.find();
}

struct Detour {
  ucontext_t caller;
  ucontext_t own;
  pid_t result;
};
constinit thread_local Detour *detour = nullptr;

/// A child has no managed memory until its fork handlers have run, so those need another stack.
pid_t fork_on_other_stack() {
  constexpr std::size_t stack_size = mib;
  const Range memory{map_pages(stack_size + sizeof(Detour)), stack_size + sizeof(Detour)};
  if (memory.begin == 0)
    return -1;
  detour = new (pointer_to(memory.begin + stack_size)) Detour{};
  getcontext(&detour->own);
  detour->own.uc_stack = {.ss_sp = pointer_to(memory.begin), .ss_size = stack_size};
  detour->own.uc_link = &detour->caller;
  makecontext(&detour->own, [] { detour->result = replaced_fork(); }, 0);
  swapcontext(&detour->caller, &detour->own);
  const pid_t result = detour->result;
  unmap_pages(memory);
  return result;
}

} // namespace
} // namespace ferry::heap

using namespace ferry;
using namespace ferry::heap;

FERRY_EXPORT pid_t fork() noexcept {
  return is_managed(__builtin_frame_address(0)) ? fork_on_other_stack() : replaced_fork();
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
FERRY_EXPORT long syscall(long number, ...) noexcept {
  std::array<long, 6> words{};
  std::va_list given;
  va_start(given, number);
  for (long &word : words)
    word = va_arg(given, long);
  va_end(given);
  void *begin = pointer_to(words[0]);
  const auto flags = [&words](std::size_t index) { return static_cast<int>(words.at(index)); };
  const absl::Cleanup leave = [was_inside = std::exchange(is_in_system_call, true)] {
    is_in_system_call = was_inside;
  };
  switch (number) {
  case SYS_mmap:
    return static_cast<long>(address_of(mmap(begin, words[1], flags(2), flags(3), flags(4), words[5])));
  case SYS_munmap: return munmap(begin, words[1]);
  case SYS_mremap:
    return static_cast<long>(address_of(mremap(begin, words[1], words[2], flags(3), pointer_to(words[4]))));
  case SYS_madvise: return madvise(begin, words[1], flags(2));
  case SYS_mprotect: return mprotect(begin, words[1], flags(2));
  default: return system_call(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  }
}
