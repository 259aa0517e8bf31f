#pragma once

#include <mutex>
#include <set>
#include <string>

namespace ferry {

/// Prints the checker's findings, each once, and decides the exit status. Thread-safe.
class CheckReports {
public:
  enum class Severity : std::uint8_t { warning, error };

  /// `subject` is the place, variable and kind of finding; a second report of it is dropped.
  void report(Severity severity, const std::string &subject, const std::string &details);

  /// Sums up. After an error, a process that would have exited with 0 exits with 1.
  void finish();
  /// Only the counts. Returns whether there were errors.
  bool print_summary();

private:
  std::mutex mutex_;
  std::set<std::string> subjects_;        // guarded by mutex_
  std::size_t errors_ = 0, warnings_ = 0; // guarded by mutex_
};

} // namespace ferry
