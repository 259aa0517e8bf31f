#include "runtime/observers/record/launch_saver.h"

#include "include/contract/images.h"
#include "include/contract/ptx_names.h"
#include "runtime/mapping/table_text.h"
#include "runtime/observers/record/recording.h"
#include "support/base/range_map.h"
#include "support/base/values.h"
#include "support/base/words.h"
#include "support/os/files.h"
#include "support/os/job.h"

#include <cstring>
#include <filesystem>
#include <map>
#include <ranges>
#include <set>

namespace ferry {
namespace {

/// Calls `use(address, bytes)` for an area's contents, piece by piece.
template <class Use> void read_area(Device &device, Range range, Use use) {
  std::string bytes;
  for (Range rest = range; rest.size != 0; rest = Range::between(rest.begin + bytes.size(), range.end())) {
    // The pieces end at aligned addresses, so that no pointer is cut in two.
    constexpr std::size_t piece = 16 * mib;
    bytes.resize(std::min(rest.size, piece - rest.begin % sizeof(Address)));
    device.copy(Direction::to_host, {range, {rest.begin, bytes.size()}}, address_of(bytes.data()));
    use(rest.begin, std::string_view(bytes));
  }
}

/// Finds the memory that a kernel can reach: what its construct maps, its image's variables, and whatever an
/// aligned word in those points into.
class Reach {
public:
  Reach(const Operation &operation, Range library) : device_(operation.device->device) {
    {
      PresentTable &table = operation.device->table;
      const PresentTable::Lock lock(table, PresentTable::all_shards);
      for (const Entry *entry : table.entries()) {
        if (!entry->upload_ticket.is_submitted())
          continue;
        names_[entry->device] = name_entry(*entry);
        if (entry->origin == Entry::Origin::declare_target && library.contains(entry->host.begin) &&
            entry->name != nullptr)
          variables_.emplace_back(entry->device, entry->name);
      }
    }
    for (const auto &[address, symbol] : variables_)
      if (Recording::Area *area = add(address); area != nullptr && area->range.begin == address)
        area->symbol = symbol;
    for (const Use &use : operation.plan->uses)
      if (Recording::Area *area = use.entry != nullptr ? add(use.entry->device) : nullptr)
        area->name = name_entry(*use.entry);
  }

  /// Null unless the address is in memory that the device knows.
  Recording::Area *add(Address address) {
    if (auto *known = areas_.find(address))
      return &known->value;
    const std::optional<Allocation> own = device_.memory().find(address);
    // The driver is asked only about other libraries' memory. Within the pool, it would give a whole slab.
    const std::optional<MemoryInfo> foreign =
        own || !may_be_pointer(address) || device_.memory().pool().covers(address)
            ? std::nullopt
            : device_.context().describe(address);
    if (!own && !foreign)
      return nullptr;
    const Range range = own ? own->range : foreign->range;
    const auto name = names_.find(range.begin);
    auto *added = areas_.insert(
        range,
        {range, name != names_.end() ? name->second : fmt::format("the allocation at {:#x}", range.begin)});
    if (added != nullptr)
      unread_.push_back(range);
    return added != nullptr ? &added->value : nullptr;
  }

  /// In ascending order.
  std::vector<Recording::Area> follow_pointers() {
    while (!unread_.empty()) {
      const Range range = unread_.back();
      unread_.pop_back();
      read_area(device_, range, [this](Address start, std::string_view bytes) {
        for_each_aligned_word(start, as_bytes(bytes), [this](Address word, std::size_t) {
          if (may_be_pointer(word))
            add(word);
        });
      });
    }
    std::vector<Recording::Area> areas;
    for (const auto &[range, area] : areas_)
      areas.push_back(area);
    return areas;
  }

private:
  Device &device_;
  /// By device address.
  std::map<Address, std::string> names_;
  std::vector<std::pair<Address, std::string>> variables_;
  RangeMap<Recording::Area> areas_;
  std::vector<Range> unread_;
};

class LaunchSaver final : public Observer {
public:
  explicit LaunchSaver(const Settings &settings)
      : wanted_(*settings.record_line), wanted_launch_(settings.record_launch),
        path_(std::filesystem::absolute(expand_file_name(settings.record_file, job_place().rank))),
        file_(std::filesystem::path(wanted_.file).lexically_normal()) {}

private:
  Needs needs() const override { return {.in_step = true}; }

  void image_loaded(const ImageEvent &image) override {
    const std::lock_guard lock(mutex_);
    images_.push_back(image);
  }
  void image_unloaded(const ImageEvent &image) override {
    const std::lock_guard lock(mutex_);
    std::erase_if(images_, [&](const ImageEvent &one) {
      return one.library == image.library && one.device == image.device;
    });
    is_wanted_.clear();
  }

  /// The caller holds the mutex.
  bool is_wanted(const Operation &operation) {
    const auto [known, is_new] = is_wanted_.try_emplace(operation.kernel, false);
    if (!is_new)
      return known->second;
    const SourcePlace place = operation.place();
    seen_.insert(place.describe());
    return known->second = place.line == wanted_.line &&
                           (file_.empty() || place.file.empty() ||
                            ("/" + place.file).ends_with("/" + file_) || place.file == file_);
  }

  void submitting(const Operation &operation, const Phase &phase) override {
    if (phase.kind != Phase::Kind::kernel)
      return;
    const std::lock_guard lock(mutex_);
    if (has_failed_ || !is_wanted(operation) || (++launches_ != wanted_launch_ && wanted_launch_ != 0))
      return;
    attempt([&] { save_start(operation); });
  }

  void submitted(const Operation &operation, const Phase &phase) override {
    if (phase.kind != Phase::Kind::kernel || unfinished_ != operation.id)
      return;
    // If the kernel has failed, this throws, and the file stays as it is.
    operation.device->device.work_streams().mine().synchronize();
    const std::lock_guard lock(mutex_);
    if (unfinished_ == operation.id)
      attempt([&] { save_result(operation); });
  }

  /// The program goes on whether or not it can be recorded.
  template <class Step> void attempt(Step step) {
    try {
      step();
    } catch (const DeviceFault &) {
      throw;
    } catch (const std::exception &error) {
      has_failed_ = true;
      unfinished_ = 0;
      std::error_code ignored;
      std::filesystem::remove(draft_path(), ignored);
      print_warning(
          fmt::format("cannot record the launch at {} in '{}': {}", wanted_.describe(), path_, error.what()));
    }
  }

  const ImageEvent &find_image(const Operation &operation) const {
    const std::string symbol =
        operation.device->device.info().is_gpu() ? to_ptx_name(operation.kernel) : operation.kernel;
    const auto found = std::ranges::find_if(images_, [&](const ImageEvent &image) {
      return image.device == operation.device->number && has_symbol(ElfFile(image.image).symbols(), symbol);
    });
    if (found == images_.end())
      fail("its image is not known");
    return *found;
  }

  Recording describe_launch(const Operation &operation) const {
    if (operation.unified)
      fail("under unified shared memory a kernel can reach all of the host's");
    const ImageEvent &image = find_image(operation);
    Recording recording{operation.kernel,
                        operation.device->device.info().name,
                        operation.location() != nullptr ? operation.location() : "",
                        operation.place().describe(),
                        launches_,
                        operation.request};
    recording.image = image.image;
    Reach reach(operation, image.library);
    std::vector<Address> homes;
    const Plan &plan = *operation.plan;
    for (std::size_t index = 0; index < plan.matches.size(); ++index) {
      if (!plan.clauses.items[index].flags.parameter)
        continue;
      const std::uint32_t object = plan.matches[index].object;
      const Address value = plan.device_base(index);
      const Recording::Area *home = reach.add(object != Plan::none ? plan.uses[object].entry->device : value);
      recording.arguments.push_back({value});
      homes.push_back(home != nullptr ? home->range.begin : 0);
    }
    recording.areas = reach.follow_pointers();
    for (std::size_t index = 0; index < homes.size(); ++index)
      if (homes[index] != 0)
        recording.arguments[index].area =
            std::ranges::lower_bound(recording.areas, homes[index], {},
                                     [](const Recording::Area &area) { return area.range.begin; }) -
            recording.areas.begin();
    return recording;
  }

  std::string draft_path() const { return fmt::format("{}.{}.part", path_, getpid()); }

  void write_areas(const Operation &operation) const {
    for (const Range range : saved_areas_)
      read_area(operation.device->device, range, [this](Address /*start*/, std::string_view bytes) {
        write_all(file_descriptor_.get(), bytes);
      });
  }

  void save_start(const Operation &operation) {
    const Recording recording = describe_launch(operation);
    saved_areas_.clear();
    std::size_t bytes = 0;
    for (const Recording::Area &area : recording.areas)
      bytes += saved_areas_.emplace_back(area.range).size;
    // An earlier recording stays whole until this one is.
    file_descriptor_ =
        Descriptor(open(draft_path().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), "creating it");
    write_all(file_descriptor_.get(), format_recording_start(recording));
    write_areas(operation);
    std::filesystem::rename(draft_path(), path_);
    unfinished_ = operation.id;
    if (std::exchange(has_saved_, true))
      return;
    print_message("note", fmt::format("{} launch of {} in '{}', with {}",
                                      wanted_launch_ == 0 ? "recording each" : "recorded a", recording.place,
                                      path_, format_size(bytes)));
    const ElfFile image(recording.image);
    if (has_symbol(image.symbols(), contract::vtable_spans_name))
      print_warning("the image makes virtual calls; those on objects that the host has constructed will fail "
                    "in a replay");
  }

  void save_result(const Operation &operation) {
    unfinished_ = 0;
    write_areas(operation);
    const std::uint32_t has_result = 1;
    if (pwrite(file_descriptor_.get(), &has_result, sizeof has_result, offsetof(RecordingHead, has_result)) <
        0)
      fail_with_errno("writing");
  }

  void finish() override {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || has_saved_ || has_failed_)
      return;
    constexpr std::size_t most_listed = 10;
    std::string places;
    for (const std::string &place : seen_ | std::views::take(most_listed))
      places += (places.empty() ? "" : ", ") + place;
    print_warning(
        launches_ != 0
            ? fmt::format("nothing was recorded: the last launch at {} was number {}", wanted_.describe(),
                          launches_)
            : fmt::format("nothing was recorded: no target region at {} was launched{}", wanted_.describe(),
                          places.empty()
                              ? ""
                              : note("these were: " + places + (seen_.size() > most_listed ? ", ..." : ""))));
  }

  const SourceLine wanted_;
  const std::size_t wanted_launch_;
  const std::string path_;
  const std::string file_;

  /// The operation whose result is yet to be saved, or 0.
  std::atomic<std::uint64_t> unfinished_{0}; // changed under mutex_
  /// Guards everything below.
  std::mutex mutex_;
  std::vector<ImageEvent> images_;
  std::map<const char *, bool> is_wanted_;
  std::set<std::string> seen_;
  std::uint64_t launches_ = 0;
  bool has_saved_ = false;
  bool has_failed_ = false;
  Descriptor file_descriptor_;
  std::vector<Range> saved_areas_;
};

} // namespace

std::unique_ptr<Observer> make_launch_saver(const Settings &settings) {
  return std::make_unique<LaunchSaver>(settings);
}

} // namespace ferry
