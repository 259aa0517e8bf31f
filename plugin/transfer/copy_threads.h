#pragma once

#include "plugin/transfer/staged_copy.h"
#include "support/base/no_copy.h"
#include "support/sync/waiting.h"

#include <mutex>
#include <thread>

namespace ferry {

/// The threads that help to fill and empty staging memory, since one core cannot keep up with the bus.
///
/// A host thread adds a job and works on it too, so a copy needs no helper to make progress. Helpers take
/// one task at a time from the jobs in turn, which shares them fairly. They start with the first job
/// that can use them, and sleep when there has been none for a moment.
class CopyThreads {
  struct JobSlot;

public:
  FERRY_NO_COPY(CopyThreads);

  /// The host side of one window of a staged copy.
  struct Work {
    const StagedCopy *staged = nullptr;
    Direction direction = Direction::to_device;
    Address stage = 0;
    Range window;
    Stores stores = Stores::cached;
    /// The work moves nothing, and only populates the window's host pages.
    bool populates = false;
  };

  /// A host thread in the course of a transfer. Helpers leave it a core, since a helper that is preempted in
  /// the middle of a task stalls a whole copy.
  class Caller {
  public:
    FERRY_NO_COPY(Caller);

    explicit Caller(CopyThreads &joined) : copy_threads(joined) { ++copy_threads.running_; }
    ~Caller() { --copy_threads.running_; }
    CopyThreads &copy_threads;
  };

  /// Work that helpers may share. The destructor finishes the work.
  class Job {
  public:
    FERRY_NO_COPY(Job);

    Job(const Caller &caller, const Work &work);
    ~Job();

    /// Works until every task has been taken. Helpers may still be busy with the last ones.
    void help();

  private:
    CopyThreads &copy_threads_;
    /// Null if the work was too small to share, and was done at once.
    JobSlot *slot_ = nullptr;
  };

  /// `cores` is how many threads, helpers and callers together, may usefully run at once.
  CopyThreads(std::size_t helpers, std::size_t cores) : helpers_(helpers), cores_(cores) {}
  ~CopyThreads();

  /// The process's copy threads, sized by FERRY_COPY_THREADS and the usable cores.
  static CopyThreads &shared();

  bool has_helpers() const { return helpers_ != 0; }
  std::size_t started_helpers() const;

private:
  /// Holds a job. Slots are never freed, so a helper may read the counters at any time. The other fields are
  /// written before `untaken` is set, and a helper may read them only while it holds a task.
  struct alignas(64) JobSlot {
    /// Tasks not yet taken, and tasks not yet finished.
    std::atomic<std::uint32_t> untaken{0};
    std::atomic<std::uint32_t> unfinished{0};
    std::uint32_t tasks = 0;
    std::size_t task_bytes = 0;
    Work work;

    bool run_task();
  };

  JobSlot *claim_slot();
  void start_helpers(std::size_t wanted);
  JobSlot *next_open_slot(unsigned &turn);
  void serve();

  const std::size_t helpers_;
  const std::size_t cores_;
  std::array<JobSlot, 64> slots_;
  /// One bit for each slot that has a job.
  alignas(64) std::atomic<std::uint64_t> claimed_{0};
  std::atomic<bool> stopping_{false};
  std::atomic<std::size_t> started_{0}; // changed under mutex_
  /// Callers, and helpers that are awake.
  std::atomic<std::size_t> running_{0};
  Notifier job_added_;
  mutable std::mutex mutex_;
  std::vector<std::thread> threads_; // guarded by mutex_
};

} // namespace ferry
