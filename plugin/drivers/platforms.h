// The drivers that Ferry has.
#pragma once

#include "plugin/drivers/driver.h"
#include "support/base/no_copy.h"

#include <filesystem>

namespace ferry {

/// The numbers are part of the remote protocol.
enum class DriverKind : std::uint8_t { gpu, cpu, simulator };

struct DriverListing {
  DriverKind kind;
  const char *title;
};
/// In the order of their numbers.
inline constexpr std::array driver_kinds{DriverListing{DriverKind::gpu, "GPU"},
                                         DriverListing{DriverKind::cpu, "CPU device"},
                                         DriverListing{DriverKind::simulator, "Simulator"}};

/// Where drivers are: here, or behind `ferry serve`. A driver may outlive this.
class Machine {
public:
  Machine() = default;
  FERRY_NO_COPY(Machine);
  virtual ~Machine() = default;

  /// Called with the reason when the connection is lost. It must end the process.
  using LossHandler = void (*)(std::string_view message);

  virtual std::string name() const = 0;
  /// `device_count` applies only to the CPU device and the simulator. Throws an Error that says why there is
  /// no device of this kind.
  virtual std::unique_ptr<Driver> open(DriverKind kind, std::size_t device_count) = 0;
  /// For a process that exits without destroying its drivers, which stay usable.
  virtual void announce_exit() noexcept {}
};

/// `libraries` is Ferry's lib folder.
std::unique_ptr<Machine> local_machine(const std::filesystem::path &libraries);
/// `address` is a value of FERRY_REMOTE. Throws an Error that says why there is no server.
std::unique_ptr<Machine> connect_machine(const std::string &address, Machine::LossHandler on_loss);
/// The machine that FERRY_REMOTE chooses. If its connection is lost, the process ends with an error.
std::unique_ptr<Machine> chosen_machine(const std::filesystem::path &libraries);

/// Loads and initialises libcuda. Throws an Error that says why there is no GPU: no driver, no device, or
/// a Ferry built without CUDA.
std::unique_ptr<Driver> open_cuda_driver();
/// Does the slow part of that ahead of time, and opens the GPU if there is only one. Failures are left for
/// later.
void warm_up_cuda_driver() noexcept;

std::unique_ptr<Driver> open_cpu_driver(std::size_t device_count);

/// Simulated GPUs, which run the PTX of an image on the host's cores. `libraries` is Ferry's lib folder,
/// which has their translator. Throws an Error that says why there can be none.
std::unique_ptr<Driver> open_simulator(std::size_t device_count, const std::filesystem::path &libraries);

/// Lets libcuda shut down, if `open_cuda_driver` has held that back. See cuda/late_teardown.h.
void end_cuda_driver();

/// Whether the calling thread, which is at `instruction`, is running a kernel or a copy of a CPU device.
bool is_cpu_device_work(Address instruction);

} // namespace ferry
