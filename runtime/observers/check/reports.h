#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace ferry {

/// For use during exit: turns an exit status of 0 into 1, and keeps any other.
void fail_at_exit();

/// Prints the checker's findings, each once, and decides the exit status. Thread-safe.
class CheckReports {
public:
  /// An error is a bug for certain. What a correct program may do too is a warning.
  enum class Severity : std::uint8_t { warning, error };

  /// Reads the suppressions, and ends the process if it cannot.
  CheckReports();

  /// `subject` is the place, variable and kind of finding; a second report of it is dropped.
  void report(Severity severity, const std::string &subject, const std::string &details);

  /// Prints the summary, and sets the exit status.
  void finish();
  /// Prints the summary, but leaves the exit status alone. Returns whether the run has failed.
  bool print_summary();

  /// What has been checked.
  std::atomic<std::size_t> kernels{0};
  std::atomic<std::size_t> copies{0};
  std::atomic<bool> sees_accesses{false};

private:
  /// Patterns for `fnmatch`. They do not change after construction.
  std::vector<std::string> suppressions_;
  std::mutex mutex_;
  std::set<std::string> subjects_; // guarded by mutex_
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
  std::size_t suppressed_ = 0; // guarded by mutex_
};

} // namespace ferry
