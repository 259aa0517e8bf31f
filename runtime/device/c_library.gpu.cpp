// The little of the C and C++ libraries that device code gets beyond CUDA's malloc, free and vprintf.
// Weak, so that a program's own definitions win.
#include "runtime/device/gpu.h"

extern "C" int vprintf(const char *format, void *arguments);
extern "C" void __assertfail(const char *message, const char *file, unsigned line, const char *function,
                             unsigned long character_size);

namespace ferry::device {

extern "C" [[gnu::weak, noreturn]] void __assert_fail(const char *condition, const char *file, u32 line,
                                                      const char *function) {
  __assertfail(condition, file, line, function, 1);
  __builtin_trap();
}

[[gnu::noinline, gnu::cold]] void fail(const char *message) {
  __assertfail(message, "ferry", 0, "the GPU-side runtime", 1);
  __builtin_trap();
}

FERRY_HOT_ENTRY i32 __llvm_omp_vprintf(const char *format, void *arguments, u32) {
  return vprintf(format, arguments);
}

extern "C" [[gnu::weak]] i32 memcmp(const void *left, const void *right, u64 size) {
  for (u64 at = 0; at < size; ++at)
    if (const i32 difference = static_cast<const u8 *>(left)[at] - static_cast<const u8 *>(right)[at])
      return difference;
  return 0;
}

extern "C" [[gnu::weak]] void *memset(void *memory, i32 value, u64 size) {
  return __builtin_memset(memory, value, size);
}
extern "C" [[gnu::weak]] void abort() { fail("abort was called"); }
extern "C" [[gnu::weak]] void __cxa_pure_virtual() { fail("a pure virtual function was called"); }

} // namespace ferry::device
