#include "utils/ferry/info.h"

#include "plugin/drivers/platforms.h"
#include "support/base/error.h"
#include "support/base/text.h"
#include "support/base/values.h"
#include "support/os/process.h"
#include "support/settings/settings.h"
#include "utils/ferry/installation.h"

#include <algorithm>
#include <iostream>

namespace ferry {
namespace {

void print_devices(const Driver &driver) {
  std::cout << "  driver: " << driver.description() << '\n';
  int ordinal = 0;
  for (const DeviceInfo &device : driver.devices()) {
    std::cout << fmt::format("  device {}: {}, {}, {}", ordinal++, device.name, device.architecture,
                             format_size(device.memory));
    if (device.is_gpu())
      std::cout << ", " << device.multiprocessors << " multiprocessors";
    std::cout << (device.reaches_host_memory          ? ", unified shared memory\n"
                  : !device.reaches_registered_memory ? ", no unified shared memory\n"
                  : device.migrates_on_demand
                      ? ", unified shared memory through Ferry's heap\n"
                      : ", unified shared memory through Ferry's heap, without migration\n");
  }
}

void print_drivers(Machine &machine, std::size_t device_count) {
  for (const auto &[kind, title] : driver_kinds) {
    std::cout << '\n' << title << '\n';
    try {
      print_devices(*machine.open(kind, device_count));
    } catch (const Error &error) {
      std::cout << "  none: " << error.what() << '\n';
    }
  }
}

/// The wrapper is asked, since it alone knows how it chooses architectures. False if it fails.
bool print_compilers() {
  std::cout << "\nCompilers\n";
  const std::string wrapper = bin_folder() / "ferry-cc";
  const Outcome outcome = capture({wrapper, "--print-offload-config"});
  std::cout << "  wrappers: " << wrapper << ", ferry-c++, ferry-fortran\n" << indented(outcome.output, "  ");
  return outcome.succeeded;
}

void print_settings(const Settings &values) {
  std::cout << "\nSettings (* differs from the default)\n";
  const auto specs = setting_specs();
  const auto name_size = [](const SettingSpec &spec) { return spec.name.size(); };
  const std::size_t width = name_size(*std::ranges::max_element(specs, {}, name_size));
  const Settings defaults;
  for (const SettingSpec &spec : specs) {
    const std::string value = spec.show(values);
    std::cout << fmt::format("{} {:{}}  {}\n", value == spec.show(defaults) ? ' ' : '*', spec.name, width,
                             value);
  }
}

} // namespace

int run_info() {
  const Settings &values = settings();
  std::cout << "Ferry " FERRY_VERSION "\n";
  print_drivers(*chosen_machine(library_folder()), values.cpu_devices);
  const bool compilers_work = print_compilers();
  print_settings(values);
  return compilers_work ? 0 : 1;
}

} // namespace ferry
