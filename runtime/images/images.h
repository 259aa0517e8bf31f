#pragma once

#include "runtime/images/loaded_library.h"
#include "runtime/unified/unified_memory.h"

#include <list>

namespace ferry {

/// Keeps one device's loaded images in step with the program's libraries. Thread-safe.
class Images {
public:
  Images(Device &device, PresentTable &table, DeviceIdentity identity)
      : device_(device), table_(table), identity_(identity) {}

  /// Loads the libraries that have appeared since the last call. Returns the program's generation.
  std::uint64_t catch_up() {
    const std::uint64_t generation = Program::instance().generation();
    if (generation != loaded_generation_.load(std::memory_order_acquire)) [[unlikely]]
      load_new_libraries(generation);
    return generation;
  }

  /// Whether the program runs under unified shared memory, as of the last `catch_up`.
  bool unified() const { return unified_.load(std::memory_order_relaxed); }
  /// Null unless memory is unified and the device needs Ferry's help to reach host memory.
  UnifiedMemory *unified_memory() const { return unified_memory_.load(std::memory_order_relaxed); }

  /// The kernel of a target region, valid until the program's generation changes. Null if no library has the
  /// region. Throws if a library has it, but the kernel cannot run on this device. It calls `catch_up` first,
  /// and takes no lock once this thread has seen the region.
  const Kernel *find_kernel(Address region);

  /// Runs the destructors of the library's device variables.
  void finalize(const Library &library);
  void unload(const Library &library);

private:
  struct Record {
    std::shared_ptr<const Library> library;
    /// Null if the library cannot run here, and `obstacle` then says why.
    std::unique_ptr<LoadedLibrary> loaded;
    std::string obstacle;
  };

  struct KnownKernel {
    Address region = 0;
    std::uint64_t generation = 0;
    const Kernel *kernel = nullptr;
  };
  using KnownKernels = std::array<KnownKernel, 251>;

  const Kernel *look_up_kernel(Address region);
  void unify_memory();
  void load_new_libraries(std::uint64_t generation);
  bool has_record(const Library &library);
  void load(const std::shared_ptr<const Library> &library);
  std::list<Record>::iterator find_record(const Library &library);

  Device &device_;
  PresentTable &table_;
  const DeviceIdentity identity_;
  std::atomic<std::uint64_t> loaded_generation_{0};
  std::atomic<bool> unified_{false};
  std::atomic<UnifiedMemory *> unified_memory_{nullptr};
  PerThread<KnownKernels> known_kernels_{[] { return std::make_unique<KnownKernels>(); }};
  /// Never held across a call to the loader or the driver.
  std::mutex mutex_;
  std::list<Record> records_; // guarded by mutex_
};

} // namespace ferry
