#include "runtime/constructs/failure.h"

#include "runtime/constructs/explanation.h"

namespace ferry {

void fail_construct(Target &target, Construct &construct, const std::exception &failure) noexcept {
  construct.note_failure();
  // The program is exiting without having waited for this one.
  if (construct.request().nowait && dynamic_cast<const DriverGone *>(&failure) != nullptr)
    return;
  report_failure(failure, explain_failure(target, construct, failure));
}

void report_failure(const std::exception &failure, std::string_view message) noexcept {
  if (dynamic_cast<const DriverGone *>(&failure) == nullptr)
    die(message);
  static std::atomic_flag reported;
  if (!reported.test_and_set())
    print_warning(std::string(message) + ", so this construct and later ones do not use the GPU");
}

} // namespace ferry
