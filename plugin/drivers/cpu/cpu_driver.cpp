// The CPU device: x86-64 images, run on threads of their own with memory of their own.
#include "plugin/drivers/cpu/cpu_module.h"
#include "plugin/drivers/cpu/cpu_stream.h"
#include "plugin/drivers/platforms.h"
#include "plugin/drivers/shared_pages.h"
#include "support/threads.h"

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>

namespace ferry {
namespace {

std::size_t pages_to_bytes(int sysconf_name) {
  return static_cast<std::size_t>(sysconf(sysconf_name)) * static_cast<std::size_t>(getpagesize());
}

/// What all CPU devices have allocated or pinned.
class AddressSpace {
public:
  bool add(const MemoryInfo &memory) {
    const std::lock_guard lock(mutex_);
    const auto next = by_end_.upper_bound(memory.range.begin);
    if (next != by_end_.end() && next->second.range.overlaps(memory.range)) return false;
    by_end_.emplace(memory.range.end(), memory);
    return true;
  }

  /// Returns the size of the range that began at `address`, or 0.
  std::size_t remove(Address address) {
    const std::lock_guard lock(mutex_);
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || found->second.range.begin != address) return 0;
    return by_end_.extract(found).mapped().range.size;
  }

  std::optional<MemoryInfo> find(Address address) {
    const std::lock_guard lock(mutex_);
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || !found->second.range.contains(address)) return std::nullopt;
    return found->second;
  }

private:
  std::mutex mutex_;
  std::map<Address, MemoryInfo> by_end_; // guarded by mutex_
};

/// Shared pages that count as a device's memory.
class ListedPages final : public SharedMemory {
public:
  ListedPages(AddressSpace &space, int ordinal, std::unique_ptr<SharedMemory> pages)
      : space_(space), pages_(std::move(pages)) {
    range = pages_->range;
    descriptor = std::move(pages_->descriptor);
    space_.add({MemoryKind::device, range, ordinal});
  }
  ~ListedPages() override { space_.remove(range.begin); }

private:
  AddressSpace &space_;
  std::unique_ptr<SharedMemory> pages_;
};

class CpuContext final : public Context {
public:
  CpuContext(AddressSpace &space, int ordinal) : space_(space), ordinal_(ordinal) {}

  Address allocate(MemoryKind kind, std::size_t size) override {
    if (size > pages_to_bytes(_SC_PHYS_PAGES)) return 0;
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return 0;
    madvise(memory, size, MADV_HUGEPAGE);
    space_.add({kind, {address_of(memory), size}, ordinal_});
    return address_of(memory);
  }
  void release(MemoryKind /*kind*/, Address address) noexcept override {
    if (const std::size_t size = space_.remove(address)) munmap(pointer_to(address), size);
  }
  std::size_t free_memory() override { return pages_to_bytes(_SC_AVPHYS_PAGES); }

  // This device's copy engine is a thread, which reaches pageable memory too: pinning is bookkeeping.
  bool pin(Range range) override { return space_.add({MemoryKind::pinned, range, ordinal_}); }
  void unpin(Address address) noexcept override { space_.remove(address); }
  std::optional<MemoryInfo> describe(Address address) override { return space_.find(address); }

  std::unique_ptr<SharedMemory> create_shared(std::size_t size) override {
    return list(std::make_unique<SharedPages>(size));
  }
  std::unique_ptr<SharedMemory> import_shared(Descriptor descriptor, std::size_t size) override {
    return list(std::make_unique<SharedPages>(std::move(descriptor), size));
  }

  std::unique_ptr<Stream> create_stream() override { return cpu::make_stream(); }
  std::unique_ptr<Event> create_event() override { return cpu::make_event(); }
  std::unique_ptr<Timer> create_timer() override { return cpu::make_timer(); }
  std::unique_ptr<Module> load(Bytes image) override { return cpu::load_module(image); }
  unsigned resident_blocks(const Function & /*function*/, unsigned /*threads*/,
                           std::size_t /*shared*/) override {
    return 1;
  }

private:
  std::unique_ptr<SharedMemory> list(std::unique_ptr<SharedMemory> pages) {
    return std::make_unique<ListedPages>(space_, ordinal_, std::move(pages));
  }

  AddressSpace &space_;
  int ordinal_;
};

class CpuDriver final : public Driver {
public:
  explicit CpuDriver(std::size_t device_count)
      : devices_(device_count, {.name = "CPU device",
                                .architecture = "x86-64",
                                .memory = pages_to_bytes(_SC_PHYS_PAGES),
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
  return cpu::on_stream_thread() || cpu::is_image_code(instruction);
}

std::unique_ptr<Driver> open_cpu_driver(std::size_t device_count) {
  return std::make_unique<CpuDriver>(device_count);
}

} // namespace ferry
