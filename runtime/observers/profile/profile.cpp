#include "runtime/observers/profile/profile.h"

#include "support/base/text.h"
#include "support/base/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

namespace ferry {
namespace {

constexpr std::size_t width = 80;
constexpr std::size_t most_advice = 5;
constexpr std::string_view row_format = "{:>8} {:>8} {:>8} {:>10} {:>5} {:>10} {:>5} {:>13} {:>4}\n";

std::string show_bytes(Traffic traffic) { return traffic.bytes == 0 ? "-" : format_size(traffic.bytes); }

std::string show_rate(Traffic traffic) {
  if (traffic.bytes == 0 || traffic.seconds <= 0)
    return "-";
  const double rate = static_cast<double>(traffic.bytes) / traffic.seconds / 1e9;
  return fmt::format("{:.{}f}", rate, rate < 99.95 ? 1 : 0);
}

std::string show_site(const SiteProfile &site, const ShortPlaces &shorten, double total_seconds) {
  const bool names_function = !site.file.empty() && !site.function.empty();
  return wrap(fmt::format("{}: {}{}", shorten(site.place), site.construct,
                          names_function ? " in " + short_function_name(site.function) : ""),
              fmt::format("{:5.1f}% ", total_seconds > 0 ? 100 * site.seconds / total_seconds : 0), width) +
         fmt::format(row_format, site.calls, format_seconds(site.seconds),
                     site.device_seconds > 0 ? format_seconds(site.device_seconds) : "-",
                     show_bytes(site.to_device), show_rate(site.to_device), show_bytes(site.from_device),
                     show_rate(site.from_device),
                     site.blocks != 0 ? fmt::format("{}x{}", site.blocks, site.threads) : "-",
                     site.registers != 0 ? std::to_string(site.registers) : "-") +
         (site.migrated.bytes != 0
              ? fmt::format("{:>17} of that to migrate {}\n", format_seconds(site.migrated.seconds),
                            format_size(site.migrated.bytes))
              : "");
}

std::string_view remedy(const Advice &advice) {
  if (advice.kind == Advice::remapped)
    return "Mapped and unmapped on every pass. Map once, with 'target data' around the loop.";
  if (advice.kind == Advice::repeated_upload)
    return "The same bytes are uploaded again. Keep them mapped, and update only after a change.";
  if (advice.kind == Advice::round_trip)
    return "What was just downloaded is uploaded again unchanged. Leave it on the device.";
  return "The host has these bytes already. Use map(to:), or drop the update.";
}

/// The last `count` parts of a path.
std::string last_parts(const std::string &path, std::size_t count) {
  const std::vector<std::string> parts = split(path, "/");
  return count >= parts.size() ? path : join(std::span(parts).last(count), "/");
}

} // namespace

void Profile::sort() {
  std::ranges::stable_sort(sites, std::greater(), &SiteProfile::seconds);
  std::ranges::stable_sort(advice, std::greater(), [](const Advice &one) { return one.saving.seconds; });
}

double Profile::offload_seconds() const {
  double total = 0;
  for (const SiteProfile &site : sites)
    total += site.seconds;
  return total;
}

ShortPlaces::ShortPlaces(const Profile &profile) {
  std::set<std::string> files;
  for (const SiteProfile &site : profile.sites)
    files.insert(site.file);
  std::map<std::string, std::string> names;
  for (const std::string &file : files) {
    std::size_t count = 1;
    const auto is_alike = [&](const std::string &other) {
      return other != file && last_parts(other, count) == last_parts(file, count);
    };
    while (last_parts(file, count) != file && std::ranges::any_of(files, is_alike))
      ++count;
    names[file] = last_parts(file, count);
  }
  for (const SiteProfile &site : profile.sites)
    if (!site.file.empty() && site.place.starts_with(site.file))
      by_place_[site.place] = names[site.file] + site.place.substr(site.file.size());
    else if (site.line != 0)
      by_place_[site.place] = fmt::format("{}, line {}", short_function_name(site.function), site.line);
}

std::string ShortPlaces::operator()(const std::string &place) const {
  const auto found = by_place_.find(place);
  return found != by_place_.end() ? found->second : place;
}

std::vector<std::pair<std::string, std::string>> word_advice(const Profile &profile) {
  const ShortPlaces shorten(profile);
  std::vector<std::pair<std::string, std::string>> texts;
  for (const Advice &advice : profile.advice) {
    // Less than this is within the noise of a run.
    if (advice.saving.seconds < profile.offload_seconds() / 100 || texts.size() == most_advice)
      break;
    const std::string start =
        fmt::format("{}: save up to {}", shorten(advice.place), format_seconds(advice.saving.seconds));
    if (advice.kind == Advice::launch_bound)
      texts.emplace_back(
          start + " of waiting for short constructs, most of it here",
          "The host cannot see their effects. Set FERRY_RUN_AHEAD=on, and they return once queued.");
    else if (advice.kind == Advice::few_threads)
      texts.emplace_back(start + " in a kernel that leaves most of the GPU idle",
                         "Give it more threads, by 'collapse' or an inner 'loop', or without 'num_teams'. "
                         "--report-kernels says why an inner loop is serial.");
    else
      texts.emplace_back(fmt::format("{} ({} in {} copies) on {}", start, format_size(advice.saving.bytes),
                                     advice.copies, join(advice.variables, ", ")),
                         remedy(advice));
  }
  return texts;
}

std::string profile_as_text(const Profile &profile, std::size_t most_sites) {
  std::string text = fmt::format(row_format, "calls", "time", "kernel", "uploaded", "GB/s", "downloaded",
                                 "GB/s", "grid", "regs");
  const ShortPlaces shorten(profile);
  const double total = profile.offload_seconds();
  double rest = total;
  for (const SiteProfile &site : std::span(profile.sites).first(std::min(profile.sites.size(), most_sites))) {
    text += show_site(site, shorten, total);
    rest -= site.seconds;
  }
  if (profile.sites.size() > most_sites)
    text += wrap(fmt::format("in {} more; 'ferry report --all' lists them from a --profile-json file, and "
                             "--by-function groups them",
                             profile.sites.size() - most_sites),
                 fmt::format("{:5.1f}% ", total > 0 ? std::max(100 * rest / total, 0.0) : 0), width);

  std::size_t number = 0;
  for (const auto &[saving, action] : word_advice(profile)) {
    if (++number == 1)
      text += "\nAdvice, largest gain first\n";
    text += wrap(saving, fmt::format("{}. ", number), width) + wrap(action, "   ", width);
  }
  if (number == 0)
    text += "\nNo needless copies were found.\n";
  if (!profile.compared_contents)
    text += "FERRY_PROFILE=content also finds copies of unchanged bytes.\n";
  return text;
}

} // namespace ferry
