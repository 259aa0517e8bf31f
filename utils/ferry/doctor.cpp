#include "utils/ferry/doctor.h"

#include "plugin/device.h"
#include "plugin/drivers/platforms.h"
#include "support/base/text.h"
#include "support/os/process.h"
#include "support/os/scratch_folder.h"
#include "support/settings/settings.h"
#include "utils/ferry/installation.h"

#include <fstream>
#include <iostream>
#include <numeric>

namespace ferry {
namespace {

void print_finding(const char *verdict, const char *part, const std::string &finding,
                   const std::string &fix) {
  std::cout << fmt::format("{:<8}{:<10}{}", verdict, part,
                           indented(finding, std::string(18, ' ')).substr(18));
  if (!fix.empty())
    std::cout << fmt::format("{:18}fix: {}\n", "", fix);
  std::cout.flush();
}

bool report(bool works, const char *part, const std::string &finding, const std::string &fix = "") {
  print_finding(works ? "ok" : "FAILED", part, finding, works ? "" : fix);
  return works;
}

std::string line_after(const std::string &text, const std::string &label) {
  const std::size_t at = text.find(label);
  return at == std::string::npos ? "none"
                                 : text.substr(at + label.size(), text.find('\n', at) - at - label.size());
}

/// A strided download is packed by one of Ferry's own kernels, so this needs no compiler.
void run_own_kernel(Driver &driver, int ordinal) {
  Device device(driver, ordinal);
  std::array<int, 64> sent{};
  std::array<int, 32> received{};
  std::iota(sent.begin(), sent.end(), 1);
  const Range memory{device.memory().allocate(MemoryKind::device, sizeof sent), sizeof sent};
  device.copy(Direction::to_device, {memory, memory}, address_of(sent.data()));
  const StridedCopy every_other{address_of(received.data()),
                                memory.begin,
                                sizeof(int),
                                1,
                                {{received.size(), sizeof(int), 2 * sizeof(int)}}};
  device.transfers().dev2host(device.work_streams().mine(), every_other, {memory, memory});
  if (received.back() != sent.at(sent.size() - 2))
    fail("a kernel gave a wrong result");
}

/// Null if there is no connection.
std::unique_ptr<Machine> examine_connection() try {
  std::unique_ptr<Machine> machine = chosen_machine(library_folder());
  if (settings().remote.empty())
    return machine;
  const std::unique_ptr<Driver> driver = machine->open(DriverKind::cpu, 1);
  Device device(*driver, 0);
  std::vector<char> data(8 * mib);
  const Range memory{device.memory().allocate(MemoryKind::device, data.size()), data.size()};
  const auto seconds_to_upload = [&](std::size_t size) {
    const Clock::time_point start = Clock::now();
    device.copy(Direction::to_device, {memory, {memory.begin, size}}, address_of(data.data()));
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  const double round_trip = std::min({seconds_to_upload(1), seconds_to_upload(1), seconds_to_upload(1)});
  const double rate = static_cast<double>(data.size()) /
                      std::min(seconds_to_upload(data.size()), seconds_to_upload(data.size()));
  report(true, "remote",
         fmt::format("{} answers in {}, and takes {:.0f} MB/s", machine->name(), format_seconds(round_trip),
                     rate / 1e6));
  return machine;
} catch (const Error &error) {
  report(false, "remote", error.what(),
         "check that the login works by itself, and give the full path of 'ferry' on that machine");
  return nullptr;
}

/// Both texts end in a version of CUDA. A driver takes the cubins of all toolkits that have its major
/// version.
void compare_versions(const std::string &driver, const std::string &toolkit) {
  const int of_driver = std::atoi(driver.c_str() + driver.rfind(' ') + 1);
  const int of_toolkit = std::atoi(toolkit.c_str() + toolkit.rfind('(') + 1);
  if (of_driver >= of_toolkit)
    report(true, "versions", "the driver runs what the toolkit assembles");
  else
    print_finding(
        "slow", "versions",
        fmt::format("the toolkit is CUDA {}, and the driver is for CUDA {}, so it compiles each program "
                    "again at its first run",
                    of_toolkit, of_driver),
        fmt::format("build Ferry with -DFERRY_CUDA_ROOT= a toolkit of CUDA {}, or update the driver",
                    of_driver));
}

/// `toolkit` is empty if there is none.
bool examine_gpus(Machine &machine, const std::string &toolkit) {
  std::unique_ptr<Driver> driver;
  try {
    driver = machine.open(DriverKind::gpu, 1);
    report(true, "driver", driver->description());
  } catch (const Error &error) {
    const std::string_view cause = error.what();
    return report(false, "driver", error.what(),
                  cause.find("toolkit, so") != std::string::npos ? "build Ferry again with a CUDA toolkit"
                  : cause.find("too old") != std::string::npos   ? "update NVIDIA's driver"
                  : cause.find("no device") != std::string::npos
                      ? "check nvidia-smi and CUDA_VISIBLE_DEVICES; in a batch job, ask for a GPU"
                      : "install NVIDIA's driver (Debian: nvidia-driver), or give the container the GPU");
  }
  if (!toolkit.empty())
    compare_versions(driver->description(), toolkit);
  bool all_work = true;
  for (int ordinal = 0; const DeviceInfo &info : driver->devices()) {
    const std::string name = fmt::format("{} ({})", info.name, info.architecture);
    try {
      run_own_kernel(*driver, ordinal++);
      report(true, "GPU", name + " ran a kernel");
    } catch (const Error &error) {
      all_work = report(false, "GPU", name + ": " + error.what(),
                        "see whether nvidia-smi shows it as busy or faulty");
    }
  }
  return all_work;
}

constexpr const char *test_program = R"(#include <omp.h>
int main(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= 100; ++i) sum += omp_is_initial_device() ? 0 : i;
  return sum != 5050;
})";

bool try_program(bool on_gpu) {
  const ScratchFolder scratch;
  const std::string folder = scratch.path();
  std::ofstream(folder + "/test.c") << test_program;
  const Outcome built =
      capture({bin_folder() / "ferry-cc", "-O2", "--cpu-image", folder + "/test.c", "-o", folder + "/test"});
  const Outcome ran = built.succeeded ? capture({"env", on_gpu ? "FERRY_DEVICE=gpu" : "FERRY_DEVICE=cpu",
                                                 "OMP_TARGET_OFFLOAD=mandatory", folder + "/test"})
                                      : built;
  if (!built.succeeded)
    return report(false, "program", "it does not build:\n" + built.output,
                  "install the compiler's clang-tools package, and libomp-19-dev or libomp-22-dev");
  const std::string place = on_gpu ? "the GPU" : "the CPU device";
  return report(ran.succeeded, "program",
                ran.succeeded ? "built, and ran on " + place : "it fails on " + place + ":\n" + ran.output,
                "keep LLVM's lib folder out of LD_LIBRARY_PATH, and use a toolkit that has this GPU");
}

} // namespace

int examine_machine() {
  const std::string wrapper = bin_folder() / "ferry-cc";
  const Outcome host = capture({wrapper, "--print-offload-config", "--no-gpu-image", "--cpu-image"});
  const bool has_compiler =
      report(host.succeeded, "compiler", host.succeeded ? line_after(host.output, "clang: ") : host.output,
             "run utils/quickstart again, or set FERRY_CLANG to a clang 19 or 22");
  bool has_toolkit = false;
  std::string toolkit;
  if (has_compiler) {
    const Outcome gpu = capture({wrapper, "--print-offload-config", "--cpu-image"});
    toolkit = line_after(gpu.output, "CUDA toolkit: ");
    has_toolkit =
        report(gpu.succeeded && toolkit != "none", "toolkit", gpu.succeeded ? toolkit : gpu.output,
               "install a CUDA toolkit and set CUDA_HOME; if Ferry was built without one, build it again");
  }
  const std::unique_ptr<Machine> machine = examine_connection();
  if (!machine)
    return 1;
  const bool has_gpu = examine_gpus(*machine, has_toolkit ? toolkit : "");
  const bool buildable =
      has_compiler && (has_toolkit || capture({wrapper, "--print-offload-config"}).succeeded);
  return buildable && try_program(has_toolkit && has_gpu) && has_toolkit && has_gpu ? 0 : 1;
}

} // namespace ferry
