// The parts of the C++ ABI's support library that GPU code needs and that no pass replaces.
#include "runtime/gpu/gpu.h"

extern "C" {
/// The vtables of `std::type_info`'s subclasses. A class's type information refers to them, but GPU code
/// never calls through them, so they can be empty.
extern const void *const
    class_info[4] asm("_ZTVN10__cxxabiv117__class_type_infoE") = {}; // NOLINT(modernize-avoid-c-arrays)
extern const void *const single_base_info[4] asm(
    "_ZTVN10__cxxabiv120__si_class_type_infoE") = {}; // NOLINT(modernize-avoid-c-arrays)
extern const void *const many_bases_info[4] asm(
    "_ZTVN10__cxxabiv121__vmi_class_type_infoE") = {}; // NOLINT(modernize-avoid-c-arrays)

/// `std::shared_ptr` counts its owners with atomics unless this is set.
extern const char is_single_threaded asm("__libc_single_threaded") = 0;
}

namespace ferry::device {

FERRY_ENTRY void __cxa_pure_virtual() { fail("a pure virtual function was called"); }
FERRY_ENTRY void __cxa_deleted_virtual() { fail("a deleted virtual function was called"); }

// These guard the initialisation of a function's static variable. The compiler tests the guard's first byte,
// and the guard's second word serves as a lock.
FERRY_ENTRY i32 __cxa_guard_acquire(u32 *guard) {
  wait_until([guard] { return peek(guard) != 0 || replace_if(guard + 1, 0U, 1U); });
  device_fence();
  return peek(guard) == 0 ? 1 : 0;
}

FERRY_ENTRY void __cxa_guard_release(u32 *guard) {
  device_fence();
  poke(guard, 1U);
}

} // namespace ferry::device
