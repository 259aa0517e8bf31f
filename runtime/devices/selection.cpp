#include "runtime/devices/selection.h"

#include "include/contract/images.h"
#include "runtime/devices/available_devices.h"
#include "runtime/images/requirements.h"
#include "support/base/error.h"
#include "support/elf/loaded_objects.h"
#include "support/settings/settings.h"

namespace ferry {
namespace {

using Kind = ImageFormat::Kind;

/// The different descriptions of the program's images of one kind.
std::string describe(const Program::Libraries &libraries, Kind kind) {
  std::vector<std::string_view> seen;
  std::string text;
  for (const auto &library : libraries)
    for (const Library::Image &image : library->images) {
      if (image.format.kind != kind || std::ranges::count(seen, image.format.description) != 0)
        continue;
      text += (seen.empty() ? "" : ", ") + image.format.description;
      seen.push_back(image.format.description);
    }
  return text;
}

std::atomic<Machine *> machine_in_use{nullptr};

/// A program that was told to use a server does not go on without it.
Machine &machine() try {
  static Machine &chosen = *(machine_in_use = chosen_machine(own_folder()).release());
  return chosen;
} catch (const Error &error) {
  die(error.what());
}

void keep_available_devices(const Driver &driver, std::vector<int> &ordinals) {
  if (settings().available_devices.empty())
    return;
  std::vector<const DeviceInfo *> usable;
  for (const int ordinal : std::exchange(ordinals, {}))
    usable.push_back(&driver.devices().at(ordinal));
  try {
    for (const int place : choose_available_devices(settings().available_devices, usable))
      ordinals.push_back(static_cast<int>(usable[place] - driver.devices().data()));
  } catch (const Error &error) {
    // To go on with other devices could disturb another job.
    die(error.what());
  }
  if (ordinals.empty())
    fail("OMP_AVAILABLE_DEVICES leaves out {}", usable.front()->name);
}

/// Keeps the driver's devices that can run the program. Throws, with the reason, if there is none.
Selection usable_devices(DriverKind kind, const Program::Libraries &libraries, Requirements requirements) {
  std::unique_ptr<Driver> driver = machine().open(kind, settings().cpu_devices);
  Selection selection{.kind = kind};
  std::string reason;
  for (const DeviceInfo &device : driver->devices()) {
    const bool has_image = libraries.empty() || std::ranges::any_of(libraries, [&](const auto &library) {
                             return library->image_for(device) != nullptr;
                           });
    const std::string obstacle =
        has_image ? unmet_requirement(device, requirements)
        : device.code == DeviceCode::attached_ptx
            ? lack_of_ptx("the program")
            : fmt::format(
                  "the program was built for {0} while the GPU ({1}) is {2}; rebuild with --offload-arch={2}",
                  describe(libraries, Kind::cubin), device.name, device.architecture);
    if (obstacle.empty())
      selection.ordinals.push_back(static_cast<int>(&device - driver->devices().data()));
    else if (reason.empty())
      reason = obstacle;
  }
  if (selection.ordinals.empty())
    throw Error(reason);
  keep_available_devices(*driver, selection.ordinals);
  selection.driver = std::move(driver);
  return selection;
}

bool has_fortran(const Program::Libraries &libraries) {
  for (const auto &library : libraries)
    for (const Library::Image &image : library->images)
      if (image.format.has_ptx && has_symbol(ElfFile(image.bytes).symbols(), contract::fortran_mark))
        return true;
  return false;
}

} // namespace

void end_drivers() {
  if (Machine *chosen = machine_in_use)
    chosen->announce_exit();
  end_cuda_driver();
}

Selection select_devices(const Program::Libraries &libraries, Requirements requirements) {
  const DeviceChoice choice = settings().device;
  if (choice == DeviceChoice::sim)
    try {
      return usable_devices(DriverKind::simulator, libraries, requirements);
    } catch (const Error &error) {
      return {.complaint = error.what()};
    }

  // A program with no offload code yet can still use the memory routines, or load some later.
  const bool any_will_do = libraries.empty();
  const bool has_gpu_image = !describe(libraries, Kind::cubin).empty();
  const bool has_cpu_image = !describe(libraries, Kind::cpu).empty();

  std::string complaint;
  if (choice != DeviceChoice::cpu && (has_gpu_image || any_will_do)) {
    try {
      return usable_devices(DriverKind::gpu, libraries, requirements);
    } catch (const Error &error) {
      if (has_gpu_image || choice == DeviceChoice::gpu)
        complaint = error.what();
    }
  } else if (const std::string other = describe(libraries, Kind::unsupported);
             !other.empty() && choice != DeviceChoice::cpu) {
    complaint = "the program's device image is " + other;
  } else if (choice == DeviceChoice::gpu) {
    complaint = "FERRY_DEVICE is gpu, but the program has no GPU image";
  }

  // Flang has no CPU image, so even a program that has one for its C code needs the simulator.
  if (choice == DeviceChoice::automatic && has_fortran(libraries))
    try {
      Selection selection = usable_devices(DriverKind::simulator, libraries, requirements);
      selection.complaint = complaint;
      return selection;
    } catch (const Error &error) {
      complaint += fmt::format(", and {}", error.what());
    }

  if (choice != DeviceChoice::gpu && (has_cpu_image || any_will_do)) {
    try {
      Selection selection = usable_devices(DriverKind::cpu, libraries, requirements);
      selection.complaint = complaint;
      return selection;
    } catch (const Error &error) {
      complaint = error.what();
    }
  }
  if (complaint.empty())
    complaint = choice == DeviceChoice::cpu ? "FERRY_DEVICE is cpu, but the program has no CPU image"
                                            : "the program has no device image";
  return {.complaint = complaint};
}

} // namespace ferry
