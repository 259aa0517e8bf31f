#include "runtime/launch/explanation.h"

#include "runtime/launch/messages.h"
#include "runtime/mapping/table_text.h"
#include "support/fortran_units.h"
#include "support/settings.h"

#include <set>
#include <thread>

namespace ferry {
namespace {

std::string describe_kernel(const Kernel &kernel) {
  const SourcePlace place = read_kernel_symbol(kernel.name);
  return place.line != 0 ? fmt::format("the kernel at line {} of {}", place.line, place.function)
                         : "the kernel " + place.function;
}

std::string note_suspects(const Construct &construct) {
  std::string notes;
  auto unmapped = unmapped_arguments(construct.plan());
  std::erase_if(unmapped, [](const MapItem *item) {
    return item->base == address_of(stdout) || item->base == address_of(stderr);
  });
  for (const MapItem *item : unmapped)
    notes += note(fmt::format("{} ({:#x}) matched no mapping, so the kernel got a host address",
                              quote_expression(item->origin, "a pointer argument"), item->base));
  if (!unmapped.empty()) notes += help("map what it points at, as in map(p[0:n])");
  const Kernel &kernel = *construct.running_kernel();
  if (kernel.unbounded_stack)
    notes += help("the kernel recurses or calls through pointers; if it ran out of stack, raise "
                  "LIBOMPTARGET_STACK_SIZE");
  if (kernel.function.allocates)
    notes += help("the image uses the device heap; if that ran out, raise LIBOMPTARGET_HEAP_SIZE");
  if (notes.empty() && !settings().check)
    notes += help("'ferry run --check' finds writes just past a mapping");
  return notes;
}

std::vector<const Construct *> running_constructs(Target &target) {
  std::vector<const Construct *> running;
  target.constructs.for_each([&](const Construct &construct) {
    if (construct.running_kernel() != nullptr) running.push_back(&construct);
  });
  return running;
}

/// A fault fails all the work on its device, so any kernel that is running may be the cause.
std::string note_running_kernels(Target &target, const Construct *except) {
  std::set<std::string> kernels;
  for (const Construct *construct : running_constructs(target))
    if (const Kernel *kernel = construct->running_kernel(); kernel != nullptr && construct != except)
      kernels.insert(describe_kernel(*kernel));
  std::string notes;
  for (const std::string &kernel : kernels) notes += note(kernel + " was running, and may be the cause");
  return notes;
}

std::string with_place(const Construct &construct, const std::string &text) {
  const Construct::Request &request = construct.request();
  return fmt::format("{}: {}{}", describe_construct(request.kind, request.location), text,
                     advise_debug_information(request.location));
}

std::string explain_fault(Target &target, const Construct &construct, std::string_view cause) {
  return with_place(construct,
                    fmt::format("{} failed: {}", describe_kernel(*construct.running_kernel()), cause) +
                        note_running_kernels(target, &construct) + note_suspects(construct));
}

/// A kernel has stopped itself. If it has called `exit`, this ends the process.
std::string explain_stop(Target &target, const Construct &construct, const Message &reason) {
  if ((reason.destination & contract::stops_with_exit) != 0) {
    // The program's exit handlers might use the device, which has gone with the kernel.
    std::fflush(nullptr);
    std::fputs(reason.text.c_str(), stderr);
    flush_fortran_units();
    std::_Exit(static_cast<std::int32_t>(reason.destination));
  }
  return with_place(construct,
                    fmt::format("{} stopped: {}", describe_kernel(*construct.running_kernel()), reason.text) +
                        note_running_kernels(target, &construct));
}

} // namespace

std::string describe_construct(ConstructKind kind, const char *location) {
  constexpr std::array names{"target region", "entering a data region", "leaving a data region",
                             "target update"};
  const char *name = names.at(static_cast<std::size_t>(kind));
  const SourcePlace place = read_place(location);
  return place.file.empty() ? name : fmt::format("{}: {}", place.describe(), name);
}

std::string explain_failure(Target &target, const Construct &construct, const std::exception &failure) {
  const Kernel *kernel = construct.running_kernel();
  if (dynamic_cast<const DeviceFault *>(&failure) != nullptr) {
    if (const std::optional<Message> reason =
            kernel != nullptr ? kernel->messages->kernel_failed() : std::nullopt)
      return explain_stop(target, construct, *reason);
    if (kernel != nullptr) return explain_fault(target, construct, failure.what());
    // The thread that waits for the kernel knows more, and is about to end the process.
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    return with_place(construct, fmt::format("an earlier kernel has failed: {}", failure.what()) +
                                     note_running_kernels(target, nullptr));
  }
  if (dynamic_cast<const OutOfMemory *>(&failure) != nullptr)
    return with_place(construct,
                      failure.what() + note_largest_mappings(target.table, &construct.plan()) +
                          help("release mappings with 'target exit data', or map smaller sections"));
  if (dynamic_cast<const DriverGone *>(&failure) != nullptr) return failure.what();
  return with_place(construct, kernel != nullptr
                                   ? fmt::format("{}: {}", describe_kernel(*kernel), failure.what())
                                   : failure.what());
}

std::string explain_crash(Target &target, std::string_view cause) {
  const std::vector<const Construct *> running = running_constructs(target);
  if (running.empty()) return {};
  // Of several, the others may be moving on, and their plans with them.
  if (running.size() == 1) return explain_fault(target, *running.front(), cause);
  return fmt::format("a kernel failed: {}", cause) + note_running_kernels(target, nullptr);
}

} // namespace ferry
