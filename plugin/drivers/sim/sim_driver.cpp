// The simulated GPU: the PTX of a program's GPU image, translated for the host and run by the GPU's rules.
#include "plugin/drivers/common/copy_kernels/copy_kernels.h"
#include "plugin/drivers/platforms.h"
#include "plugin/drivers/sim/launch.h"
#include "plugin/drivers/sim/limits.h"

#include <cfenv>
#include <cstring>

namespace ferry {
namespace sim {
namespace {

/// Copies go as on a GPU: scattered and strided ones through Ferry's own kernels.
class SimStream final : public ThreadStream, public KernelLauncher {
public:
  SimStream(DeviceFailure &failure, SimDevice &device, CopyKernels &kernels)
      : ThreadStream(failure), device_(device), kernels_(kernels) {}

  void copy(const CopyRun &run) override {
    enqueue([to = host_pointer(run.to), from = host_pointer(run.from), size = run.size] {
      std::memmove(to, from, size);
    });
  }
  void copy_staged(Direction /*direction*/, std::span<const CopyRun> runs) override {
    std::vector<CopyRun> for_kernel;
    for (const CopyRun &run : runs) {
      if (runs.size() > CopyKernels::most_runs_for_engine && run.size <= CopyKernels::longest_run)
        for_kernel.push_back(run);
      else
        copy(run);
    }
    if (!for_kernel.empty())
      kernels_.copy_runs(*this, for_kernel);
  }
  void copy_strided(const StridedCopy &copy, Range window) override {
    kernels_.copy_strided(*this, copy, window);
  }
  void fill(Range range, std::uint8_t value) override {
    enqueue(
        [bytes = host_pointer(range.begin), size = range.size, value] { std::memset(bytes, value, size); });
  }
  void launch(const Function &function, const Grid &grid, std::span<const std::uint64_t> arguments) override {
    submit(std::make_shared<Launch>(device_, function, grid, std::as_bytes(arguments), /*monitored=*/true));
  }
  void launch_packed(const Function &function, const Grid &grid, Bytes arguments) override {
    submit(std::make_shared<Launch>(device_, function, grid, arguments, /*monitored=*/false));
  }

private:
  void *host_pointer(Address address) const { return pointer_to(device_.memory.host_address(address)); }

  void submit(std::shared_ptr<Launch> launch) {
    enqueue([launch = std::move(launch)] {
      // A thread inherits its creator's floating-point modes, such as those of -ffast-math, so they are reset
      // here. The helper threads of `BlockScheduler` then inherit the defaults.
      std::fesetenv(FE_DFL_ENV);
      launch->run();
    });
  }

  SimDevice &device_;
  CopyKernels &kernels_;
};

/// Shared pages at a device address.
class MappedPages final : public SharedMemory {
public:
  MappedPages(DeviceMemory &memory, Range mapped, Descriptor file) : memory_(memory) {
    range = mapped;
    descriptor = std::move(file);
  }
  ~MappedPages() override { memory_.release(range.begin); }

private:
  DeviceMemory &memory_;
};

class SimContext final : public HostContext {
public:
  SimContext(AddressSpace &space, DeviceMemory &memory, BlockScheduler &scheduler, int ordinal,
             const DeviceInfo &info, const std::filesystem::path &translator)
      : HostContext(space, ordinal), device_{space, memory, scheduler, ordinal}, translator_(translator),
        kernels_([this](Bytes image) { return load(image); }, info) {}

  Address allocate(MemoryKind kind, std::size_t size) override {
    if (kind == MemoryKind::device)
      return device_.memory.allocate(ordinal(), size);
    const Address memory = HostContext::allocate(kind, size);
    // As on a GPU, a forked child does not inherit it.
    if (memory != 0 && kind == MemoryKind::managed)
      madvise(pointer_to(memory), size, MADV_DONTFORK);
    return memory;
  }
  void release(MemoryKind kind, Address address) noexcept override {
    if (kind == MemoryKind::device)
      device_.memory.release(address);
    else
      HostContext::release(kind, address);
  }
  std::size_t free_memory() override { return device_.memory.unallocated(); }

  bool monitor_accesses(AccessMonitor &monitor) override {
    device_.monitor = &monitor;
    return true;
  }
  bool is_device_address(Address address) const override {
    return device_.memory.addresses().contains(address);
  }

  std::unique_ptr<Stream> create_stream() override {
    return std::make_unique<SimStream>(failure(), device_, kernels_);
  }
  std::unique_ptr<Module> load(Bytes image) override {
    return std::make_unique<SimModule>(device_, translator_, image);
  }
  unsigned resident_blocks(const Function &function, unsigned threads, std::size_t shared_bytes) override {
    return static_cast<const SimKernel *>(function.handle)->resident_blocks(threads, shared_bytes);
  }

private:
  std::unique_ptr<SharedMemory> adopt(std::unique_ptr<SharedMemory> pages) override {
    const Range mapped{device_.memory.allocate(ordinal(), pages->range.size, pages->descriptor.get()),
                       pages->range.size};
    if (mapped.begin == 0)
      fail("the simulated GPU has no room for {} bytes of shared memory", mapped.size);
    return std::make_unique<MappedPages>(device_.memory, mapped, std::move(pages->descriptor));
  }

  SimDevice device_;
  const std::filesystem::path &translator_;
  CopyKernels kernels_;
};

class SimDriver final : public Driver {
public:
  SimDriver(std::size_t device_count, const std::filesystem::path &libraries)
      : translator_(libraries / "ferry/translate-ptx"),
        devices_(device_count, {.name = "Simulated H100",
                                .architecture = fmt::format("sm_{}", limits::compute_capability),
                                .code = DeviceCode::attached_ptx,
                                .compute_capability = limits::compute_capability,
                                .memory = memory_.capacity(),
                                .multiprocessors = limits::multiprocessors,
                                .threads_per_multiprocessor = limits::threads_per_multiprocessor,
                                .warp_size = warp_size,
                                .reaches_registered_memory = true,
                                .migrates_on_demand = true}) {
    if (access(translator_.c_str(), X_OK) != 0)
      fail("the simulator's translator, {}, is missing", translator_.string());
    for (std::size_t ordinal = 0; ordinal < device_count; ++ordinal)
      devices_[ordinal].identity = fmt::format("simulated GPU {}", ordinal);
  }

  std::string description() const override { return "Ferry's simulator"; }
  const std::vector<DeviceInfo> &devices() const override { return devices_; }
  std::unique_ptr<Context> open(int ordinal) override {
    return std::make_unique<SimContext>(space_, memory_, scheduler_, ordinal, devices_.at(ordinal),
                                        translator_);
  }

private:
  const std::filesystem::path translator_;
  AddressSpace space_;
  DeviceMemory memory_{space_};
  BlockScheduler scheduler_;
  std::vector<DeviceInfo> devices_;
};

} // namespace
} // namespace sim

std::unique_ptr<Driver> open_simulator(std::size_t device_count, const std::filesystem::path &libraries) {
  return std::make_unique<sim::SimDriver>(device_count, libraries);
}

} // namespace ferry
