// What a profile holds, and its written forms. `ferry report` shares this with the library.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ferry {

struct Traffic {
  std::uint64_t bytes = 0;
  double seconds = 0;
};

/// All the calls of one construct or routine at one place in the source.
struct SiteProfile {
  /// "main.c:12"
  std::string place;
  std::string file;
  std::string function;
  unsigned line = 0;
  std::string construct;
  std::uint64_t calls = 0;
  /// The time from each call's start to its end, and the device's time in kernels and device copies.
  double seconds = 0;
  double device_seconds = 0;
  Traffic to_device;
  Traffic from_device;
  /// Managed memory that was moved ahead of its use. The driver does not tell of what page faults move.
  Traffic migrated;
  /// These three describe the launch with the most blocks.
  std::uint64_t blocks = 0;
  unsigned threads = 0;
  unsigned registers = 0;
};

/// Copies at one place that the program could do without, its waits for short constructs, or the time
/// for which a kernel leaves the GPU idle.
struct Advice {
  /// One of the names below.
  std::string kind;
  std::string place;
  std::vector<std::string> variables;
  std::uint64_t copies = 0;
  Traffic saving;

  static constexpr const char *remapped = "remapped";
  static constexpr const char *repeated_upload = "repeated_upload";
  static constexpr const char *round_trip = "round_trip";
  static constexpr const char *unchanged_download = "unchanged_download";
  static constexpr const char *launch_bound = "launch_bound";
  static constexpr const char *few_threads = "few_threads";
};

struct Profile {
  static constexpr int json_version = 1;

  std::string program;
  std::optional<std::size_t> rank;
  /// From the first use of a device to the exit.
  double seconds = 0;
  bool compared_contents = false;
  std::vector<SiteProfile> sites;
  std::vector<Advice> advice;

  /// Puts the costliest sites first, and the advice that saves most.
  void sort();
  double offload_seconds() const;
};

/// The advice that is worth reading, each as what it saves and what to do.
std::vector<std::pair<std::string, std::string>> word_advice(const Profile &profile);

/// Shortens each path to the fewest last parts that tell it from the profile's other files.
class ShortPlaces {
public:
  explicit ShortPlaces(const Profile &profile);
  std::string operator()(const std::string &place) const;

private:
  std::map<std::string, std::string> by_place_;
};

constexpr std::size_t top_sites = 10;
/// The table and the advice, for 80 columns.
std::string profile_as_text(const Profile &profile, std::size_t most_sites = top_sites);

std::string profile_as_json(const Profile &profile);
/// Throws an Error that names the file and what is wrong with it.
Profile read_profile(const std::string &path);

} // namespace ferry
