#include "runtime/observers/check/reports.h"

#include "support/base/text.h"
#include "support/os/c_streams.h"
#include "support/os/files.h"
#include "support/settings/settings.h"

#include <fnmatch.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace ferry {
namespace {

/// Only `*` is special, since findings are full of brackets. A line may be copied whole from a report.
std::vector<std::string> read_suppressions(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  constexpr std::string_view blanks = " \t";
  if (text.starts_with(byte_order_mark))
    text.remove_prefix(byte_order_mark.size());
  if (text.find('\0') != std::string_view::npos)
    fail("it is not text in UTF-8");
  std::vector<std::string> patterns;
  for (std::string line : split(text, "\r\n")) {
    line.erase(0, line.find_first_not_of(blanks));
    line.erase(line.find_last_not_of(blanks) + 1);
    if (line.empty() || line.front() == '#')
      continue;
    for (const std::string_view label : {"ferry: error: ", "ferry: warning: "})
      if (const std::size_t at = line.find(label); at != std::string::npos)
        line.erase(0, at + label.size());
    if (line.empty())
      continue;
    std::string &pattern = patterns.emplace_back("*");
    for (const char c : line)
      pattern += c == '*' ? "*" : std::string{'\\', c};
    // A pattern that ends in line 12 must not match line 123.
    pattern += std::isdigit(static_cast<unsigned char>(line.back())) != 0 ? "[!0-9]*" : "*";
  }
  return patterns;
}

} // namespace

void fail_at_exit() {
  // A handler that is added now runs after all destructors, and learns the program's own status.
  const auto fail_process = [](int status, void * /*unused*/) {
    flush_c_streams();
    _exit(status != 0 ? status : EXIT_FAILURE);
  };
  if (on_exit(fail_process, nullptr) != 0)
    fail_process(0, nullptr);
}

CheckReports::CheckReports() try {
  if (!settings().check_suppressions.empty())
    suppressions_ = read_suppressions(read_file(settings().check_suppressions));
} catch (const Error &error) {
  die(fmt::format("cannot read the suppressions in '{}': {}", settings().check_suppressions, error.what()));
}

void CheckReports::report(Severity severity, const std::string &subject, const std::string &details) {
  const std::lock_guard lock(mutex_);
  if (!subjects_.insert(subject).second)
    return;
  const std::string text = subject + '\n';
  if (std::ranges::any_of(suppressions_, [&](const std::string &pattern) {
        return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
      })) {
    ++suppressed_;
    return;
  }
  ++(severity == Severity::error ? errors_ : warnings_);
  (severity == Severity::error ? print_error : print_warning)(subject + details);
}

bool CheckReports::print_summary() {
  const std::lock_guard lock(mutex_);
  std::fflush(stdout);
  const bool is_idle = kernels + copies == 0 && subjects_.empty();
  if (is_idle)
    print_warning("nothing was checked: no construct launched a kernel or copied data");
  print_message("check",
                fmt::format("{}, {}{} in {} and {}, {}", format_count(errors_, "error"),
                            format_count(warnings_, "warning"),
                            suppressed_ != 0 ? fmt::format(", {} suppressed", suppressed_) : "",
                            format_count(kernels, "kernel"), format_count(copies, "copy", "copies"),
                            sees_accesses ? "with each access checked"
                                          : "by comparing memory; FERRY_DEVICE=sim checks each access"));
  return errors_ != 0 || (settings().check_strictly && (warnings_ != 0 || is_idle));
}

void CheckReports::finish() {
  if (print_summary())
    fail_at_exit();
}

} // namespace ferry
