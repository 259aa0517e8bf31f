#include "plugin/drivers/platforms.h"

#include "support/settings/settings.h"

#include <sys/utsname.h>

namespace ferry {
namespace {

class LocalMachine final : public Machine {
public:
  explicit LocalMachine(std::filesystem::path libraries) : libraries_(std::move(libraries)) {}

  std::string name() const override {
    utsname system{};
    uname(&system);
    return system.nodename;
  }

  std::unique_ptr<Driver> open(DriverKind kind, std::size_t device_count) override {
    switch (kind) {
    case DriverKind::gpu: return open_cuda_driver();
    case DriverKind::simulator: return open_simulator(device_count, libraries_);
    case DriverKind::cpu: break;
    }
    return open_cpu_driver(device_count);
  }

private:
  const std::filesystem::path libraries_;
};

} // namespace

std::unique_ptr<Machine> local_machine(const std::filesystem::path &libraries) {
  return std::make_unique<LocalMachine>(libraries);
}

std::unique_ptr<Machine> chosen_machine(const std::filesystem::path &libraries) {
  return settings().remote.empty() ? local_machine(libraries) : connect_machine(settings().remote, die);
}

} // namespace ferry
