#include "utils/ferry/report.h"

#include "support/base/error.h"
#include "support/base/text.h"
#include "utils/ferry/report_page.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <numeric>
#include <span>

namespace ferry {
namespace {

using Key = std::array<std::string, 3>;

Key key_of(const SiteProfile &site) { return {site.place, site.function, site.construct}; }

void add(Traffic &total, Traffic more) {
  total.bytes += more.bytes;
  total.seconds += more.seconds;
}

void add(SiteProfile &total, const SiteProfile &more) {
  total.calls += more.calls;
  total.seconds += more.seconds;
  total.device_seconds += more.device_seconds;
  add(total.to_device, more.to_device);
  add(total.from_device, more.from_device);
  add(total.migrated, more.migrated);
  if (more.blocks > total.blocks)
    std::tie(total.blocks, total.threads, total.registers) =
        std::tie(more.blocks, more.threads, more.registers);
}

void add(Advice &total, const Advice &more) {
  total.copies += more.copies;
  add(total.saving, more.saving);
  for (const std::string &name : more.variables)
    if (std::ranges::find(total.variables, name) == total.variables.end())
      total.variables.push_back(name);
}

Profile merge(const std::vector<Profile> &profiles) {
  std::map<Key, SiteProfile> sites;
  std::map<Key, Advice> advice;
  for (const Profile &profile : profiles) {
    for (const SiteProfile &site : profile.sites)
      if (const auto [at, is_new] = sites.try_emplace(key_of(site), site); !is_new)
        add(at->second, site);
    for (const Advice &one : profile.advice)
      if (const auto [at, is_new] = advice.try_emplace({one.place, one.kind}, one); !is_new)
        add(at->second, one);
  }
  Profile merged{.program = profiles.front().program,
                 .compared_contents = std::ranges::all_of(profiles, &Profile::compared_contents)};
  for (const auto &[key, site] : sites)
    merged.sites.push_back(site);
  for (const auto &[key, one] : advice)
    merged.advice.push_back(one);
  merged.sort();
  return merged;
}

/// Each function becomes one site. Its overloads and the instances of a template count as one.
Profile group_by_function(Profile profile) {
  const ShortPlaces shorten(profile);
  for (Advice &advice : profile.advice)
    advice.place = shorten(advice.place);
  std::map<std::string, SiteProfile> functions;
  for (const SiteProfile &site : profile.sites) {
    const std::string name = site.function.empty() ? shorten(site.place) : short_function_name(site.function);
    add(functions.try_emplace(name, SiteProfile{.place = name, .construct = "all constructs"}).first->second,
        site);
  }
  profile.sites.clear();
  for (const auto &[name, site] : functions)
    profile.sites.push_back(site);
  return profile;
}

constexpr std::string_view spread_format = "{:>10} {:>10} {:>10} {:>10}   {}\n";

/// `seconds` has one value for each of `names`.
std::string show_spread(const std::vector<double> &seconds, const std::vector<std::string> &names) {
  const auto [least, most] = std::ranges::minmax_element(seconds);
  const double mean = std::reduce(seconds.begin(), seconds.end()) / static_cast<double>(seconds.size());
  return fmt::format(spread_format, format_seconds(*least), format_seconds(mean), format_seconds(*most),
                     fmt::format("{:.2f}", mean > 0 ? *most / mean : 1), names.at(most - seconds.begin()));
}

std::vector<double> seconds_by_profile(const SiteProfile &site, const std::vector<Profile> &profiles) {
  std::vector<double> seconds(profiles.size());
  std::ranges::transform(profiles, seconds.begin(), [key = key_of(site)](const Profile &profile) {
    const auto found = std::ranges::find(profile.sites, key, key_of);
    return found != profile.sites.end() ? found->seconds : 0;
  });
  return seconds;
}

void print_imbalance(const Profile &merged, const std::vector<Profile> &profiles,
                     const std::vector<std::string> &names, std::size_t most_sites) {
  const ShortPlaces shorten(merged);
  std::cout << "\nImbalance\n" << fmt::format(spread_format, "least", "mean", "most", "most/mean", "slowest");
  std::vector<double> seconds(profiles.size());
  std::ranges::transform(profiles, seconds.begin(), &Profile::offload_seconds);
  std::cout << "all offloading\n" << show_spread(seconds, names);
  for (const SiteProfile &site : std::span(merged.sites).first(std::min(merged.sites.size(), most_sites))) {
    std::cout << shorten(site.place) << ": " << site.construct << '\n'
              << show_spread(seconds_by_profile(site, profiles), names);
  }
}

} // namespace

int print_report(const ReportOptions &options) {
  const std::vector<std::string> &files = options.files;
  std::vector<Profile> profiles;
  std::vector<std::string> names;
  for (const std::string &file : files) {
    const Profile &profile = profiles.emplace_back(options.by_function ? group_by_function(read_profile(file))
                                                                       : read_profile(file));
    const std::string name = profile.rank ? fmt::format("rank {}", *profile.rank) : file;
    if (const auto twin = std::ranges::find(names, name); twin != names.end())
      print_warning(fmt::format("'{}' and '{}' are both of {}, and both count",
                                files.at(twin - names.begin()), file, name));
    names.push_back(name);
  }
  const Profile merged = merge(profiles);
  if (options.html) {
    std::vector<std::vector<double>> seconds;
    seconds.reserve(merged.sites.size());
    for (const SiteProfile &site : merged.sites)
      seconds.push_back(seconds_by_profile(site, profiles));
    std::cout << profile_as_page(merged, names, seconds);
    return 0;
  }
  const std::size_t most_sites = options.all ? SIZE_MAX : top_sites;
  std::cout << fmt::format("{} offloading, summed over {}\n", format_seconds(merged.offload_seconds()),
                           format_count(profiles.size(), "profile"))
            << profile_as_text(merged, most_sites);
  if (profiles.size() > 1)
    print_imbalance(merged, profiles, names, most_sites);
  return 0;
}

} // namespace ferry
