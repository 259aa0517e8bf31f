// The CPU device: images for the host's processor, run on threads of their own with memory of their own.
#include "plugin/drivers/common/host_context.h"
#include "plugin/drivers/common/strided.h"
#include "plugin/drivers/cpu/cpu_module.h"
#include "plugin/drivers/platforms.h"
#include "support/processor/processor.h"
#include "support/sync/threads.h"

#include <cstring>

namespace ferry {
namespace {

void move_run(const CopyRun &run) { std::memmove(pointer_to(run.to), pointer_to(run.from), run.size); }

class CpuStream final : public ThreadStream {
public:
  using ThreadStream::ThreadStream;

  void copy(const CopyRun &run) override {
    enqueue([run] { move_run(run); });
  }
  void copy_staged(Direction /*direction*/, std::span<const CopyRun> runs) override {
    enqueue([kept = std::vector(runs.begin(), runs.end())] { std::ranges::for_each(kept, move_run); });
  }
  void copy_strided(const StridedCopy &copy, Range window) override {
    enqueue([copy, window] { copy_strided_on_host(copy, window); });
  }
  void fill(Range range, std::uint8_t value) override {
    enqueue([range, value] { std::memset(pointer_to(range.begin), value, range.size); });
  }
  void launch(const Function &function, const Grid & /*grid*/,
              std::span<const std::uint64_t> arguments) override {
    enqueue(cpu::bind_kernel(function, arguments));
  }
};

class CpuContext final : public HostContext {
public:
  using HostContext::HostContext;

  std::unique_ptr<Stream> create_stream() override { return std::make_unique<CpuStream>(failure()); }
  std::unique_ptr<Module> load(Bytes image) override { return cpu::load_module(image); }
  unsigned resident_blocks(const Function & /*function*/, unsigned /*threads*/,
                           std::size_t /*shared*/) override {
    return 1;
  }
};

class CpuDriver final : public Driver {
public:
  explicit CpuDriver(std::size_t device_count)
      : devices_(device_count, {.name = "CPU device",
                                .architecture = host_processor.name,
                                .memory = physical_memory(),
                                .multiprocessors = static_cast<unsigned>(usable_cores()),
                                .reaches_host_memory = true}) {
    for (std::size_t ordinal = 0; ordinal < device_count; ++ordinal)
      devices_[ordinal].identity = fmt::format("CPU device {}", ordinal);
  }

  std::string description() const override { return "Ferry's CPU driver"; }
  const std::vector<DeviceInfo> &devices() const override { return devices_; }
  std::unique_ptr<Context> open(int ordinal) override {
    return std::make_unique<CpuContext>(space_, ordinal);
  }

private:
  std::vector<DeviceInfo> devices_;
  AddressSpace space_;
};

} // namespace

bool is_cpu_device_work(Address instruction) {
  return ThreadStream::is_own_thread() || cpu::is_image_code(instruction);
}

std::unique_ptr<Driver> open_cpu_driver(std::size_t device_count) {
  return std::make_unique<CpuDriver>(device_count);
}

} // namespace ferry
