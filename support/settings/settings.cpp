#include "support/settings/settings.h"

#include "support/base/error.h"
#include "support/base/values.h"

#include <unistd.h>

namespace ferry {
namespace {

using Text = std::string_view;
constexpr std::size_t any_int = 0x7fffffff;

/// `Field` is a size_t, or an optional one that also takes "auto".
template <class Field>
SettingSpec number(Text name, Field Settings::*field, Text summary, std::string accepted,
                   std::function<std::optional<std::size_t>(Text)> read, std::string (*write)(std::size_t)) {
  constexpr bool has_auto = !std::is_same_v<Field, std::size_t>;
  if (has_auto)
    accepted += ", or auto";
  const auto parse = [field, read = std::move(read)](Settings &values, Text text) {
    const auto value = read(text);
    if (value)
      values.*field = std::size_t{*value};
    return value || (has_auto && normalized(text) == "auto");
  };
  const auto show = [field, write](const Settings &values) {
    const std::optional<std::size_t> value = values.*field;
    return value ? write(*value) : "auto";
  };
  return {name, summary, std::move(accepted), parse, show};
}

template <class Field> SettingSpec size(Text name, Field Settings::*field, std::size_t least, Text summary) {
  const auto read = [least](Text text) {
    const auto value = parse_size(text);
    return value && *value >= least ? value : std::nullopt;
  };
  const std::string bound = least > 1 ? " of at least " + format_size(least) : least == 1 ? " above 0" : "";
  return number(name, field, summary, "a size" + bound + ", such as 64M or 1 GiB", read, format_size);
}

template <class Field>
SettingSpec count(Text name, Field Settings::*field, std::size_t least, std::size_t most, Text summary) {
  const auto read = [least, most](Text text) {
    const auto value = parse_count(text);
    return value && *value >= least && *value <= most ? value : std::nullopt;
  };
  return number(name, field, summary,
                most == any_int ? fmt::format("a whole number from {}", least)
                                : fmt::format("a whole number from {} to {}", least, most),
                read, [](std::size_t value) { return std::to_string(value); });
}

SettingSpec toggle(Text name, bool Settings::*field, Text summary) {
  const auto parse = [field](Settings &values, Text text) {
    const auto value = parse_switch(text);
    values.*field = value.value_or(values.*field);
    return value.has_value();
  };
  return {name, summary, "on or off (also 1/0, true/false, yes/no)", parse,
          [field](const Settings &values) { return values.*field ? "on" : "off"; }};
}

/// `words` are in the order of the enumerators.
template <class Enum>
SettingSpec choice(Text name, Enum Settings::*field, const std::vector<Text> &words, Text summary) {
  std::string accepted;
  for (const Text &word : words)
    accepted += fmt::format("{}{}", accepted.empty() ? "" : &word == &words.back() ? " or " : ", ", word);
  const auto parse = [field, words](Settings &values, Text text) {
    const auto as_switch = parse_switch(text);
    const auto found = std::ranges::find(words, as_switch ? (*as_switch ? "on" : "off") : normalized(text));
    if (found != words.end())
      values.*field = static_cast<Enum>(found - words.begin());
    return found != words.end();
  };
  return {name, summary, accepted, parse, [field, words](const Settings &values) {
            return std::string(words.at(static_cast<std::size_t>(values.*field)));
          }};
}

/// A value that another program interprets.
SettingSpec verbatim(Text name, std::string Settings::*field, std::string accepted, Text summary) {
  const auto parse = [field](Settings &values, Text text) {
    values.*field = text;
    return true;
  };
  return {name, summary, std::move(accepted), parse,
          [field](const Settings &values) { return (values.*field).empty() ? "auto" : values.*field; }};
}

auto show_or_off(std::string Settings::*field) {
  return [field](const Settings &values) { return (values.*field).empty() ? "off" : values.*field; };
}

/// Quotes may be meant for the shell, so a surrounding pair is dropped only if there are no others.
SettingSpec command(Text name, std::string Settings::*field, std::string accepted, Text summary) {
  const auto parse = [field](Settings &values, Text text) {
    const auto as_switch = parse_switch(text);
    const std::string inner(unquoted(text));
    if (!as_switch)
      values.*field = inner.find_first_of("'\"") == std::string::npos ? inner : std::string(text);
    return as_switch != true;
  };
  return {name, summary, std::move(accepted), parse, show_or_off(field)};
}

SettingSpec file(Text name, std::string Settings::*field, Text summary,
                 const char *accepted = "a file name, in which %r is the rank and %p the process id") {
  const auto parse = [field](Settings &values, Text text) {
    const auto as_switch = parse_switch(text);
    if (!as_switch)
      values.*field = unquoted(text);
    return as_switch != true;
  };
  return {name, summary, accepted, parse, show_or_off(field)};
}

SettingSpec source_line(Text name, std::optional<SourceLine> Settings::*field, Text summary) {
  const auto parse = [field](Settings &values, Text text) {
    const Text place = unquoted(text);
    const std::size_t colon = place.rfind(':');
    const std::size_t line = parse_count(place.substr(colon + 1)).value_or(0);
    if (line != 0)
      values.*field = {std::string(colon != Text::npos ? place.substr(0, colon) : ""), line};
    return line != 0 || parse_switch(text) == false;
  };
  return {name, summary, "FILE:LINE or LINE, such as solver.c:120", parse,
          [field](const Settings &values) { return values.*field ? (values.*field)->describe() : "off"; }};
}

SettingSpec ordinal(Text name, std::size_t Settings::*field, Text summary) {
  const auto read = [](Text text) -> std::optional<std::size_t> {
    if (normalized(text) == "last")
      return 0;
    return parse_count(text) > 0 ? parse_count(text) : std::nullopt;
  };
  return number(name, field, summary, "a whole number from 1, or last", read,
                [](std::size_t value) { return value == 0 ? "last" : std::to_string(value); });
}

SettingSpec folder(Text name, std::optional<std::string> Settings::*field, Text summary) {
  const auto parse = [field](Settings &values, Text text) {
    const auto as_switch = parse_switch(text);
    if (as_switch != true && normalized(text) != "auto")
      values.*field = as_switch ? "" : unquoted(text);
    return true;
  };
  return {name, summary, "a folder, off or auto", parse, [field](const Settings &values) {
            return values.*field == "" ? "off" : (values.*field).value_or("auto");
          }};
}

SettingSpec bits(Text name, std::uint32_t Settings::*field, Text summary) {
  const auto parse = [field](Settings &values, Text text) {
    const auto value = normalized(text) == "-1" ? UINT32_MAX : parse_count(text);
    if (value <= UINT32_MAX)
      values.*field = value.value_or(values.*field);
    return value && *value <= UINT32_MAX;
  };
  return {name, summary, "a sum of bits, or -1 for all", parse,
          [field](const Settings &values) { return std::to_string(values.*field); }};
}

std::vector<SettingSpec> make_specs() {
  using S = Settings;
  return {
      choice("FERRY_DEVICE", &S::device, {"auto", "gpu", "cpu", "sim"},
             "Where target regions run; sim is the simulated GPU. auto: the GPU if the program has an image "
             "for it, else the CPU device or, for Fortran, the simulator."),
      command("FERRY_REMOTE", &S::remote,
              "a shell command that runs 'ferry serve', or the path of its socket",
              "Use the devices of another machine, container or VM."),
      count("FERRY_REMOTE_TIMEOUT", &S::remote_timeout, 0, any_int,
            "Seconds of silence after which either side of that connection gives up; 0: never. auto: 10 for "
            "the program, and never for the server."),
      count("FERRY_CPU_DEVICES", &S::cpu_devices, 1, most_cpu_devices,
            "How many CPU devices or simulated GPUs there are."),
      count("FERRY_CPU_JITTER", &S::cpu_jitter, 0, any_int,
            "For finding races: a seed by which the CPU device and the simulator delay their work, and the "
            "simulator shuffles its threads and teams. 0: neither."),
      folder("FERRY_SIM_CACHE", &S::sim_cache,
             "Where the simulator keeps translated code. auto: ferry in XDG_CACHE_HOME, or in ~/.cache."),
      choice("FERRY_BIND", &S::binding, {"off", "rank"},
             "rank: the default device is the rank's number on its node, modulo the number of devices."),
      size("FERRY_POOL_LIMIT", &S::pool_limit, 0,
           "Idle device memory kept for reuse, per device. auto: 1/16 of the device, at most 4 GiB, split "
           "among its ranks."),
      size("FERRY_MANAGED_LIMIT", &S::managed_limit, 0,
           "Under unified shared memory: how much of the heap may move to a device, at most what is free "
           "there. "
           "auto: all that is free, and that no other process has been promised."),
      size("FERRY_STAGING_SIZE", &S::staging_size, mib,
           "Pinned host memory for large copies, over all devices. It is pinned as needed."),
      count("FERRY_COPY_THREADS", &S::copy_threads, 0, 63,
            "Threads that help with large copies. auto: one fewer than this rank's share of the cores, at "
            "most 12."),
      choice("FERRY_WAIT", &S::wait, {"auto", "spin", "sleep"},
             "How a thread waits for the device. auto: spin for 2 ms, or 30 us on busy cores, then sleep."),
      toggle(
          "FERRY_SYNC", &S::synchronous,
          "For debugging: wait after every copy and kernel, and run nowait constructs to the end at once."),
      toggle("FERRY_RUN_AHEAD", &S::run_ahead,
             "A blocking construct whose effects the host cannot see returns once it is queued."),
      toggle("FERRY_SPECIALIZE", &S::specialize,
             "Run a kernel's specialized version where its assumptions hold. off: always the general one."),
      toggle(
          "FERRY_LATE_TEARDOWN", &S::late_teardown,
          "Patch libcuda so that it shuts down after static destructors, which can then still use the GPU."),
      toggle("FERRY_EARLY_START", &S::early_start,
             "Start the NVIDIA driver beside the program's own set-up, unless the program could fork, load a "
             "library or change its environment."),
      choice("FERRY_PROFILE", &S::profile, {"off", "on", "content"},
             "Print a profile at exit. content: also compare the bytes of copies."),
      file("FERRY_PROFILE_JSON", &S::profile_json, "Write the profile to this file as JSON."),
      file("FERRY_TRACE", &S::trace, "Write a trace for Perfetto or Chrome to this file."),
      toggle("FERRY_CHECK", &S::check, "Look for mapping bugs, and exit with 1 if there are any."),
      toggle("FERRY_CHECK_STRICT", &S::check_strictly, "With FERRY_CHECK: exit with 1 after a warning too."),
      file("FERRY_CHECK_SUPPRESS", &S::check_suppressions,
           "With FERRY_CHECK: leave out the findings that match a line of this file.", "a file name"),
      source_line("FERRY_RECORD", &S::record_line,
                  "Save a launch of the target region at this line, for 'ferry replay'."),
      ordinal("FERRY_RECORD_LAUNCH", &S::record_launch, "Which of that region's launches."),
      file("FERRY_RECORD_FILE", &S::record_file, "Where to save it."),
      bits("LIBOMPTARGET_INFO", &S::info_bits,
           "Log: 1 map items, 2 found mappings, 4 the table after kernels, 8 new and removed mappings, 16 "
           "launches, 32 copies, 64 items with no mapping."),
      file("LIBOMPTARGET_PROFILE", &S::llvm_trace, "The same as FERRY_TRACE."),
      size("LIBOMPTARGET_STACK_SIZE", &S::stack_size, 1,
           "Stack of each GPU thread that recurses. auto: 4 KiB and twice the largest frame."),
      size("LIBOMPTARGET_HEAP_SIZE", &S::heap_size, 1,
           "Heap for malloc in GPU code. auto: 128 MiB if the image uses it."),
      size("LIBOMPTARGET_SHARED_MEMORY_SIZE", &S::shared_memory_size, 0,
           "Dynamic shared memory of each team, where the construct asks for less."),
      size("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", &S::largest_cached_block, 0,
           "The largest block that is pooled; 0 turns the pool off. auto: any size."),
      toggle("LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS", &S::lock_mapped_buffers,
             "Pin large host variables for as long as they are mapped."),
      count("LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT", &S::min_threads_for_low_trip_count, 1, 1024,
            "The smallest team over which a short loop is spread."),
      toggle("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT", &S::reuse_blocks_for_high_trip_count,
             "Let a thread of a long loop take several iterations. off: one thread for each iteration."),
      count("LIBOMPTARGET_DEVICE_RTL_DEBUG", &S::device_debug, 0, any_int,
            "Debug bits for GPU code built with -fopenmp-target-debug."),
      count("OMP_NUM_TEAMS", &S::num_teams, 1, any_int,
            "The most teams, where there is no num_teams clause."),
      count("OMP_TEAMS_THREAD_LIMIT", &S::teams_thread_limit, 1, any_int,
            "The most threads in a team. It also caps a thread_limit clause."),
      verbatim("OMP_AVAILABLE_DEVICES", &S::available_devices,
               "a list such as 1,0 or kind(gpu)[0:2] or uid(GPU-...),*",
               "The devices that the program gets, in this order. auto: all."),
      verbatim("FERRY_CLANG", &S::wrapper_clang, "a command or a path, such as clang-22",
               "For ferry-cc and ferry-c++: the compiler to run. auto: the newest that Ferry was built for."),
      verbatim("FERRY_ARCH", &S::wrapper_arch, "GPU architectures, such as sm_80,sm_90",
               "For the compiler wrappers: the GPUs to build for. auto: the GPU in this machine."),
      toggle("FERRY_CPU_IMAGE", &S::wrapper_cpu_image,
             "For the compiler wrappers: also build an image for the CPU device."),
      verbatim("FERRY_DISABLE_PASSES", &S::wrapper_disabled_passes,
               "names of passes with commas, or optimize",
               "For the compilers: leave out these of Ferry's optimisations; optimize is all of them. auto: "
               "none."),
      toggle("FERRY_PRINT_IR", &S::wrapper_prints_ir,
             "For the compilers: print the IR after each of Ferry's passes."),
      toggle("FERRY_REPORT_KERNELS", &S::wrapper_reports_kernels,
             "For the compilers: have the link print each kernel's mode and resources."),
  };
}

std::string complain_of_name(Text name) {
  const auto specs = setting_specs();
  // Leaving the prefixes out lets FERRY_STACK_SIZE find LIBOMPTARGET_STACK_SIZE.
  const auto stem = [](Text full) { return normalized(full.substr(full.find('_') + 1)); };
  const auto nearest = std::ranges::min_element(
      specs, {}, [&](const SettingSpec &spec) { return edit_distance(stem(name), stem(spec.name)); });
  return fmt::format("{} is not a setting and is ignored; the nearest name is {}", name, nearest->name);
}

} // namespace

std::span<const SettingSpec> setting_specs() {
  // Never destroyed: the first offload may come from a static destructor.
  static const auto *const specs = new std::vector(make_specs());
  return *specs;
}

ParsedSettings parse_settings(const char *const *environment) {
  ParsedSettings parsed;
  const auto specs = setting_specs();
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    const Text variable = *environment;
    const Text name = variable.substr(0, variable.find('='));
    const Text value = variable.substr(std::min(name.size() + 1, variable.size()));
    const auto spec = std::ranges::find(specs, name, &SettingSpec::name);
    if (spec == specs.end()) {
      if (normalized(name).starts_with("ferry_"))
        parsed.complaints.push_back(complain_of_name(name));
    } else if (!normalized(value).empty() && !spec->parse(parsed.values, value)) {
      std::string shown(value);
      std::ranges::replace_if(shown, [](char c) { return c == '\n' || c == '\r'; }, ' ');
      parsed.complaints.push_back(
          fmt::format("{}='{}' is ignored; it takes {}", name, shown, spec->accepted));
    }
  }
  return parsed;
}

const Settings &settings() {
  static const Settings *const values = [] {
    ParsedSettings parsed = parse_settings(environ);
    for (const std::string &complaint : parsed.complaints)
      print_warning(complaint);
    return new Settings(std::move(parsed.values));
  }();
  return *values;
}

} // namespace ferry
