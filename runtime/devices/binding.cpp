#include "runtime/devices/binding.h"

#include "runtime/abi/libomp.h"
#include "runtime/devices/selection.h"
#include "support/base/error.h"
#include "support/os/job.h"
#include "support/settings/settings.h"

namespace ferry {

void bind_rank_to_device() {
  // The other settings are not read until the first offload, so that a program can still set them.
  static std::atomic<bool> settled{std::getenv("FERRY_BIND") == nullptr};
  if (settled || settings().binding != Binding::rank)
    return;
  if (!job_place().local_rank && !settled.exchange(true))
    print_warning("FERRY_BIND is rank, but no launcher has given this process a rank on its node, so it "
                  "keeps the default device" +
                  note("Ferry reads " + list_local_rank_variables()));
  const std::size_t rank = job_place().local_rank.value_or(0);
  if (rank == 0 || std::getenv("OMP_DEFAULT_DEVICE") != nullptr || __kmpc_get_target_offload() == 0)
    return;
  const std::size_t devices =
      select_devices(Program::instance().libraries(), Program::instance().requirements()).ordinals.size();
  if (devices == 0 || settled.exchange(true))
    return;
  // `kmp_set_defaults` covers the threads that libomp has yet to meet, and the second call this thread.
  kmp_set_defaults(fmt::format("OMP_DEFAULT_DEVICE={}", rank % devices).c_str());
  omp_set_default_device(static_cast<int>(rank % devices));
}

} // namespace ferry
