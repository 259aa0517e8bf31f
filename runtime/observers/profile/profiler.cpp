#include "runtime/observers/profile/profiler.h"

#include "runtime/observers/profile/early_exits.h"
#include "runtime/observers/profile/profile.h"
#include "runtime/observers/profile/waste.h"
#include "support/base/text.h"
#include "support/os/files.h"
#include "support/os/job.h"
#include "support/os/output_file.h"

namespace ferry {
namespace {

double seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

std::optional<std::size_t> hash_of(const Transfer &transfer) {
  if (transfer.is_strided())
    return std::nullopt;
  return std::hash<std::string_view>()({pointer_to<const char>(transfer.host.begin), transfer.host.size});
}

/// The operation's time, without the time for which it was queued behind others.
Clock::duration own_time(const Operation &operation) {
  const Clock::duration whole = operation.ended - operation.began;
  if (!operation.is_queued)
    return whole;
  // One that its thread has seen to the end has also waited for all before it in the queue.
  Clock::duration time = operation.is_deferred ? operation.left - operation.began : Clock::duration::zero();
  for (const Phase &phase : operation.phases)
    time += phase.duration;
  return std::min(time, whole);
}

/// Estimates what running ahead would save: the round trip to the device, but not the work there. The two
/// cannot be told apart without timers, so the estimate is capped at what a blocking launch has been measured
/// to cost over a queued one.
Clock::duration needless_wait(const Operation &operation) {
  constexpr std::chrono::microseconds round_trip(6);
  return operation.phases.empty()
             ? Clock::duration::zero()
             : std::min<Clock::duration>(operation.ended - operation.phases.back().start, round_trip);
}

/// The part of a kernel's time that it could save with threads for a quarter of the GPU, which is enough to
/// keep that busy. A short kernel has little work to share, and the simulator's times say nothing.
double estimate_idle_seconds(const Operation &operation, const Phase &kernel) {
  constexpr std::chrono::microseconds shortest(100);
  constexpr double largest_share = 0.25;
  const DeviceInfo &info = operation.device->device.info();
  const auto &[blocks, threads, shared_bytes] = operation.grid;
  const double used = 1.0 * blocks[0] * blocks[1] * blocks[2] * threads[0] * threads[1] * threads[2];
  const double share = 4 * used / (1.0 * info.multiprocessors * info.threads_per_multiprocessor);
  if (info.code != DeviceCode::cubin || kernel.duration < shortest || share > largest_share)
    return 0;
  return seconds(kernel.duration) * (1 - share);
}

class Profiler final : public Observer {
public:
  explicit Profiler(const Settings &settings)
      : prints_(settings.profile != ProfileLevel::off),
        compares_contents_(settings.profile == ProfileLevel::content) {
    if (!settings.profile_json.empty())
      json_file_.emplace(settings.profile_json);
    // A process has one profiler, which is never destroyed.
    static Profiler *const profiler = this;
    save_before_early_exit([] { profiler->write_once(); });
  }

private:
  struct Site {
    SiteProfile totals;
    std::map<std::string_view, Advice> advice;
    /// What running ahead would save.
    double needless_waits = 0;
  };
  using Hashes = std::vector<std::optional<std::size_t>>;

  Needs needs() const override { return {.durations = true}; }

  /// Uploads are hashed now, since a download may overwrite their host bytes before the operation ends.
  void submitting(const Operation &operation, const Phase &phase) override {
    if (!compares_contents_ || phase.kind != Phase::Kind::upload)
      return;
    Hashes hashes = take_hashes(operation);
    for (std::size_t index = 0; index < phase.transfer_count; ++index)
      hashes[phase.first_transfer + index] = hash_of(operation.transfers_of(phase)[index]);
    const std::lock_guard lock(mutex_);
    hashes_in_flight_[operation.id] = std::move(hashes);
  }

  Hashes take_hashes(const Operation &operation) {
    const std::lock_guard lock(mutex_);
    auto found = hashes_in_flight_.extract(operation.id);
    Hashes hashes = found ? std::move(found.mapped()) : Hashes();
    hashes.resize(operation.transfers.size());
    return hashes;
  }

  Hashes all_hashes(const Operation &operation) {
    Hashes hashes = take_hashes(operation);
    for (const Phase &phase : operation.phases)
      for (std::size_t index = 0; phase.kind == Phase::Kind::download && index < phase.transfer_count;
           ++index)
        hashes[phase.first_transfer + index] = hash_of(operation.transfers_of(phase)[index]);
    return hashes;
  }

  void ended(const Operation &operation) override {
    const Hashes hashes = compares_contents_ ? all_hashes(operation) : Hashes();
    const std::lock_guard lock(mutex_);
    Site &site = site_of(operation);
    SiteProfile &totals = site.totals;
    ++totals.calls;
    totals.seconds += seconds(own_time(operation));
    if (operation.could_run_ahead)
      site.needless_waits += seconds(needless_wait(operation));
    for (const Phase &phase : operation.phases) {
      if (phase.kind == Phase::Kind::upload || phase.kind == Phase::Kind::download)
        add_copies(site, operation, phase, hashes);
      else if (phase.kind == Phase::Kind::migration)
        totals.migrated = {totals.migrated.bytes + phase.bytes,
                           totals.migrated.seconds + seconds(phase.duration)};
      else
        totals.device_seconds += seconds(phase.duration);
      if (const double idle = phase.kind == Phase::Kind::kernel ? estimate_idle_seconds(operation, phase) : 0;
          idle > 0)
        site.advice[Advice::few_threads].saving.seconds += idle;
    }
    const auto &[blocks, threads, shared_bytes] = operation.grid;
    // The CPU device has no grid, and counts no registers.
    if (const std::uint64_t count = std::uint64_t{blocks[0]} * blocks[1] * blocks[2];
        operation.registers != 0 && count > totals.blocks) {
      totals.blocks = count;
      totals.threads = threads[0] * threads[1] * threads[2];
      totals.registers = operation.registers;
    }
  }

  void add_copies(Site &site, const Operation &operation, const Phase &phase, const Hashes &hashes) {
    Traffic &traffic = phase.kind == Phase::Kind::upload ? site.totals.to_device : site.totals.from_device;
    traffic.bytes += phase.bytes;
    traffic.seconds += seconds(phase.duration);
    for (std::size_t index = phase.first_transfer; index < phase.first_transfer + phase.transfer_count;
         ++index) {
      const Transfer &transfer = operation.transfers[index];
      const auto verdict =
          waste_.judge(operation, phase.kind, transfer, compares_contents_ ? hashes[index] : std::nullopt);
      const double share =
          seconds(phase.duration) * static_cast<double>(transfer.bytes) / static_cast<double>(phase.bytes);
      for (const char *kind : {verdict.by_mapping, verdict.by_content})
        if (kind != nullptr)
          add_waste(site.advice[kind], transfer, share);
    }
  }

  static void add_waste(Advice &advice, const Transfer &transfer, double time) {
    constexpr std::size_t most_names = 6;
    ++advice.copies;
    advice.saving.bytes += transfer.bytes;
    advice.saving.seconds += time;
    if (advice.variables.size() == most_names)
      return;
    std::string name = read_expression(transfer.name);
    if (name.empty())
      name = fmt::format("an item of {} bytes", transfer.bytes);
    if (std::ranges::find(advice.variables, name) == advice.variables.end())
      advice.variables.push_back(std::move(name));
  }

  Site &site_of(const Operation &operation) {
    Site *&site = by_address_[{operation.caller, operation.location(), operation.kernel, operation.name()}];
    if (site != nullptr)
      return *site;
    const SourcePlace place = operation.place();
    site = &sites_[{place.describe(), place.function, operation.name()}];
    if (site->totals.calls == 0)
      site->totals = {place.describe(), place.file, place.function, place.line, operation.name()};
    return *site;
  }

  void image_unloaded(const ImageEvent & /*image*/) override {
    const std::lock_guard lock(mutex_);
    by_address_.clear();
  }

  Profile collect() {
    Profile profile{program_invocation_short_name, job_place().rank, seconds(Clock::now() - started_),
                    compares_contents_};
    const std::lock_guard lock(mutex_);
    for (const auto &[key, site] : sites_) {
      profile.sites.push_back(site.totals);
      for (const auto &[kind, advice] : site.advice) {
        // Two calls are too few to show a loop.
        if (kind == Advice::remapped && site.totals.calls < 3)
          continue;
        profile.advice.push_back(
            {std::string(kind), site.totals.place, advice.variables, advice.copies, advice.saving});
      }
    }
    advise_running_ahead(profile);
    profile.sort();
    return profile;
  }

  /// FERRY_RUN_AHEAD applies to the whole program, so this advice is given at most once.
  void advise_running_ahead(Profile &profile) const {
    double saving = 0;
    const Site *worst = nullptr;
    for (const auto &[key, site] : sites_) {
      saving += site.needless_waits;
      if (worst == nullptr || site.needless_waits > worst->needless_waits)
        worst = &site;
    }
    // Running ahead changes what the program's own timers measure, so a small gain is not worth it.
    constexpr double least_seconds = 1e-3;
    constexpr double least_share = 0.05;
    if (saving >= std::max(least_seconds, least_share * profile.offload_seconds()))
      profile.advice.push_back({Advice::launch_bound, worst->totals.place, {}, 0, {0, saving}});
  }

  void finish() override {
    write_once();
    end_if_signalled();
  }

  /// A second caller waits until the profile has been written.
  void write_once() noexcept try {
    const std::lock_guard lock(writing_);
    if (std::exchange(is_written_, true))
      return;
    const Profile profile = collect();
    const bool saved = !json_file_ || save(profile);
    if (!prints_ && saved)
      return;
    std::string text = profile_as_text(profile);
    text.pop_back();
    std::fflush(stdout);
    print_message("profile",
                  fmt::format("{} offloading, of {} in all{}\n{}", format_seconds(profile.offload_seconds()),
                              format_seconds(profile.seconds),
                              is_forked_child() ? fmt::format(", in process {}", getpid()) : "", text));
  } catch (const std::exception &error) {
    print_error(error.what());
  }

  bool save(const Profile &profile) const try {
    if (!json_file_->descriptor)
      fail("{}", std::generic_category().message(json_file_->error));
    std::ignore = ftruncate(json_file_->descriptor.get(), 0);
    write_all(json_file_->descriptor.get(), profile_as_json(profile));
    return true;
  } catch (const Error &error) {
    print_warning(fmt::format("cannot write the profile to '{}': {}", json_file_->path, error.what()));
    return false;
  }

  const bool prints_;
  const bool compares_contents_;
  const Clock::time_point started_ = Clock::now();
  std::optional<OutputFile> json_file_;
  std::mutex writing_;
  bool is_written_ = false; // guarded by writing_

  /// Guards everything below.
  std::mutex mutex_;
  std::map<std::array<std::string, 3>, Site> sites_;
  std::map<std::tuple<Address, const char *, const char *, const char *>, Site *> by_address_;
  std::map<std::uint64_t, Hashes> hashes_in_flight_;
  WasteFinder waste_;
};

} // namespace

std::unique_ptr<Observer> make_profiler(const Settings &settings) {
  return std::make_unique<Profiler>(settings);
}

} // namespace ferry
