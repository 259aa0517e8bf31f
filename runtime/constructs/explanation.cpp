#include "runtime/constructs/explanation.h"

#include "runtime/images/messages.h"
#include "runtime/mapping/table_text.h"
#include "support/os/c_streams.h"
#include "support/os/fortran_units.h"
#include "support/os/memory_map.h"
#include "support/settings/settings.h"

#include <set>

namespace ferry {
namespace {

std::string describe_kernel(const Kernel &kernel) {
  const SourcePlace place = read_kernel_symbol(kernel.name);
  return place.line != 0 ? fmt::format("the kernel at line {} of {}", place.line, place.function)
                         : "the kernel " + place.function;
}

std::string note_host_addresses(const Construct &construct) {
  if (UnifiedMemory *unified = construct.unified_memory())
    return unified->note_unreachable(construct.plan().clauses) +
           help("kernels reach memory from mmap once a construct has named it, as in "
                "'target enter data map(to: p[0:n])'; FERRY_DEVICE=sim shows the address of a fault");
  std::string notes;
  auto unmapped = unmapped_arguments(construct.plan());
  std::erase_if(unmapped, [](const MapItem *item) {
    return item->base == address_of(stdout) || item->base == address_of(stderr);
  });
  for (const MapItem *item : unmapped)
    notes += note(fmt::format("{} ({:#x}) matched no mapping, so the kernel got a host address",
                              quote_expression(item->name, "a pointer argument"), item->base));
  if (!unmapped.empty())
    notes += help("map a section of its data, as in map(p[0:n]) or map(a(1:n)); a program that is written "
                  "for unified memory needs -fopenmp-force-usm");
  return notes;
}

std::string note_likely_causes(const Construct &construct, const DeviceInfo &device) {
  std::string notes = note_host_addresses(construct);
  const Kernel &kernel = *construct.running_kernel();
  if (kernel.function.has_unbounded_stack)
    notes += help("the kernel recurses or calls through pointers; if it ran out of stack, raise "
                  "LIBOMPTARGET_STACK_SIZE");
  if (kernel.function.allocates)
    notes += help("the image uses the device heap; if that ran out, raise LIBOMPTARGET_HEAP_SIZE");
  if (device.code == DeviceCode::cubin && construct.unified_memory() == nullptr) {
    const SourcePlace place = read_place(construct.request().location, kernel.name);
    notes += help(fmt::format(
        "'FERRY_DEVICE=sim ferry run --check' names the access and its line; for a long run, save the launch "
        "with "
        "'ferry run --record {} --record-launch last', and use 'ferry replay --device sim --check'",
        place.file.empty() ? std::to_string(place.line) : place.describe()));
  } else if (notes.empty() && !settings().check) {
    notes += help("'ferry run --check' finds writes just past a mapping");
  }
  return notes;
}

/// A fault fails all the work on its device, so any kernel that was running may be the cause.
using Suspects = std::vector<const Construct *>;

/// If `first` is a suspect, it comes first in the result.
Suspects freeze_suspects(Target &target, const Construct *first) {
  Suspects suspects;
  target.constructs.for_each([&](Construct &construct) {
    if (construct.freeze_if_suspect())
      suspects.push_back(&construct);
  });
  std::ranges::partition(suspects, [first](const Construct *suspect) { return suspect == first; });
  return suspects;
}

std::string note_other_kernels(const Suspects &suspects, const Construct &except) {
  std::set<std::string> kernels;
  for (const Construct *suspect : suspects)
    if (suspect->running_kernel() != except.running_kernel())
      kernels.insert(describe_kernel(*suspect->running_kernel()));
  std::string notes;
  for (const std::string &kernel : kernels)
    notes += note(kernel + " was running, and may be the cause");
  return notes;
}

std::string with_place(const Construct &construct, const std::string &text) {
  const Construct::Request &request = construct.request();
  return fmt::format("{}: {}{}", describe_construct(request.kind, request.location), text,
                     advise_debug_information(request.location));
}

std::string explain_fault(const Target &target, const Suspects &suspects, std::string_view cause) {
  const Construct &construct = *suspects.front();
  return with_place(construct,
                    fmt::format("{} failed: {}", describe_kernel(*construct.running_kernel()), cause) +
                        note_other_kernels(suspects, construct) +
                        note_likely_causes(construct, target.device.info()));
}

/// Ends the process with the status that a kernel has given to `exit` or `stop`. The device has gone with the
/// kernel, so an exit handler that uses it comes back here, and ends the process at once.
[[noreturn]] void exit_for_kernel(const Message &reason, bool is_on_programs_thread) {
  static std::atomic_flag is_exiting;
  const auto status = static_cast<std::int32_t>(reason.destination);
  const bool is_first = !is_exiting.test_and_set();
  flush_c_streams();
  if (is_first)
    std::fputs(reason.text.c_str(), stderr);
  // Ferry's own threads cannot run the handlers, which wait for those threads.
  if (is_first && is_on_programs_thread)
    std::exit(status);
  flush_fortran_units();
  std::_Exit(status);
}

/// A kernel has stopped itself with an error.
std::string explain_stop(const Suspects &suspects, const Construct &construct, const Message &reason) {
  return with_place(construct,
                    fmt::format("{} stopped: {}", describe_kernel(*construct.running_kernel()), reason.text) +
                        note_other_kernels(suspects, construct));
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
    const Suspects suspects = freeze_suspects(target, &construct);
    for (const Construct *suspect : suspects)
      if (const std::optional<Message> reason = suspect->running_kernel()->messages->kernel_failed()) {
        if ((reason->destination & contract::stops_with_exit) != 0)
          exit_for_kernel(*reason, suspects.size() == 1 && !construct.request().is_queued &&
                                       !construct.request().nowait);
        return explain_stop(suspects, *suspect, *reason);
      }
    if (!suspects.empty())
      return explain_fault(target, suspects, failure.what());
    return with_place(construct, fmt::format("earlier work on the device has failed: {}", failure.what()));
  }
  if (dynamic_cast<const OutOfMemory *>(&failure) != nullptr)
    return with_place(construct,
                      failure.what() + note_largest_mappings(target.table, &construct.plan()) +
                          help("release mappings with 'target exit data', or map smaller sections"));
  if (dynamic_cast<const DriverGone *>(&failure) != nullptr)
    return failure.what();
  return with_place(construct, kernel != nullptr
                                   ? fmt::format("{}: {}", describe_kernel(*kernel), failure.what())
                                   : failure.what());
}

std::string explain_host_fault(Target &target, const MemoryFault &fault) {
  std::string message;
  target.constructs.for_each([&](const Construct &construct) {
    if (!message.empty() || !construct.is_active())
      return;
    for (const MapItem &item : construct.plan().clauses.items) {
      if (item.flags.literal || !item.range.contains(fault.address))
        continue;
      const bool is_read_only = fault.writes && is_mapped_readable(fault.address);
      message = with_place(
          construct,
          fmt::format("cannot copy {} {} the device: at offset {} the host's memory {}",
                      describe_variable(item.name, item.range), fault.writes ? "from" : "to",
                      fault.address - item.range.begin, is_read_only ? "is read-only" : "has ended") +
              help(is_read_only
                       ? "map constant data with 'to', and not 'from' or 'tofrom'"
                       : "check the section's start and length, and that the memory has not been freed"));
      return;
    }
  });
  return message;
}

std::string explain_crash(Target &target, std::string_view cause) {
  const Suspects suspects = freeze_suspects(target, nullptr);
  return suspects.empty() ? "" : explain_fault(target, suspects, cause);
}

} // namespace ferry
