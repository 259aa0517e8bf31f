// The entry points of target, data and update constructs.
#include "runtime/abi/clause_decoder.h"
#include "runtime/abi/fortran_descriptors.h"
#include "runtime/abi/host_loops.h"
#include "runtime/constructs/explanation.h"
#include "runtime/constructs/failure.h"
#include "runtime/devices/devices.h"
#include "runtime/tasks/polled_task.h"
#include "runtime/tasks/target_task.h"

namespace ferry::abi {
namespace {

/// What a launch returns to make the program run the region's host version.
constexpr int ran_on_device = 0;
constexpr int run_on_host = -1;

struct Call {
  Address caller;
  ConstructKind kind;
  const Location *location;
  std::int64_t device;
  MapArrays maps;
  bool nowait = false;
  Address region = 0;
  LaunchRequest launch{};
};

bool is_from_fortran(const Location *location) {
  return location != nullptr && location->language == fortran_language;
}

void return_device_bases(const MapArrays &maps, Construct &construct) {
  const std::vector<MapItem> &items = construct.clauses().items;
  std::size_t item = 0;
  for (std::size_t index = 0; index < maps.count; ++index) {
    if ((maps.types[index] & map_return) == 0)
      continue;
    while (!items[item].flags.returned)
      ++item;
    const bool nullified = (maps.types[index] & map_null_if_absent) != 0 && !construct.is_reachable(item);
    const Address base = nullified ? 0 : construct.device_base(item);
    construct.expose(item);
    const Range descriptor = returned_descriptor(maps, index);
    maps.bases[index] = descriptor.size != 0 ? make_stand_in(descriptor, base) : pointer_to(base);
    ++item;
  }
}

/// Clang 19 passes the place of a member that is a pointer, and expects its value back also from the host.
void return_host_bases(const MapArrays &maps) {
  constexpr std::uint64_t returned_pointer = map_return | map_pointer_and_object;
  for (std::size_t index = 0; index < maps.count; ++index)
    if (!maps.is_from_fortran && (maps.types[index] & returned_pointer) == returned_pointer)
      maps.bases[index] = *static_cast<void **>(maps.bases[index]);
}

void warn_of_unknown_region(const char *source) {
  print_warning(
      fmt::format("{}: runs on the host, as its device code is not registered: it was linked without the "
                  "offload flags, or its library is being unloaded",
                  describe_construct(ConstructKind::target, source)));
}

/// One call of an entry point, from finding its device to choosing who waits for the construct.
class Submission {
public:
  explicit Submission(const Call &call)
      : call_(call), request_{call.kind,   call.location != nullptr ? call.location->source : nullptr,
                              nullptr,     call.launch,
                              call.nowait, call.caller},
        task_(TargetTask::take_current()) {}

  int run() noexcept {
    try {
      if (find_target()) {
        submit();
        return ran_on_device;
      }
      MovedWaits::wait();
      if (call_.kind == ConstructKind::enter_data)
        return_host_bases(call_.maps);
    } catch (const std::exception &error) {
      // An earlier kernel may have stopped the program first.
      MovedWaits::wait();
      if (started_ != nullptr)
        fail_construct(*target_, *started_, error);
      else if (!call_.nowait || dynamic_cast<const DriverGone *>(&error) == nullptr)
        report_failure(
            error, fmt::format("{}: {}", describe_construct(call_.kind, request_.location), error.what()));
    }
    if (task_ != nullptr) {
      task_->abandon();
      task_->await();
    }
    return run_on_host;
  }

private:
  bool find_target() {
    target_ = target_for_construct(call_.device, task_ != nullptr ? &task_->default_device : nullptr);
    if (target_ == nullptr)
      return false;
    if (call_.kind != ConstructKind::target) {
      // Reading first keeps its cache line shared among the threads.
      if (!target_->has_met_data_construct.load(std::memory_order_relaxed))
        target_->has_met_data_construct.store(true, std::memory_order_relaxed);
      target_->images.catch_up();
      return true;
    }
    request_.kernel = target_->images.find_kernel(call_.region);
    if (request_.kernel == nullptr)
      warn_of_unknown_region(request_.location);
    return request_.kernel != nullptr && !must_run_on_host(call_.maps, *target_, request_.location);
  }

  /// Whether the host is about to read memory that a pending kernel may write.
  bool reads_shared_memory() const {
    const MapArrays &maps = call_.maps;
    for (std::size_t index = 0; index < maps.count; ++index) {
      const bool is_source = (maps.types[index] & (map_to | map_literal)) == map_to && maps.sizes[index] != 0;
      if (maps.mapper(index) != nullptr ||
          (is_source && target_->device.context().describe(address_of(maps.begins[index]))))
        return true;
    }
    return false;
  }

  void submit() {
    MovedWaits &moved_waits = target_->moved_waits;
    // A kernel that may print or exit is its own thread's business, which also runs the exit handlers.
    const bool is_silent = request_.kernel == nullptr || request_.kernel->traits.is_silent;
    const bool joins_backlog =
        task_ == nullptr && !call_.nowait && is_silent && moved_waits.takes(may_return_early_);
    if (!joins_backlog || (MovedWaits::may_reach_host() && reads_shared_memory()))
      MovedWaits::wait();
    request_.is_in_series = joins_backlog || task_ != nullptr;
    if (joins_backlog) {
      start(queued_.emplace(*target_, moved_waits.claim()));
      moved_waits.complete(*queued_, may_return_early_);
    } else if (task_ != nullptr) {
      request_.predecessors = task_;
      // A mapper reads the program's memory, which a predecessor may be writing.
      if (call_.maps.mappers != nullptr)
        task_->await();
      start(task_->begin_construct(*target_));
    } else if (void **handle = call_.nowait ? find_task_handle() : nullptr) {
      start(queued_.emplace(*target_, target_->device.queues().claim()));
      finish_or_defer(target_->device, *queued_, handle);
    } else if (RunAhead &run_ahead = target_->run_ahead; run_ahead.is_on()) {
      run_ahead_lock_ = run_ahead.lock();
      start(queued_.emplace(*target_, run_ahead.claim()));
      run_ahead.complete(*queued_);
    } else {
      Construct &construct = target_->constructs.mine();
      start(construct, target_->device.work_streams().mine());
      construct.finish();
    }
  }

  void start(QueuedConstruct &queued) {
    request_.is_queued = true;
    start(queued.construct(), queued.queue().work_stream());
  }

  void start(Construct &construct, WorkStream &work_stream) {
    decode_clauses(call_.maps, call_.kind, construct.clauses());
    if (call_.nowait)
      drop_stale_attachments(construct.clauses());
    if (call_.maps.is_from_fortran && call_.kind == ConstructKind::target)
      pass_device_addresses(construct.clauses(), target_->device.memory());
    started_ = &construct;
    construct.start(request_, work_stream);
    if (call_.kind == ConstructKind::enter_data)
      return_device_bases(call_.maps, construct);
    if (call_.kind == ConstructKind::exit_data)
      drop_stand_ins(call_.maps);
  }

  const Call &call_;
  Construct::Request request_;
  TargetTask *const task_;
  const bool may_return_early_ = MovedWaits::take_permission();
  Target *target_ = nullptr;
  Construct *started_ = nullptr;
  // These are members so that they are still held while `run` reports a failure.
  std::unique_lock<std::mutex> run_ahead_lock_;
  std::optional<QueuedConstruct> queued_;
};

int run(const Call &call) noexcept { return Submission(call).run(); }

std::array<std::uint32_t, 3> positive(std::array<std::int32_t, 3> extents) {
  const auto clamp = [](std::int32_t extent) { return static_cast<std::uint32_t>(std::max(extent, 0)); };
  return {clamp(extents[0]), clamp(extents[1]), clamp(extents[2])};
}

int run_kernel(Address caller, const Location *location, std::int64_t device, const void *region,
               const KernelArguments &arguments) {
  LaunchRequest launch{positive(arguments.teams), positive(arguments.threads), arguments.trip_count,
                       arguments.shared_bytes};
  if (arguments.teams[0] == -1)
    launch.teams[0] = 1;
  MapArrays maps = arguments.maps();
  maps.is_from_fortran = is_from_fortran(location);
  return run({caller, ConstructKind::target, location, device, maps,
              (arguments.flags & KernelArguments::nowait) != 0, address_of(region), launch});
}

} // namespace

FERRY_EXPORT int __tgt_target_kernel(const Location *location, std::int64_t device, std::int32_t /*teams*/,
                                     std::int32_t /*threads*/, const void *region,
                                     const KernelArguments *arguments) noexcept {
  if (arguments->version != KernelArguments::known_version)
    die(fmt::format("the program passes version {} of the kernel arguments, which is not supported; Ferry "
                    "takes version {}, which clang 19 to 22 pass",
                    arguments->version, KernelArguments::known_version));
  return run_kernel(FERRY_CALLER, location, device, region, *arguments);
}

// The nowait forms are called from a task that has already been ordered after its dependences.
FERRY_EXPORT int __tgt_target_kernel_nowait(const Location *location, std::int64_t device, std::int32_t teams,
                                            std::int32_t threads, const void *region,
                                            const KernelArguments *arguments) noexcept {
  return __tgt_target_kernel(location, device, teams, threads, region, arguments);
}

// See compiler/passes/optimize/move_waits.cpp.
FERRY_EXPORT void __ferry_may_return_early() noexcept { MovedWaits::permit(); }
FERRY_EXPORT void __ferry_wait() noexcept { MovedWaits::wait(); }
FERRY_EXPORT void __ferry_before_access() noexcept {
  if (MovedWaits::may_reach_host())
    MovedWaits::wait();
}

FERRY_EXPORT void __tgt_target_nowait_query(void **handle) noexcept { poll_task(handle); }

/// Newer libomps call this at a task's synchronisation points, to flush the interop objects that it has used.
/// Ferry orders those by tasks, which libomp itself waits for.
FERRY_EXPORT void __tgt_target_sync() noexcept {}

// Each data construct has a blocking and a nowait form, with and without location, names and mappers.
#define FERRY_DATA_FORMS(name, kind, nowait)                                                                 \
  FERRY_EXPORT void name##_mapper(const Location *location, std::int64_t device, std::uint32_t count,        \
                                  void **bases, void *const *begins, const std::int64_t *sizes,              \
                                  const std::uint64_t *types, const char *const *names,                      \
                                  const Mapper *mappers) noexcept {                                          \
    run({FERRY_CALLER,                                                                                       \
         ConstructKind::kind,                                                                                \
         location,                                                                                           \
         device,                                                                                             \
         {count, bases, begins, sizes, types, names, mappers, is_from_fortran(location)},                    \
         nowait});                                                                                           \
  }                                                                                                          \
  FERRY_EXPORT void name(std::int64_t device, std::uint32_t count, void **bases, void *const *begins,        \
                         const std::int64_t *sizes, const std::uint64_t *types) noexcept {                   \
    name##_mapper(nullptr, device, count, bases, begins, sizes, types, nullptr, nullptr);                    \
  }

FERRY_DATA_FORMS(__tgt_target_data_begin, enter_data, false)
FERRY_DATA_FORMS(__tgt_target_data_begin_nowait, enter_data, true)
FERRY_DATA_FORMS(__tgt_target_data_end, exit_data, false)
FERRY_DATA_FORMS(__tgt_target_data_end_nowait, exit_data, true)
FERRY_DATA_FORMS(__tgt_target_data_update, update, false)
FERRY_DATA_FORMS(__tgt_target_data_update_nowait, update, true)

} // namespace ferry::abi
