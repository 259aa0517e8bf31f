#include "runtime/devices/devices.h"

#include "include/contract/construct_arguments.h"
#include "runtime/abi/libomp.h"
#include "runtime/devices/early_start.h"
#include "runtime/devices/fault_handlers.h"
#include "runtime/devices/selection.h"
#include "support/base/text.h"
#include "support/hooks/loader_lock.h"

#include <pthread.h>

namespace ferry {
namespace {

/// OMP_TARGET_OFFLOAD, in libomp's numbers.
enum class Policy : std::uint8_t { disabled, optional, mandatory };

class Devices;

/// Set once in each process, under the loader's lock.
std::atomic<Devices *> chosen{nullptr};

/// Neither a GPU context nor the CPU device's threads survive a fork. A child starts afresh, unless its
/// parent has had data or a connection that it would miss.
std::atomic<bool> has_device_state{false};
std::atomic<bool> lost_in_fork{false};

void resume_after_fork() {
  lost_in_fork = has_device_state.load();
  if (!lost_in_fork)
    chosen = nullptr;
}

Target *note_use(Target *target) {
  if (target != nullptr && !has_device_state.load(std::memory_order_relaxed))
    has_device_state = true;
  return target;
}

/// Runs at exit, so that a kernel's fault is reported even if the program never looks at the results.
void drain_all() {
  for (const auto &[number, target] : open_targets())
    target->run_ahead.drain();
}

class Devices {
public:
  Devices() : policy_(static_cast<Policy>(__kmpc_get_target_offload())) {
    if (policy_ == Policy::disabled)
      return;
    selection_ = select_devices(Program::instance().libraries(), Program::instance().requirements());
    slots_ = std::vector<Slot>(selection_.ordinals.size());
    has_device_state = count() != 0 && !describe(0).is_in_process;
    pthread_atfork(nullptr, nullptr, resume_after_fork);
    // With no device, a mandatory construct reports the reason as its error.
    if (!selection_.complaint.empty() && (count() != 0 || policy_ != Policy::mandatory))
      print_warning(fmt::format("running on the {}: {}",
                                count() == 0                               ? "host, with no device"
                                : selection_.kind == DriverKind::simulator ? "simulator, not on a GPU"
                                                                           : "CPU device, not on a GPU",
                                selection_.complaint));
  }

  int count() const { return static_cast<int>(slots_.size()); }
  const DeviceInfo &describe(int number) const {
    return selection_.driver->devices().at(selection_.ordinals.at(number));
  }

  Target *for_construct(std::int64_t number, const int *known_default) {
    if (number == abi::named_host)
      return nullptr;
    if (number > abi::named_device_offset / 2)
      number -= abi::named_device_offset;
    if (count() == 0 && policy_ == Policy::mandatory && number != 0)
      fail("OMP_TARGET_OFFLOAD is mandatory, but there is no device: {}", selection_.complaint);
    if (count() == 0)
      return nullptr;
    if (number != abi::no_device_clause)
      return find(number, "device");
    const int default_device = known_default != nullptr ? *known_default : omp_get_default_device();
    return default_device == -1 ? nullptr : find(default_device, "the default device (OMP_DEFAULT_DEVICE)");
  }

  Target *find(std::int64_t number, const char *what) {
    if (number == count())
      return nullptr;
    if (number < 0 || number > count())
      fail("{} {} does not exist: there {} {}, and the host is number {}", what, number,
           count() == 1 ? "is" : "are", format_count(count(), "device"), count());
    if (lost_in_fork.load(std::memory_order_relaxed))
      fail("this process was forked after its parent had started to use the devices, which a child cannot "
           "take over; "
           "fork before the first offload, or exec");
    Target *target = slots_[number].target.load(std::memory_order_acquire);
    if (target == nullptr)
      with_loader_lock([&] { target = open(static_cast<int>(number)); });
    return target;
  }

  Target *if_open(int number) const { return slots_[number].target.load(std::memory_order_acquire); }

private:
  struct Slot {
    /// Set before the observers hear of the device, since a tool may use it from within its callback.
    Target *opening = nullptr;             // guarded by the loader's lock
    std::atomic<Target *> target{nullptr}; // set once, under the loader's lock
  };

  Target *open(int number) {
    Slot &slot = slots_[number];
    if (slot.target != nullptr)
      return slot.target;
    if (slot.opening != nullptr)
      return slot.opening;
    start_observers();
    if (selection_.kind == DriverKind::simulator || !describe(number).is_in_process)
      explain_host_accesses();
    else if (selection_.kind == DriverKind::cpu)
      explain_cpu_faults();
    explain_failed_copies();
    slot.opening = new Target(*selection_.driver, selection_.ordinals[number], {number, count()});
    if (slot.opening->run_ahead.is_on())
      std::atexit(drain_all);
    announce(&Observer::device_opened, slot.opening->observed);
    return slot.target = slot.opening;
  }

  const Policy policy_;
  Selection selection_;
  std::vector<Slot> slots_;
};

Devices &devices() {
  if (Devices *all = chosen.load(std::memory_order_acquire)) [[likely]]
    return *all;
  // This starts libomp, and so any OMPT tool, which may come back here to count the devices.
  __kmpc_get_target_offload();
  await_early_start();
  with_loader_lock([] {
    if (chosen == nullptr)
      chosen = new Devices;
  });
  return *chosen;
}

} // namespace

int device_count() { return devices().count(); }

const DeviceInfo *describe_device(int number) {
  return number >= 0 && number < device_count() ? &devices().describe(number) : nullptr;
}

Target *target_for_construct(std::int64_t number, const int *default_device) {
  Target *target = note_use(devices().for_construct(number, default_device));
  if (target != nullptr)
    target->device.context().make_current();
  return target;
}

Target *target_for_routine(int number) {
  return number == -1 ? nullptr : note_use(devices().find(number, "device"));
}

Target *target_for_heap(std::optional<int> number) {
  return number ? devices().find(*number, "device") : devices().for_construct(-1, nullptr);
}

std::vector<std::pair<int, Target *>> open_targets() {
  std::vector<std::pair<int, Target *>> targets;
  const Devices *all = lost_in_fork ? nullptr : chosen.load();
  for (int number = 0; all != nullptr && number < all->count(); ++number)
    if (Target *target = all->if_open(number))
      targets.emplace_back(number, target);
  return targets;
}

void retire_library(const Library &library) {
  // The executable goes only as the process ends, and its last destructors may still want its kernels.
  const bool stays = library.path.empty();
  if (!stays)
    Program::instance().remove(library);
  for (const auto &[number, target] : open_targets()) {
    target->run_ahead.drain();
    target->images.finalize(library);
    if (!stays)
      target->images.unload(library);
  }
}

} // namespace ferry
