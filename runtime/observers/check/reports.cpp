#include "runtime/observers/check/reports.h"

#include "support/error.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace ferry {

void CheckReports::report(Severity severity, const std::string &subject, const std::string &details) {
  const std::lock_guard lock(mutex_);
  if (!subjects_.insert(subject).second) return;
  ++(severity == Severity::error ? errors_ : warnings_);
  (severity == Severity::error ? print_error : print_warning)(subject + details);
}

bool CheckReports::print_summary() {
  const std::lock_guard lock(mutex_);
  if (subjects_.empty()) return false;
  std::fflush(stdout);
  print_message("check", fmt::format("{} error{}, {} warning{}", errors_, errors_ == 1 ? "" : "s", warnings_,
                                     warnings_ == 1 ? "" : "s"));
  return errors_ != 0;
}

void CheckReports::finish() {
  if (!print_summary()) return;
  // A handler that is added now runs after all destructors, and learns the program's own status.
  const auto fail_process = [](int status, void * /*unused*/) {
    std::fflush(nullptr);
    _exit(status != 0 ? status : EXIT_FAILURE);
  };
  if (on_exit(fail_process, nullptr) != 0) fail_process(0, nullptr);
}

} // namespace ferry
