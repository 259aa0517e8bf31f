// OpenMP's routines about threads, teams, devices and time.
#include "runtime/gpu/state.h"

extern "C" {
/// Written by the host when it loads the image.
[[gnu::weak, gnu::used, gnu::visibility("protected")]]
__attribute__((address_space(4))) ferry::contract::DeviceEnvironment __omp_rtl_device_environment{};
}

namespace ferry::device {
namespace {

constexpr u32 monotonic_bit = 0x80000000;

FERRY_INLINE bool is_a_level(i32 level) { return level >= 0 && static_cast<u32>(level) <= region().level; }

} // namespace

FERRY_UNIFORM_ENTRY u32 omp_get_thread_num() { return thread_number(); }
FERRY_UNIFORM_ENTRY u32 omp_get_num_threads() { return team_size(); }
FERRY_UNIFORM_ENTRY u32 omp_get_team_num() { return team_number(); }
FERRY_UNIFORM_ENTRY u32 omp_get_num_teams() { return team_count(); }
/// Returns 0, which means no bound, since nothing on the device can set one for later teams regions.
FERRY_UNIFORM_ENTRY u32 omp_get_max_teams() { return 0; }
FERRY_UNIFORM_ENTRY u32 omp_get_thread_limit() { return max_team_size(); }
FERRY_UNIFORM_ENTRY u32 omp_get_teams_thread_limit() { return max_team_size(); }
FERRY_UNIFORM_ENTRY u32 omp_get_num_procs() { return block_size(); }

FERRY_UNIFORM_ENTRY u32 omp_get_level() { return region().level; }
FERRY_UNIFORM_ENTRY u32 omp_get_active_level() { return region().outermost_size > 1 ? 1 : 0; }
FERRY_UNIFORM_ENTRY u32 omp_in_parallel() { return omp_get_active_level(); }

FERRY_UNIFORM_ENTRY i32 omp_get_ancestor_thread_num(i32 level) {
  if (!is_a_level(level))
    return -1;
  return level == 1 && region().in_team ? static_cast<i32>(thread_in_block()) : 0;
}

FERRY_UNIFORM_ENTRY i32 omp_get_team_size(i32 level) {
  if (!is_a_level(level))
    return -1;
  return level == 1 ? static_cast<i32>(region().outermost_size) : 1;
}

FERRY_UNIFORM_ENTRY u32 omp_get_max_threads() {
  return min(static_cast<u32>(icvs().threads), max_team_size());
}

FERRY_SETTER_ENTRY void omp_set_num_threads(i32 threads) {
  if (threads > 0)
    icvs().threads = min(static_cast<u32>(threads), max_block_size);
}

FERRY_SETTER_ENTRY void omp_set_schedule(u32 kind, i32 chunk) {
  const u32 plain = kind & ~monotonic_bit;
  if (plain < Icvs::static_kind || plain > Icvs::auto_kind)
    return;
  icvs().kind = static_cast<Icvs::Kind>(plain);
  icvs().monotonic = kind != plain;
  icvs().chunk = max(chunk, plain == Icvs::static_kind ? 0 : 1);
}

FERRY_UNIFORM_ENTRY void omp_get_schedule(u32 *kind, u32 *chunk) {
  *kind = icvs().kind | (icvs().monotonic ? monotonic_bit : 0);
  *chunk = icvs().chunk;
}

// One level can be active, and teams are never resized.
FERRY_UNIFORM_ENTRY u32 omp_get_supported_active_levels() { return 1; }
FERRY_UNIFORM_ENTRY u32 omp_get_max_active_levels() { return icvs().max_active_levels; }
FERRY_SETTER_ENTRY void omp_set_max_active_levels(i32 levels) {
  if (levels >= 0)
    icvs().max_active_levels = levels > 0 ? 1 : 0;
}
FERRY_UNIFORM_ENTRY u32 omp_get_nested() { return 0; }
FERRY_UNIFORM_ENTRY void omp_set_nested(i32) {}
FERRY_UNIFORM_ENTRY u32 omp_get_dynamic() { return 0; }
FERRY_UNIFORM_ENTRY void omp_set_dynamic(i32) {}
FERRY_UNIFORM_ENTRY u32 omp_get_cancellation() { return 0; }

// A GPU has no places.
FERRY_UNIFORM_ENTRY u32 omp_get_proc_bind() { return 0; }
FERRY_UNIFORM_ENTRY u32 omp_get_num_places() { return 0; }
FERRY_UNIFORM_ENTRY u32 omp_get_place_num_procs(i32) { return 0; }
FERRY_UNIFORM_ENTRY void omp_get_place_proc_ids(i32, i32 *) {}
FERRY_UNIFORM_ENTRY i32 omp_get_place_num() { return -1; }
FERRY_UNIFORM_ENTRY u32 omp_get_partition_num_places() { return 0; }
FERRY_UNIFORM_ENTRY void omp_get_partition_place_nums(i32 *) {}

FERRY_UNIFORM_ENTRY u32 omp_is_initial_device() { return 0; }
FERRY_UNIFORM_ENTRY u32 omp_get_device_num() { return __omp_rtl_device_environment.device_number; }
FERRY_UNIFORM_ENTRY u32 omp_get_num_devices() { return __omp_rtl_device_environment.device_count; }
FERRY_UNIFORM_ENTRY u32 omp_get_initial_device() { return omp_get_num_devices(); }
FERRY_UNIFORM_ENTRY i32 omp_get_default_device() { return icvs().default_device; }
FERRY_SETTER_ENTRY void omp_set_default_device(i32 number) { icvs().default_device = number; }
FERRY_UNIFORM_ENTRY u64 omp_get_default_allocator() { return icvs().default_allocator; }
FERRY_SETTER_ENTRY void omp_set_default_allocator(u64 allocator) { icvs().default_allocator = allocator; }

FERRY_UNIFORM_ENTRY double omp_get_wtick() { return 1e-9; }

FERRY_HOT_ENTRY double omp_get_wtime() {
  u64 nanoseconds = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  // The timer counts from 1970, which would leave a double no digits below a microsecond. Only its low 56
  // bits are used, so the result wraps about every two years.
  return static_cast<double>(nanoseconds & ((u64{1} << 56U) - 1)) * omp_get_wtick();
}

/// The device's address of an indirect function; any other address is returned as it is.
FERRY_ENTRY void *__llvm_omp_indirect_call_lookup(void *function) {
  struct Pair {
    void *host;
    void *device;
  };
  const auto *pairs = reinterpret_cast<const Pair *>(__omp_rtl_device_environment.indirect_table);
  for (u64 low = 0, high = __omp_rtl_device_environment.indirect_table_size; low < high;) {
    const u64 middle = (low + high) / 2;
    if (pairs[middle].host == function)
      return pairs[middle].device;
    if (pairs[middle].host < function)
      low = middle + 1;
    else
      high = middle;
  }
  return function;
}

} // namespace ferry::device
