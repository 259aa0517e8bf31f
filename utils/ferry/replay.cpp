// A replay is an OpenMP program of its own, which calls Ferry's library as compiled code would. So its launch
// is specialized, checked and explained as any other.
#include "utils/ferry/replay.h"

#include "include/contract/layouts.h"
#include "include/contract/stamps.h"
#include "plugin/drivers/platforms.h"
#include "runtime/observers/record/recording.h"
#include "support/base/no_copy.h"
#include "support/base/range_map.h"
#include "support/base/text.h"
#include "support/base/values.h"
#include "support/base/words.h"
#include "support/sync/waiting.h"
#include "utils/ferry/installation.h"
#include "utils/ferry/mapped_file.h"

#include <dlfcn.h>

#include <cstring>
#include <iostream>
#include <numeric>

namespace ferry {
namespace {

constexpr int replay_device = 0;
constexpr int host_device = -1;

/// The entry points of libomptarget that a replay needs.
class Runtime {
  void *const library_ = dlopen((library_folder() / "libomptarget.so.19.1").c_str(), RTLD_NOW | RTLD_GLOBAL);

  template <class Function> Function *find(const char *name) const {
    void *function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (function == nullptr)
      fail("cannot load Ferry's library: {}", dlerror());
    return reinterpret_cast<Function *>(function);
  }

public:
  void (*const register_library)(const abi::BinaryDescriptor *) =
      find<void(const abi::BinaryDescriptor *)>("__tgt_register_lib");
  using Launch = int(const abi::Location *, std::int64_t, int, int, const void *,
                     const abi::KernelArguments *);
  Launch *const launch = find<Launch>("__tgt_target_kernel");
  Address (*const allocate)(std::size_t, int) = find<Address(std::size_t, int)>("omp_target_alloc");
  void (*const release)(Address, int) = find<void(Address, int)>("omp_target_free");
  Address (*const mapped_address)(const void *, int) = find<Address(const void *, int)>("omp_get_mapped_ptr");
  using Copy = int(Address, Address, std::size_t, std::size_t, std::size_t, int, int);
  Copy *const copy = find<Copy>("omp_target_memcpy");
  int (*const count_devices)() = find<int()>("__tgt_get_num_devices");
};

/// Translates the addresses in one set of areas to those in another.
class Relocation {
public:
  void add(Range from, Address to) { distances_.insert(from, to - from.begin); }

  /// An address just past an area's end belongs to that area, unless another starts there.
  Address operator()(Address address) {
    const auto *area = distances_.find(address);
    if (area == nullptr)
      area = distances_.find(address - 1);
    return area != nullptr ? address + area->value : address;
  }

  /// Translates each aligned word that may be a pointer. `start` is the recorded address of `bytes`.
  void apply(Address start, std::span<std::byte> bytes) {
    for_each_aligned_word(start, bytes, [&](Address word, std::size_t offset) {
      if (may_be_pointer(word))
        word = (*this)(word);
      std::memcpy(&bytes[offset], &word, sizeof word);
    });
  }

private:
  RangeMap<Address> distances_;
};

/// A recording holds its kernel's image, which cannot be rebuilt. Version 3 of the contract has changed how
/// objects are built, and has added facts about kernels, which the loader can do without. So an image of
/// version 2 only needs the new stamp. The copy is never freed.
Bytes migrate_image(Bytes image) {
  static_assert(contract::version == 3, "decide how the images of earlier recordings are to run");
  const std::string old_stamp = contract::image_stamp_prefix + std::string("2");
  auto &bytes = *new std::string(as_text(image));
  for (std::size_t at = 0; (at = bytes.find(old_stamp, at)) != std::string::npos;)
    bytes.replace(at, old_stamp.size(), contract::image_stamp());
  return as_bytes(bytes);
}

bool has_gpu() try {
  chosen_machine(library_folder())->open(DriverKind::gpu, 1);
  return true;
} catch (const Error &) {
  return false;
}

class Replay {
public:
  explicit Replay(const Recording &recording) : recording_(recording) {
    register_image();
    if (runtime_.count_devices() == 0)
      fail("there is no device that can run it; it was recorded on: {}", recording.device);
    place_areas();
  }
  FERRY_NO_COPY(Replay);
  ~Replay() {
    for (const Address allocation : allocations_)
      runtime_.release(allocation, replay_device);
  }

  void restore_memory() {
    for (std::size_t index = 0; index < addresses_.size(); ++index) {
      std::vector<std::byte> bytes = relocated(index, recording_.areas[index].before);
      if (runtime_.copy(addresses_[index], address_of(bytes.data()), bytes.size(), 0, 0, replay_device,
                        host_device) != 0)
        fail("cannot restore {}", recording_.areas[index].name);
    }
  }

  Clock::duration launch(const LaunchRequest &request) {
    std::vector<void *> values;
    values.reserve(recording_.arguments.size());
    for (const auto &[value, area] : recording_.arguments)
      values.push_back(
          pointer_to(area ? value - recording_.areas[*area].range.begin + addresses_[*area] : value));
    const std::vector<std::int64_t> sizes(values.size(), sizeof(void *));
    const std::vector<std::uint64_t> types(values.size(), abi::map_parameter | abi::map_literal);
    abi::KernelArguments arguments{.version = abi::KernelArguments::known_version,
                                   .count = static_cast<std::uint32_t>(values.size()),
                                   .bases = values.data(),
                                   .begins = values.data(),
                                   .sizes = sizes.data(),
                                   .types = types.data(),
                                   .trip_count = request.trip_count,
                                   .shared_bytes = request.shared_bytes};
    std::ranges::copy(request.teams, arguments.teams.begin());
    std::ranges::copy(request.threads, arguments.threads.begin());
    const abi::Location location{.source =
                                     recording_.location.empty() ? nullptr : recording_.location.c_str()};
    const Clock::time_point start = Clock::now();
    if (runtime_.launch(&location, replay_device, 0, 0, &recording_, &arguments) != 0)
      fail("its kernel cannot be launched");
    return Clock::now() - start;
  }

  /// A line for each area that differs from the recorded result.
  std::string compare() {
    std::string lines;
    for (std::size_t index = 0; index < addresses_.size(); ++index) {
      const std::vector<std::byte> expected = relocated(index, recording_.areas[index].after);
      std::vector<std::byte> actual(expected.size());
      if (runtime_.copy(address_of(actual.data()), addresses_[index], actual.size(), 0, 0, host_device,
                        replay_device) != 0)
        fail("cannot read {}", recording_.areas[index].name);
      if (actual == expected)
        continue;
      const auto count = std::inner_product(actual.begin(), actual.end(), expected.begin(), std::size_t{0},
                                            std::plus(), std::not_equal_to());
      lines +=
          fmt::format("  {}: {} of {} bytes, the first at offset {}\n", recording_.areas[index].name, count,
                      actual.size(), std::ranges::mismatch(actual, expected).in1 - actual.begin());
    }
    return lines;
  }

private:
  /// The library keeps pointers to all of this, so it is never freed.
  void register_image() {
    auto &entries = *new std::vector<abi::UnversionedEntry>{{&recording_, recording_.kernel.c_str()}};
    for (const Recording::Area &area : recording_.areas)
      if (!area.symbol.empty())
        entries.push_back({area.before.data(), area.symbol.c_str(), area.range.size});
    const void *end = entries.data() + entries.size();
    const Bytes code = migrate_image(recording_.image);
    const auto *image = new abi::DeviceImage{code.data(), code.data() + code.size(), entries.data(), end};
    runtime_.register_library(new abi::BinaryDescriptor{1, image, entries.data(), end});
  }

  void place_areas() {
    for (std::size_t index = 0; index < recording_.areas.size(); ++index) {
      const Recording::Area &area = recording_.areas[index];
      const Address address =
          area.symbol.empty() ? allocate(index) : runtime_.mapped_address(area.before.data(), replay_device);
      if (address == 0)
        fail("the device has no place for {}", area.name);
      relocation_.add(area.range, addresses_.emplace_back(address));
    }
  }

  /// Keeps the area's recorded alignment. The allocation also covers the base pointers of arguments that
  /// lie before the area, since a launch tells arrays apart by their bases.
  Address allocate(std::size_t index) {
    constexpr std::size_t alignment = 256;
    constexpr std::size_t farthest_base = gib;
    const Range range = recording_.areas[index].range;
    Address begin = range.begin;
    for (const auto &[value, area] : recording_.arguments)
      if (area == index && range.begin - value <= farthest_base)
        begin = std::min(begin, value);
    begin -= begin % alignment;
    const Address allocation = runtime_.allocate(range.end() - begin, replay_device);
    return allocation != 0 ? allocations_.emplace_back(allocation) + (range.begin - begin) : 0;
  }

  std::vector<std::byte> relocated(std::size_t index, Bytes contents) {
    std::vector<std::byte> bytes(contents.begin(), contents.end());
    relocation_.apply(recording_.areas[index].range.begin, bytes);
    return bytes;
  }

  const Recording &recording_;
  const Runtime runtime_;
  std::vector<Address> allocations_;
  /// The address of each area in this replay.
  std::vector<Address> addresses_;
  Relocation relocation_;
};

} // namespace

int replay_launch(const ReplayOptions &options) {
  // The library may use the image and the names until the process ends.
  const auto &file = *new MappedFile(options.file);
  try {
    const Recording &recording = *new Recording(read_recording(file.bytes()));
    // A GPU's image can always go to the simulator, if the user has not chosen.
    const bool is_for_gpu = ElfFile(recording.image).header().e_machine == EM_CUDA;
    if (!options.device.empty())
      setenv("FERRY_DEVICE", options.device.c_str(), 1);
    else if (is_for_gpu && (options.check || !has_gpu()))
      setenv("FERRY_DEVICE", "sim", 0);
    if (options.check)
      setenv("FERRY_CHECK", "on", 1);
    unsetenv("FERRY_RUN_AHEAD");
    unsetenv("FERRY_RECORD");
    LaunchRequest request = recording.request;
    if (options.teams != 0)
      request.teams = {static_cast<std::uint32_t>(options.teams)};
    if (options.threads != 0)
      request.threads = {static_cast<std::uint32_t>(options.threads)};

    const char *device = std::getenv("FERRY_DEVICE");
    std::cout << fmt::format("launch {} of {}, recorded on: {}\nreplayed on: {}\n", recording.launch_number,
                             recording.place, recording.device,
                             device != nullptr ? device
                             : is_for_gpu      ? "gpu"
                                               : "cpu")
              << std::flush;
    Replay replay(recording);
    std::vector<double> seconds;
    std::string differences;
    for (int round = 0; round < options.repeats; ++round) {
      replay.restore_memory();
      seconds.push_back(std::chrono::duration<double>(replay.launch(request)).count());
      if (recording.has_result && differences.empty())
        differences = replay.compare();
    }
    std::ranges::sort(seconds);
    std::cout << fmt::format(
        "time: {}, with the launch{}\n", format_seconds(seconds[(seconds.size() - 1) / 2]),
        seconds.size() > 1 ? fmt::format("; the median of {}, from {} to {}", seconds.size(),
                                         format_seconds(seconds.front()), format_seconds(seconds.back()))
                           : "; a first launch is slow, so use --repeat for timing");
    if (differences.empty()) {
      std::cout << (recording.has_result
                        ? "result: the same as recorded\n"
                        : "result: none to compare with, as the recorded launch did not finish\n");
      return 0;
    }
    std::cout << "result: DIFFERENT from the recorded one\n"
              << differences
              << "Another grid or device may change the last bits of reductions and maths functions.\n";
    return 1;
  } catch (const Error &error) {
    fail("cannot replay '{}': {}", options.file, error.what());
  }
}

} // namespace ferry
