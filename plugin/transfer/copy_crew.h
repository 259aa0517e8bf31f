#pragma once

#include "plugin/transfer/cargo.h"
#include "support/waiting.h"

#include <mutex>
#include <thread>

namespace ferry {

/// The threads that help to fill and empty staging memory, since one core cannot keep up with the bus.
///
/// A host thread posts a job and works on it too, so a copy needs no helper to make progress. Helpers take
/// one task at a time from the posted jobs in turn, which shares them fairly. They start with the first job
/// that can use them, and sleep when there has been none for a moment.
class CopyCrew : Resource {
  struct Board;

public:
  /// The host side of one window of a cargo.
  struct Work {
    const Cargo *cargo = nullptr;
    Direction direction = Direction::to_device;
    Address stage = 0;
    Range window;
    Stores stores = Stores::cached;
  };

  /// A host thread in the course of a transfer. Helpers leave it a core, since a helper that is preempted
  /// with a task in hand stalls a whole copy.
  class Poster : Resource {
  public:
    explicit Poster(CopyCrew &joined) : crew(joined) { ++crew.running_; }
    ~Poster() override { --crew.running_; }
    CopyCrew &crew;
  };

  /// Posted work. Dropping it finishes it.
  class Job : Resource {
  public:
    Job(const Poster &poster, const Work &work);
    ~Job() override;

    /// Works until every task has been taken. Helpers may still be busy with the last ones.
    void help();

  private:
    CopyCrew &crew_;
    /// Null if the work was too small to share, and was done at once.
    Board *board_ = nullptr;
  };

  /// `cores` is how many threads, helpers and posters together, may usefully run at once.
  CopyCrew(std::size_t helpers, std::size_t cores) : helpers_(helpers), cores_(cores) {}
  ~CopyCrew() override;

  /// The process's crew, sized by FERRY_COPY_THREADS and the usable cores.
  static CopyCrew &shared();

  bool has_helpers() const { return helpers_ != 0; }
  std::size_t started_helpers() const;

private:
  /// Where a job is posted. Boards are never freed, so a helper may look at one at any time. It may read
  /// `work` only while it holds a task.
  struct alignas(64) Board {
    /// Tasks not yet taken, and tasks not yet finished.
    std::atomic<std::uint32_t> untaken{0}, unfinished{0};
    std::uint32_t tasks = 0;
    std::size_t task_bytes = 0;
    Work work;

    bool run_task();
  };

  Board *claim_board();
  void start_helpers(std::size_t wanted);
  Board *next_open_board(unsigned &turn);
  void serve();

  const std::size_t helpers_, cores_;
  std::array<Board, 64> boards_;
  /// One bit for each board that has a job.
  alignas(64) std::atomic<std::uint64_t> claimed_{0};
  std::atomic<bool> stopping_{false};
  std::atomic<std::size_t> started_{0};
  /// Posters, and helpers that are awake.
  std::atomic<std::size_t> running_{0};
  Doorbell posted_;
  mutable std::mutex mutex_;
  std::vector<std::thread> threads_; // guarded by mutex_
};

} // namespace ferry
