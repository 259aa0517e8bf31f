// The environment variables that configure Ferry. One table feeds the parser, `ferry info` and the manual.
#pragma once

#include "support/base/range.h"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

constexpr int most_cpu_devices = 64;
/// For an image that uses the device heap.
constexpr std::size_t default_heap_size = 128 * mib;
/// A kernel that recurses gets this much stack, in addition to room for its largest frames.
constexpr std::size_t default_stack_size = 4 * kib;

enum class DeviceChoice : std::uint8_t { automatic, gpu, cpu, sim };
enum class Binding : std::uint8_t { off, rank };
enum class WaitPolicy : std::uint8_t { automatic, spin, sleep };

enum class ProfileLevel : std::uint8_t { off, on, content };

struct SourceLine {
  /// Empty for any file.
  std::string file;
  std::size_t line = 0;

  std::string describe() const { return file + (file.empty() ? "" : ":") + std::to_string(line); }
};

/// An empty optional leaves the choice to the code that uses it.
struct Settings {
  DeviceChoice device = DeviceChoice::automatic;
  /// Empty for this machine's devices.
  std::string remote;
  std::optional<std::size_t> remote_timeout;
  std::size_t cpu_devices = 1;
  std::size_t cpu_jitter = 0;
  /// Empty for no cache.
  std::optional<std::string> sim_cache;
  Binding binding = Binding::off;
  std::optional<std::size_t> pool_limit;
  std::optional<std::size_t> managed_limit;
  std::size_t staging_size = 128 * mib;
  std::optional<std::size_t> copy_threads;
  WaitPolicy wait = WaitPolicy::automatic;
  bool synchronous = false;
  bool run_ahead = false;
  bool specialize = true;
  bool late_teardown = true;
  bool early_start = true;

  ProfileLevel profile = ProfileLevel::off;
  /// Patterns for `expand_file_name`; empty for no file.
  std::string profile_json;
  std::string trace;
  std::string llvm_trace;
  bool check = false;
  bool check_strictly = false;
  std::string check_suppressions;
  /// Empty if no launch is to be recorded.
  std::optional<SourceLine> record_line;
  std::string record_file = "launch.ferry";
  /// Counted from 1; 0 for the last.
  std::size_t record_launch = 1;
  std::uint32_t info_bits = 0;

  std::optional<std::size_t> stack_size;
  std::optional<std::size_t> heap_size;
  std::size_t shared_memory_size = 0;
  std::optional<std::size_t> largest_cached_block;
  bool lock_mapped_buffers = false;
  std::size_t min_threads_for_low_trip_count = 32;
  bool reuse_blocks_for_high_trip_count = true;
  std::size_t device_debug = 0;

  std::optional<std::size_t> num_teams;
  std::optional<std::size_t> teams_thread_limit;
  /// Only the variables for devices set these two.
  std::optional<std::size_t> num_threads;
  std::optional<std::size_t> thread_limit;
  /// Empty for all.
  std::string available_devices;

  std::string wrapper_clang;
  std::string wrapper_arch;
  bool wrapper_cpu_image = true;
  std::string wrapper_disabled_passes;
  bool wrapper_prints_ir = false;
  bool wrapper_reports_kernels = false;
};

struct SettingSpec {
  std::string_view name;
  std::string_view summary;
  /// The forms of value that `parse` takes, in words.
  std::string accepted;
  /// Stores the value; false, and no change, if the text is not an accepted form.
  std::function<bool(Settings &, std::string_view)> parse;
  std::function<std::string(const Settings &)> show;
};

std::span<const SettingSpec> setting_specs();

struct ParsedSettings {
  Settings values;
  /// One line for each bad value and unknown FERRY_ name. Such a variable has no effect.
  std::vector<std::string> complaints;
};

/// `environment` is a null-terminated array of NAME=VALUE. An empty value counts as unset.
ParsedSettings parse_settings(const char *const *environment);

/// This process's settings. The first call reads the environment and prints the complaints.
const Settings &settings();

/// `values`, changed by OpenMP's variables for the device: those that end in _ALL, _DEV and _DEV_n, in that
/// order.
ParsedSettings apply_device_variables(const Settings &values, const char *const *environment, int device);
/// The same for this process.
const Settings &settings_for_device(int device);

} // namespace ferry
