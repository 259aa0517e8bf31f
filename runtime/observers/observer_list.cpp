#include "runtime/observers/observer_list.h"

#include "runtime/observers/check/checker.h"
#include "runtime/observers/check/reports.h"
#include "runtime/observers/log.h"
#include "runtime/observers/nvtx.h"
#include "runtime/observers/ompt/callbacks.h"
#include "runtime/observers/profile/profiler.h"
#include "runtime/observers/record/launch_saver.h"
#include "runtime/observers/trace.h"
#include "support/os/output_file.h"
#include "support/settings/settings.h"

#include <unistd.h>

namespace ferry {
namespace {

/// The process that started the observers. A forked child inherits them, but must not report their data.
std::atomic<pid_t> observed_process{0};

void add_observer(std::unique_ptr<Observer> observer) {
  if (!observer)
    return;
  // Operations in flight still use the earlier lists.
  static auto &lists = *new std::deque<ObserverList>;
  static std::mutex mutex; // guards lists
  const std::lock_guard lock(mutex);
  lists.push_back(lists.empty() ? ObserverList() : lists.back());
  lists.back().push_back(observer.release());
  current_observers.store(&lists.back(), std::memory_order_release);
}

std::atomic<std::uint32_t> log_bits{0};
std::atomic<bool> program_set_log_bits{false};

void use_log_bits(std::uint32_t bits) {
  log_bits = bits;
  static std::atomic_flag listening;
  if (bits != 0 && !listening.test_and_set())
    add_observer(make_log(log_bits));
}

void report_idleness() {
  // `settings()` would print complaints about bad values, which a program that used no device must not.
  const Settings values = parse_settings(environ).values;
  const std::string cause = fmt::format("{} used no device", program_invocation_short_name);
  if (values.profile != ProfileLevel::off)
    print_message("profile", cause);
  for (const std::string *file :
       {&values.profile_json, &values.trace, values.record_line ? &values.record_file : nullptr})
    if (file != nullptr && !file->empty())
      print_warning(fmt::format("'{}' was not written: {}", *file, cause));
  if (!values.check)
    return;
  print_warning("nothing was checked: " + cause);
  if (values.check_strictly)
    fail_at_exit();
}

} // namespace

void finish_observers() noexcept try {
  if (observed_process == getpid())
    announce(&Observer::finish);
  else if (observed_process == 0 && !is_forked_child())
    report_idleness();
} catch (const std::exception &error) {
  print_error(error.what());
}

bool are_operations_watched() {
  const ObserverList *observers = current_observers.load(std::memory_order_acquire);
  return observers != nullptr && std::ranges::any_of(*observers, &Observer::watches_operations);
}

void start_observers() {
  static std::once_flag started;
  std::call_once(started, [] {
    const Settings &values = settings();
    observed_process = getpid();
    if (!program_set_log_bits)
      use_log_bits(values.info_bits);
    if (values.profile != ProfileLevel::off || !values.profile_json.empty())
      add_observer(make_profiler(values));
    if (!values.trace.empty())
      add_observer(make_trace(values.trace));
    if (!values.llvm_trace.empty() && values.llvm_trace != values.trace)
      add_observer(make_trace(values.llvm_trace));
    add_observer(make_nvtx_ranges());
    add_observer(ompt::connect_tool());
    if (values.record_line)
      add_observer(make_launch_saver(values));
    if (values.check)
      add_observer(make_checker());
  });
}

void set_log_bits(std::uint32_t bits) {
  program_set_log_bits = true;
  use_log_bits(bits);
}

} // namespace ferry
