// What tests can ask of the stand-in for libcuda.so.1, beyond the CUDA driver API.
#pragma once

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace fake_cuda {

struct Launch {
  std::string kernel;
  int device = 0;
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  unsigned shared_bytes = 0;
  std::vector<std::byte> parameters;
  /// The handle's value, for telling streams apart.
  std::uintptr_t stream = 0;

  std::size_t words() const { return parameters.size() / sizeof(std::uint64_t); }
  std::uint64_t word(std::size_t index) const {
    std::uint64_t value = 0;
    std::memcpy(&value, &parameters.at(index * sizeof value), sizeof value);
    return value;
  }
};

struct Usage {
  std::size_t device_bytes = 0;
  std::size_t pinned_bytes = 0;
  std::size_t peak_pinned_bytes = 0;
  /// Streams, events and modules.
  std::size_t objects = 0;
  /// The devices whose primary context is retained.
  std::vector<int> open_devices;
};

/// Stands for a kernel's work. While it returns false the kernel is still running, and it is asked again.
using Emulation = std::function<bool(const Launch &)>;

/// Thread-safe. Functions are named as in cuda.h, without a version suffix.
///
/// A process that cannot call this before its first CUDA call is set up by the environment instead:
/// FAKE_CUDA_DEVICES=90,80 (default 90), FAKE_CUDA_VERSION=12020 and FAKE_CUDA_FAIL=function,nth,result.
/// FAKE_CUDA_TOGGLE gives the devices `pageable` access, or takes `host_pointers` for registered memory or
/// `concurrent_managed` access from them.
class Control {
public:
  /// Becomes a fresh, uninitialised driver with one device for each compute capability.
  virtual void reset(const std::vector<unsigned> &capabilities) = 0;

  /// Makes the `nth` call of `function` from now on, counted from 1, do nothing but return `result`. With 0,
  /// every call does.
  virtual void fail(const std::string &function, std::size_t nth, int result) = 0;
  /// Kernels without an emulation do nothing.
  virtual void emulate(const std::string &kernel, Emulation emulation) = 0;
  /// The host memory behind a range that kernels can reach. For any other it returns null, and an emulation
  /// that asks has made an illegal access, which is a sticky error.
  virtual void *reach(std::uint64_t address, std::size_t size) = 0;
  /// Does now what the driver's exit handler does.
  virtual void shut_down() = 0;

  /// These two hand over what has been recorded since they were last called.
  virtual std::map<std::string, std::size_t> take_calls() = 0;
  virtual std::vector<Launch> take_launches() = 0;
  virtual Usage usage() = 0;
  /// Whether the calling thread is inside the driver.
  virtual bool inside_call() = 0;

protected:
  ~Control() = default;
};

/// Loads libcuda.so.1. Null if the loader finds none, or the real one.
inline Control *find_control() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  void *getter = library != nullptr ? dlsym(library, "fake_cuda_control") : nullptr;
  return getter != nullptr ? reinterpret_cast<Control *(*)()>(getter)() : nullptr;
}

} // namespace fake_cuda
