// OpenMP's environment variables for one device, or for all.
#include "support/base/error.h"
#include "support/base/values.h"
#include "support/settings/settings.h"

#include <unistd.h>

#include <map>
#include <mutex>
#include <set>

namespace ferry {
namespace {

using Count = std::optional<std::size_t> Settings::*;

std::optional<Count> find_field(std::string_view stem) {
  constexpr std::array<std::pair<std::string_view, Count>, 4> fields{
      {{"OMP_NUM_TEAMS", &Settings::num_teams},
       {"OMP_TEAMS_THREAD_LIMIT", &Settings::teams_thread_limit},
       {"OMP_NUM_THREADS", &Settings::num_threads},
       {"OMP_THREAD_LIMIT", &Settings::thread_limit}}};
  const auto *found = std::ranges::find(fields, stem, &decltype(fields)::value_type::first);
  return found != fields.end() ? std::optional(found->second) : std::nullopt;
}

void apply_variable(std::string_view variable, std::string_view suffix, ParsedSettings &parsed) {
  const std::string_view name = variable.substr(0, variable.find('='));
  const std::string_view value = variable.substr(std::min(name.size() + 1, variable.size()));
  if (!name.starts_with("OMP_") || !name.ends_with(suffix) || normalized(value).empty())
    return;
  const std::optional<Count> field = find_field(name.substr(0, name.size() - suffix.size()));
  // Further numbers are for nested regions, which have one thread on a GPU.
  const std::optional<std::size_t> count = parse_count(unquoted(value).substr(0, unquoted(value).find(',')));
  if (!field)
    parsed.complaints.push_back(fmt::format("{} has no effect on a GPU", name));
  else if (count.value_or(0) == 0 || *count > INT32_MAX)
    parsed.complaints.push_back(fmt::format("{} is ignored; it takes a whole number from 1", name));
  else
    parsed.values.**field = count;
}

} // namespace

ParsedSettings apply_device_variables(const Settings &values, const char *const *environment, int device) {
  ParsedSettings parsed{values, {}};
  for (const std::string &suffix : {std::string("_ALL"), std::string("_DEV"), fmt::format("_DEV_{}", device)})
    for (const char *const *variable = environment; variable != nullptr && *variable != nullptr; ++variable)
      apply_variable(*variable, suffix, parsed);
  return parsed;
}

const Settings &settings_for_device(int device) {
  static std::mutex mutex;
  static auto &by_device = *new std::map<int, Settings>; // guarded by mutex
  static auto &printed = *new std::set<std::string>;     // guarded by mutex
  const std::lock_guard lock(mutex);
  if (!by_device.contains(device)) {
    const ParsedSettings parsed = apply_device_variables(settings(), environ, device);
    by_device[device] = parsed.values;
    for (const std::string &complaint : parsed.complaints)
      if (printed.insert(complaint).second)
        print_warning(complaint);
  }
  return by_device[device];
}

} // namespace ferry
