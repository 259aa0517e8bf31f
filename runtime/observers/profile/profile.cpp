#include "runtime/observers/profile/profile.h"

#include "support/text.h"
#include "support/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace ferry {
namespace {

constexpr std::size_t width = 80, most_sites = 30, most_advice = 5;
constexpr std::string_view row_format = "{:>8} {:>8} {:>8} {:>10} {:>5} {:>10} {:>5} {:>13} {:>4}\n";

std::string show_bytes(Traffic traffic) { return traffic.bytes == 0 ? "-" : format_size(traffic.bytes); }

std::string show_rate(Traffic traffic) {
  if (traffic.bytes == 0 || traffic.seconds <= 0) return "-";
  const double rate = static_cast<double>(traffic.bytes) / traffic.seconds / 1e9;
  return fmt::format("{:.{}f}", rate, rate < 99.95 ? 1 : 0);
}

std::string show_site(const SiteProfile &site) {
  const bool names_function = !site.file.empty() && !site.function.empty();
  return wrap(fmt::format("{}: {}{}", site.place, site.construct,
                          names_function ? " in " + site.function : ""),
              "", width) +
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

std::string show_advice(const Advice &advice, std::size_t number) {
  if (advice.kind == Advice::launch_bound)
    return wrap(fmt::format("{}: save up to {} of waiting for short constructs, most of it here",
                            advice.place, format_seconds(advice.saving.seconds)),
                fmt::format("{}. ", number), width) +
           wrap("The host cannot see their effects. Set FERRY_RUN_AHEAD=on, and they return once queued.",
                "   ", width);
  std::string variables;
  for (const std::string &name : advice.variables) variables += (variables.empty() ? "" : ", ") + name;
  return wrap(fmt::format("{}: save up to {} ({} in {} copies) on {}", advice.place,
                          format_seconds(advice.saving.seconds), format_size(advice.saving.bytes),
                          advice.copies, variables),
              fmt::format("{}. ", number), width) +
         wrap(remedy(advice), "   ", width);
}

template <class Item, class Write>
std::string json_list(const std::vector<Item> &items, const char *gap, Write write) {
  std::string text;
  for (const Item &item : items) text += (text.empty() ? "" : ",") + (gap + write(item));
  return "[" + text + "]";
}

std::string json_traffic(Traffic traffic) {
  return fmt::format(R"({{"bytes":{},"seconds":{}}})", traffic.bytes, traffic.seconds);
}

std::string json_site(const SiteProfile &site) {
  return fmt::format(
      R"({{"place":{},"file":{},"line":{},"function":{},"construct":{},"calls":{},"seconds":{},)"
      R"("device_seconds":{},"to_device":{},"from_device":{},"migrated":{},"blocks":{},"threads":{},"registers":{}}})",
      json_string(site.place), json_string(site.file), site.line, json_string(site.function),
      json_string(site.construct), site.calls, site.seconds, site.device_seconds,
      json_traffic(site.to_device), json_traffic(site.from_device), json_traffic(site.migrated), site.blocks,
      site.threads, site.registers);
}

std::string json_advice(const Advice &advice) {
  return fmt::format(R"({{"kind":{},"place":{},"variables":{},"copies":{},"saving":{}}})",
                     json_string(advice.kind), json_string(advice.place),
                     json_list(advice.variables, "", json_string), advice.copies,
                     json_traffic(advice.saving));
}

} // namespace

void Profile::sort() {
  std::ranges::stable_sort(sites, std::greater(), &SiteProfile::seconds);
  std::ranges::stable_sort(advice, std::greater(), [](const Advice &one) { return one.saving.seconds; });
}

double Profile::offload_seconds() const {
  double total = 0;
  for (const SiteProfile &site : sites) total += site.seconds;
  return total;
}

std::string profile_as_text(const Profile &profile) {
  std::string text = fmt::format(row_format, "calls", "time", "kernel", "uploaded", "GB/s", "downloaded",
                                 "GB/s", "grid", "regs");
  for (const SiteProfile &site : std::span(profile.sites).first(std::min(profile.sites.size(), most_sites)))
    text += show_site(site);
  if (profile.sites.size() > most_sites)
    text += fmt::format("{} cheaper places are listed only in the JSON form.\n",
                        profile.sites.size() - most_sites);

  // Less than this is within the noise of a run.
  const double least_saving = profile.offload_seconds() / 100;
  std::size_t number = 0;
  for (const Advice &advice : profile.advice) {
    if (advice.saving.seconds < least_saving || number == most_advice) break;
    if (++number == 1) text += "\nAdvice, largest gain first\n";
    text += show_advice(advice, number);
  }
  if (number == 0) text += "\nNo needless copies were found.\n";
  if (!profile.compared_contents) text += "FERRY_PROFILE=content also finds copies of unchanged bytes.\n";
  return text;
}

std::string profile_as_json(const Profile &profile) {
  return fmt::format(R"({{"format":"ferry-profile","version":{},"program":{},"rank":{},"seconds":{},)"
                     "\"compared_contents\":{},\n\"sites\":{},\n\"advice\":{}}}\n",
                     Profile::json_version, json_string(profile.program),
                     profile.rank ? std::to_string(*profile.rank) : "null", profile.seconds,
                     profile.compared_contents, json_list(profile.sites, "\n ", json_site),
                     json_list(profile.advice, "\n ", json_advice));
}

} // namespace ferry
