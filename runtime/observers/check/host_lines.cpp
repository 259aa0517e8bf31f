#include "runtime/observers/check/host_lines.h"

#include "support/base/error.h"
#include "support/elf/loaded_objects.h"
#include "support/os/process.h"

#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <span>

namespace ferry {
namespace {

/// Empty if the object has no line for the call that returns to `address`.
std::string source_line(const LoadedObject &object, Address address) {
  const std::string path = object.path.empty() ? fmt::format("/proc/{}/exe", getpid()) : object.path;
  const Outcome found = capture({"addr2line", "-e", path, fmt::format("{:#x}", address - object.bias - 1)});
  const std::string line =
      found.output.substr(0, std::min(found.output.find('\n'), found.output.find(" (discriminator")));
  const bool is_known =
      found.succeeded && !line.starts_with("??") && !line.ends_with(":?") && !line.ends_with(":0");
  return is_known ? line : "";
}

bool is_programs_own(const LoadedObject &object) {
  static const Address ferry = object_holding(address_of(&ferry))->bias;
  return object.path.empty() ||
         (object.bias != ferry && !object.path.starts_with("/lib") && !object.path.starts_with("/usr/lib"));
}

} // namespace

HostLine::HostLine(Address instruction) {
  std::array<void *, 64> stack{};
  const std::span frames(stack.data(), backtrace(stack.data(), stack.size()));
  // These are return addresses. Adding 1 to the instruction's address lets it be looked up like one.
  std::vector<Address> callers{instruction + 1};
  for (auto frame = std::ranges::find(frames, pointer_to(instruction));
       frame != frames.end() && ++frame != frames.end();)
    callers.push_back(address_of(*frame));
  const auto own = std::ranges::find_if(callers, [](Address address) {
    const auto object = object_holding(address);
    return object && is_programs_own(*object);
  });
  if (own != callers.end())
    place = source_line(*object_holding(*own), *own);
  if (!place.empty())
    return;
  place = describe_caller(own != callers.end() ? *own : callers.front());
  advice = help("compile with -g to see the host's line");
}

} // namespace ferry
