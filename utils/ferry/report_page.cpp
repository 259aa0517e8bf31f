#include "utils/ferry/report_page.h"

#include "support/base/text.h"
#include "support/base/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ferry {
namespace {

constexpr std::string_view page_style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 100rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem; margin-bottom: 0 } h2 { font-size: 1.15rem; margin-top: 2rem }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; margin-bottom: .8rem }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .4em }
.chart { display: grid; grid-template-columns: auto 1fr auto; gap: 3px .8rem; align-items: center }
.bar { display: flex; height: 1.3rem } .bar i { box-shadow: inset -1px 0 #fff }
.scroll { overflow-x: auto } table { border-collapse: collapse; width: 100% }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #d8dde4; text-align: right; white-space: nowrap }
td, .chart { font-variant-numeric: tabular-nums } .text { text-align: left }
th button { all: unset; cursor: pointer } th button:focus-visible { outline: 2px solid #0072b2 }
th[aria-sort=ascending] button::after { content: " \25B2" } th[aria-sort=descending] button::after { content: " \25BC" }
tbody tr:hover { background: #f1f4f8 }
)";

constexpr std::string_view page_script = R"(
const heads = [...document.querySelectorAll("th")], body = document.querySelector("tbody");
heads.forEach((head, column) => head.addEventListener("click", () => {
  const isText = head.classList.contains("text");
  const before = head.getAttribute("aria-sort");
  const rises = before ? before === "descending" : isText;
  heads.forEach(other => other.removeAttribute("aria-sort"));
  head.setAttribute("aria-sort", rises ? "ascending" : "descending");
  const compare = (a, b) => isText ? a.textContent.localeCompare(b.textContent, undefined, {numeric: true})
                                   : a.dataset.value - b.dataset.value;
  body.append(...[...body.rows].sort((a, b) => (rises ? 1 : -1) * compare(a.cells[column], b.cells[column])));
}));
)";

/// Readers with any kind of colour vision can tell these apart. The last is shared by all remaining sites.
constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                             "#56b4e9", "#d55e00", "#f0e442", "#a0a7b0"};

std::string escape_html(std::string_view text) {
  std::string safe;
  for (const char c : text)
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos)
      safe += fmt::format("&#{};", static_cast<int>(c));
    else
      safe += c;
  return safe;
}

std::string draw_chart(const Profile &profile, const std::vector<std::string> &ranks,
                       const std::vector<std::vector<double>> &seconds) {
  const ShortPlaces shorten(profile);
  const std::size_t parts = std::min(profile.sites.size(), colours.size());
  std::vector<std::string> labels;
  std::string html = "<div class=legend>";
  for (std::size_t part = 0; part < parts; ++part) {
    const SiteProfile &site = profile.sites[part];
    const bool is_rest = part + 1 == parts && profile.sites.size() > parts;
    labels.push_back(is_rest ? "all others" : escape_html(shorten(site.place) + ": " + site.construct));
    html += fmt::format("<span><i style='background:{}'></i>{}</span>", colours.at(part), labels.back());
  }
  std::vector<std::vector<double>> bars(ranks.size(), std::vector<double>(parts));
  std::vector<double> totals(ranks.size());
  for (std::size_t site = 0; site < seconds.size(); ++site)
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      bars[rank][std::min(site, parts - 1)] += seconds[site][rank];
      totals[rank] += seconds[site][rank];
    }
  const double longest = std::ranges::max(totals);
  html += "</div>\n<div class=chart>\n";
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    html += fmt::format("<span>{}</span><div class=bar>", escape_html(ranks[rank]));
    for (std::size_t part = 0; part < parts; ++part)
      html += fmt::format("<i style='background:{};width:{:.3f}%' title='{}, {}'></i>", colours.at(part),
                          longest > 0 ? 100 * bars[rank][part] / longest : 0, labels[part],
                          format_seconds(bars[rank][part]));
    html += fmt::format("</div><span>{}</span>\n", format_seconds(totals[rank]));
  }
  return html + "</div>\n";
}

std::string list_advice(const Profile &profile) {
  std::string items;
  for (const auto &[saving, action] : word_advice(profile))
    items += fmt::format("<li><b>{}</b><br>{}\n", escape_html(saving), escape_html(action));
  return items.empty() ? "<p>No needless copies were found.\n" : "<ol>\n" + items + "</ol>\n";
}

std::string draw_table(const Profile &profile) {
  std::string html = "<div class=scroll><table>\n<thead><tr>";
  for (const char *name : {"Line", "Construct"})
    html += fmt::format("<th class=text><button>{}</button>", name);
  html += "<th aria-sort=descending><button>Share</button>";
  for (const char *name : {"Time", "Calls", "Kernel", "Uploaded", "Downloaded", "Grid", "Registers"})
    html += fmt::format("<th><button>{}</button>", name);
  // It comes last, since the long names of C++ would push the numbers out of sight.
  html += "<th class=text><button>Function</button>\n<tbody>\n";
  const ShortPlaces shorten(profile);
  const double total = profile.offload_seconds();
  const auto text = [](const std::string &shown, const std::string &whole) {
    return fmt::format("<td class=text title='{}'>{}", escape_html(whole), escape_html(shown));
  };
  const auto number = [](auto value, const std::string &shown) {
    return fmt::format("<td data-value={}>{}", value, value == 0 ? "-" : shown);
  };
  for (const SiteProfile &site : profile.sites)
    html += "<tr>" + text(shorten(site.place), site.place) + text(site.construct, site.construct) +
            number(site.seconds, fmt::format("{:.1f}%", 100 * site.seconds / total)) +
            number(site.seconds, format_seconds(site.seconds)) +
            number(site.calls, std::to_string(site.calls)) +
            number(site.device_seconds, format_seconds(site.device_seconds)) +
            number(site.to_device.bytes, format_size(site.to_device.bytes)) +
            number(site.from_device.bytes, format_size(site.from_device.bytes)) +
            number(site.blocks * site.threads, fmt::format("{} &times; {}", site.blocks, site.threads)) +
            number(site.registers, std::to_string(site.registers)) +
            text(short_function_name(site.function), site.function) + "\n";
  return html + "</table></div>\n";
}

} // namespace

std::string profile_as_page(const Profile &profile, const std::vector<std::string> &ranks,
                            const std::vector<std::vector<double>> &seconds) {
  return fmt::format("<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport "
                     "content='width=device-width'>\n"
                     "<title>{0}: Ferry profile</title>\n<style>{1}</style>\n<h1>{0}</h1>\n<p>{2} "
                     "offloading, summed over {3}\n"
                     "<h2>Time by line and rank</h2>\n{4}<h2>Advice</h2>\n{5}<h2>All "
                     "lines</h2>\n{6}<script>{7}</script>\n</html>\n",
                     escape_html(profile.program), page_style, format_seconds(profile.offload_seconds()),
                     format_count(ranks.size(), "profile"), draw_chart(profile, ranks, seconds),
                     list_advice(profile), draw_table(profile), page_script);
}

} // namespace ferry
