// The narrow interface between the plugin and a kind of device. Everything above it is the same code for
// every driver. A failing call throws an Error; destructors never throw.
#pragma once

#include "plugin/drivers/common/access_monitor.h"
#include "plugin/drivers/common/copy_shapes.h"
#include "support/base/no_copy.h"
#include "support/base/range.h"
#include "support/elf/elf_file.h"
#include "support/os/descriptor.h"

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ferry {

/// The part of an image that a device runs. A device that runs attached PTX takes that of any GPU.
enum class DeviceCode : std::uint8_t { cpu, cubin, attached_ptx };

struct DeviceInfo {
  std::string name;
  /// "sm_90" or "x86-64".
  std::string architecture;
  DeviceCode code = DeviceCode::cpu;
  /// A GPU's compute capability: 90 for sm_90.
  unsigned compute_capability = 0;
  std::size_t memory = 0;
  unsigned multiprocessors = 1;
  unsigned threads_per_multiprocessor = 1;
  unsigned warp_size = 1;
  /// False for a remote device, which has no managed memory, has no handles that other libraries could use,
  /// and treats pinned memory as ordinary host memory.
  bool is_in_process = true;
  /// Kernels can use any host address.
  bool reaches_host_memory = false;
  /// Kernels reach what `Context::pin` has pinned at its host address.
  bool reaches_registered_memory = false;
  /// Managed memory moves page by page, and the host may use it while kernels run.
  bool migrates_on_demand = false;
  /// The same in every process on this machine, however each numbers its devices.
  std::string identity;
  /// As nvidia-smi shows it; empty unless it is a real GPU.
  std::string uuid;

  bool is_gpu() const { return code != DeviceCode::cpu; }
  /// The host faults if it touches any managed memory before it has waited for all kernels.
  bool locks_managed_memory() const { return is_gpu() && is_in_process && !migrates_on_demand; }
};

enum class MemoryKind : std::uint8_t {
  device,
  /// Host memory that the device can reach, at the same address.
  pinned,
  /// Memory that moves to whichever side uses it.
  managed,
};

struct MemoryInfo {
  MemoryKind kind = MemoryKind::device;
  Range range;
  /// The driver's number for the device that owns the memory.
  int ordinal = 0;
};

/// Memory that other processes can map through a file descriptor. It lasts until all have released it.
class SharedMemory {
public:
  SharedMemory() = default;
  FERRY_NO_COPY(SharedMemory);
  virtual ~SharedMemory() = default;

  /// The range may be larger than was asked for.
  Range range;
  Descriptor descriptor;
};

/// Why a file descriptor cannot be imported.
class WrongSize : public Error {
public:
  using Error::Error;
};
class WrongDevice : public Error {
public:
  using Error::Error;
};

/// How a device shares memory between processes.
class Sharing {
public:
  /// Null if there is not enough memory.
  virtual std::unique_ptr<SharedMemory> create_shared(std::size_t size) = 0;
  virtual std::unique_ptr<SharedMemory> import_shared(Descriptor descriptor, std::size_t size) = 0;

protected:
  ~Sharing() = default;
};

/// Host memory through which a stream's staged copies and counts pass. Kernels may not reach it.
class Staging {
public:
  Staging() = default;
  FERRY_NO_COPY(Staging);
  virtual ~Staging() = default;

  /// Aligned to 256 bytes.
  Address address = 0;
};

/// Carries messages from kernels to the host, and outlives a fault. ring_head.h has the layout that kernels
/// see. One thread uses it at a time.
class MessageRing {
public:
  MessageRing() = default;
  FERRY_NO_COPY(MessageRing);
  virtual ~MessageRing() = default;

  using Words = std::vector<std::uint64_t>;

  /// The address at which kernels find the ring.
  virtual Address address() const = 0;
  /// Returns the messages in order, without their length words: at least those of the kernels that are known
  /// to have finished. An incomplete message is waited for or, if `device_has_failed`, skipped.
  virtual std::vector<Words> take(bool device_has_failed) = 0;
  /// From now on, kernels wait for room, and the caller takes the messages whenever the ring is half full.
  /// False if they cannot be taken while a kernel runs.
  virtual bool let_kernels_wait() { return false; }
  virtual bool is_half_full() { return false; }
  virtual bool has_overflowed() = 0;
  /// Call this only while no kernel can use the ring. Returns how many messages have found no room.
  virtual std::size_t recover_from_overflow() = 0;
};

/// A kernel of a loaded module.
struct Function {
  void *handle = nullptr;
  unsigned max_threads = 1;
  /// It may call printf, whose output must appear by the time the kernel is known to have finished.
  bool prints = false;
  /// Its image uses the device heap.
  bool allocates = false;
  /// Registers for each thread; 0 on the CPU device.
  unsigned registers = 0;
  /// It recurses or calls through pointers, so the linker could not size its stack.
  bool has_unbounded_stack = false;
};

struct Grid {
  std::array<std::uint32_t, 3> blocks{1, 1, 1};
  std::array<std::uint32_t, 3> threads{1, 1, 1};
  std::uint32_t shared_bytes = 0;
  bool operator==(const Grid &) const = default;
};

/// For the error message when a launch is refused.
inline std::string describe_launch(const Grid &grid) {
  const auto &[blocks, threads, shared_bytes] = grid;
  return fmt::format("launching {}x{}x{} teams of {}x{}x{} threads with {} bytes of dynamic shared memory",
                     blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2], shared_bytes);
}

/// A point in a stream. It can be recorded again; waits already enqueued keep the earlier point. One that
/// was never recorded has passed. All its uses may come from any thread.
class Event {
public:
  Event() = default;
  FERRY_NO_COPY(Event);
  virtual ~Event() = default;

  /// Never blocks. Throws if the work before the event failed.
  virtual bool passed() = 0;
};

/// Notes the time at which a stream passes it. It costs more than an event.
class Timer {
public:
  Timer() = default;
  FERRY_NO_COPY(Timer);
  virtual ~Timer() = default;

  /// Waits until both timers, which belong to one device, have been passed. The result may be negative.
  virtual std::chrono::nanoseconds since(Timer &other) = 0;
};

/// A queue of work that runs in order, beside other streams. Only `synchronize` and `finishes_within` wait
/// for it. Arguments are copied; the memory they point to is used later. One thread uses a stream at a time,
/// except that any other may record an event or flush meanwhile. A driver may report a call's failure only at
/// a later wait on the stream.
class Stream {
public:
  Stream() = default;
  FERRY_NO_COPY(Stream);
  virtual ~Stream() = default;

  /// Copies between any memory that `Context::describe` knows, on any device of this driver. One side may
  /// also be ordinary host memory, which is slow; as a source, it must already hold its bytes.
  virtual void copy(const CopyRun &run) = 0;
  /// Copies between this device's memory and staging memory, in no particular order. An upload's bytes must
  /// be in staging memory by the time of the call.
  virtual void copy_staged(Direction direction, std::span<const CopyRun> runs) = 0;
  /// Copies the bytes in `window` of the copy's dense order. The window starts at a multiple of 16. Each side
  /// is this device's memory, or pinned memory from `Context::allocate`.
  virtual void copy_strided(const StridedCopy &copy, Range window) = 0;
  /// Like `copy_strided`, but staging memory replaces the host side: `stage` holds the window in dense order.
  virtual void copy_strided_staged(Direction direction, const StridedCopy &copy, Range window, Address stage);
  virtual void fill(Range range, std::uint8_t value) = 0;
  /// Moves managed memory ahead of its use. It is only a hint.
  virtual void migrate(Direction /*direction*/, Range /*range*/) {}
  virtual void launch(const Function &function, const Grid &grid,
                      std::span<const std::uint64_t> arguments) = 0;
  /// Like `launch`, but the caller will soon add other work, record an event or wait. Until then the driver
  /// may hold the launch back, to submit several as one.
  virtual void launch_in_series(const Function &function, const Grid &grid,
                                std::span<const std::uint64_t> arguments) {
    launch(function, grid, arguments);
  }
  virtual void record(Event &event) = 0;
  virtual void record(Timer &timer) = 0;
  /// Later work waits on the device for the event's latest record.
  virtual void wait(Event &event) = 0;
  /// Sets a count in staging or pinned memory.
  virtual void write_count(Address count, std::uint32_t value) = 0;
  /// Holds later work until a count in pinned memory is at least `value`, modulo 2^32.
  virtual void wait_for_count(Address count, std::uint32_t value) = 0;
  /// Work may be held back until this is called, or something waits for it.
  virtual void flush() {}
  /// The vendor's own handle, or null. Only an event can show that work added through the handle is over.
  virtual void *native() { return nullptr; }
  /// Returns when all the work has finished. Throws if any of it failed.
  virtual void synchronize() = 0;
  /// Spins for at most about `patience`. If it returns true it has acted as `synchronize`.
  virtual bool finishes_within(std::chrono::nanoseconds patience) = 0;
};

/// A loaded image, with its own copy of the image's variables.
class Module {
public:
  Module() = default;
  FERRY_NO_COPY(Module);
  virtual ~Module() = default;

  virtual std::optional<Function> find_function(const std::string &name) = 0;
  virtual std::optional<Range> find_variable(const std::string &name) = 0;
  /// Makes the module's calls to the host library function `name` return `value`, which is a device number.
  /// Only the CPU device's code calls host libraries.
  virtual void define_constant(const std::string & /*name*/, int /*value*/) {}
};

/// An opened device. It is thread-safe, and outlives the streams, events and modules that it makes.
class Context {
public:
  Context() = default;
  FERRY_NO_COPY(Context);
  virtual ~Context() = default;

  /// Aligned to 256 bytes; 0 if there is not enough memory.
  virtual Address allocate(MemoryKind kind, std::size_t size) = 0;
  virtual void release(MemoryKind kind, Address address) noexcept = 0;
  virtual std::size_t free_memory() = 0;
  /// Null if there is not enough memory. By default, staging memory and message rings are pinned memory.
  virtual std::unique_ptr<Staging> allocate_staging(std::size_t size);
  virtual std::unique_ptr<MessageRing> create_message_ring(std::size_t capacity_in_words);
  /// Pins the program's own memory. False if it cannot be pinned, or is in part pinned already.
  virtual bool pin(Range range, bool is_writable) = 0;
  virtual void unpin(Address address) noexcept = 0;
  /// The address that kernels, `write_count` and `wait_for_count` must use for pinned host memory.
  virtual Address device_address(Address pinned) { return pinned; }
  /// The driver's allocation around `address`, whoever made it; nothing for ordinary host memory.
  virtual std::optional<MemoryInfo> describe(Address address) = 0;
  /// Null if the device cannot share memory between processes.
  virtual Sharing *sharing() { return nullptr; }
  /// Lets copies from another device of this driver go directly, where the hardware can.
  virtual void connect(Context & /*peer*/) {}

  /// From now on, the monitor judges each access of the program's kernels, and must outlive them. False if
  /// this device cannot see their accesses.
  virtual bool monitor_accesses(AccessMonitor & /*monitor*/) { return false; }
  /// Whether the address lies in the range set aside for device memory, allocated or not. It takes no lock,
  /// and is false if the driver has no such range.
  virtual bool is_device_address(Address /*address*/) const { return false; }

  /// The vendor's own handles; the context is null if there are none.
  struct Native {
    int device = 0;
    void *context = nullptr;
  };
  virtual Native native() { return {}; }
  /// Has the vendor's libraries use this device in the calling thread, unless the program has chosen one.
  virtual void make_current() {}

  virtual std::unique_ptr<Stream> create_stream() = 0;
  virtual std::unique_ptr<Event> create_event() = 0;
  virtual std::unique_ptr<Timer> create_timer() = 0;
  virtual std::unique_ptr<Module> load(Bytes image) = 0;
  /// How many blocks of this size one multiprocessor holds at once; at least 1.
  virtual unsigned resident_blocks(const Function &function, unsigned threads, std::size_t shared_bytes) = 0;
};

/// A kind of device. It outlives its contexts.
class Driver {
public:
  Driver() = default;
  FERRY_NO_COPY(Driver);
  virtual ~Driver() = default;

  /// Name and version, for people.
  virtual std::string description() const = 0;
  /// By ordinal; never empty. Listing the devices opens none of them.
  virtual const std::vector<DeviceInfo> &devices() const = 0;
  virtual std::unique_ptr<Context> open(int ordinal) = 0;
};

} // namespace ferry
