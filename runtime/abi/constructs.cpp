// The entry points of target, data and update constructs.
#include "runtime/abi/clause_decoder.h"
#include "runtime/abi/fortran_descriptors.h"
#include "runtime/launch/completion.h"
#include "runtime/launch/devices.h"
#include "runtime/launch/explanation.h"

namespace ferry::abi {
namespace {

/// What a launch returns to make the program run the region's host version.
constexpr int ran_on_device = 0, run_on_host = -1;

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

void return_device_bases(const MapArrays &maps, Construct &construct) {
  const std::vector<MapItem> &items = construct.clauses().items;
  std::size_t item = 0;
  for (std::size_t index = 0; index < maps.count; ++index) {
    if ((maps.types[index] & map_return) == 0) continue;
    while (!items[item].flags.returned) ++item;
    const bool nullified = (maps.types[index] & map_null_if_absent) != 0 && !construct.is_reachable(item);
    const Address base = nullified ? 0 : construct.device_base(item);
    const Range descriptor = returned_descriptor(maps, index);
    maps.bases[index] = descriptor.size != 0 ? make_stand_in(descriptor, base) : pointer_to(base);
    ++item;
  }
}

void warn_of_unknown_region(const char *source) {
  print_warning(
      fmt::format("{}: runs on the host, as its device code is not registered: it was linked without the "
                  "offload flags, or its library is being unloaded",
                  describe_construct(ConstructKind::target, source)));
}

int run(const Call &call) noexcept {
  Construct::Request request{call.kind,   call.location != nullptr ? call.location->source : nullptr,
                             nullptr,     call.launch,
                             call.nowait, call.caller};
  Target *target = nullptr;
  Construct *started = nullptr;
  try {
    target = target_for_construct(call.device);
    if (target == nullptr) return run_on_host;
    void **handle = deferral_handle(call.nowait);
    if (handle != nullptr) target->device.collector().make_room();

    Construct &construct = target->constructs.mine();
    if (call.kind == ConstructKind::target &&
        (request.kernel = construct.find_kernel(call.region)) == nullptr)
      return warn_of_unknown_region(request.location), run_on_host;
    decode_clauses(call.maps, call.kind, construct.clauses());
    if (request.nowait) drop_stale_attachments(construct.clauses());
    Lane &lane = target->device.lanes().mine();
    started = &construct;
    construct.start(request, lane);
    if (call.kind == ConstructKind::enter_data) return_device_bases(call.maps, construct);
    if (call.kind == ConstructKind::exit_data) drop_stand_ins(call.maps);
    complete(*target, handle);
    return ran_on_device;
  } catch (const std::exception &error) {
    if (started != nullptr)
      fail_construct(*target, *started, error);
    else if (!call.nowait || dynamic_cast<const DriverGone *>(&error) == nullptr)
      report_failure(error,
                     fmt::format("{}: {}", describe_construct(call.kind, request.location), error.what()));
    return run_on_host;
  }
}

std::array<std::uint32_t, 3> positive(std::array<std::int32_t, 3> extents) {
  const auto clamp = [](std::int32_t extent) { return static_cast<std::uint32_t>(std::max(extent, 0)); };
  return {clamp(extents[0]), clamp(extents[1]), clamp(extents[2])};
}

int run_kernel(Address caller, const Location *location, std::int64_t device, const void *region,
               const KernelArguments &arguments) {
  LaunchRequest launch{positive(arguments.teams), positive(arguments.threads), arguments.trip_count,
                       arguments.shared_bytes};
  if (arguments.teams[0] == -1) launch.teams[0] = 1;
  return run({caller, ConstructKind::target, location, device, arguments.maps(),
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

// libomp has satisfied a construct's dependences before it runs the task that calls the nowait forms.
FERRY_EXPORT int __tgt_target_kernel_nowait(const Location *location, std::int64_t device, std::int32_t teams,
                                            std::int32_t threads, const void *region,
                                            const KernelArguments *arguments) noexcept {
  return __tgt_target_kernel(location, device, teams, threads, region, arguments);
}

FERRY_EXPORT void __tgt_target_nowait_query(void **handle) noexcept { poll_deferred(handle); }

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
         {count, bases, begins, sizes, types, names, mappers},                                               \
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
