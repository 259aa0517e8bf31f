#pragma once

#include "plugin/drivers/driver.h"
#include "support/base/no_copy.h"
#include "support/sync/waiting.h"

#include <mutex>
#include <thread>

namespace ferry::sim {

class Launch;
class Worker;

/// Spreads the blocks of launches over the host's cores. Thread-safe.
class BlockScheduler {
public:
  BlockScheduler();
  FERRY_NO_COPY(BlockScheduler);
  ~BlockScheduler();

  /// The calling thread runs blocks too, so the launch advances even while others occupy all the helpers.
  void run(Launch &launch);

private:
  struct SharedLaunch {
    Launch &launch;
    std::atomic<unsigned> helpers{0};
  };

  void work_on(Launch &launch);
  SharedLaunch *join_launch();
  void help();

  /// The most threads that work on one launch.
  const unsigned count_;
  /// Rises with each shared launch, and once more when the helpers are to end.
  std::atomic<std::uint64_t> wakeups_{0};
  std::atomic<bool> ending_{false};
  Notifier woken_;
  Notifier helper_left_;
  std::once_flag started_;
  std::vector<std::thread> helpers_; // written once, under started_
  SpinLock lock_;
  std::vector<SharedLaunch *> shared_launches_; // guarded by lock_
  std::vector<std::unique_ptr<Worker>> idle_;   // guarded by lock_
};

} // namespace ferry::sim
