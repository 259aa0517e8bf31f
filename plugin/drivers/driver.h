// The narrow interface between the plugin and a kind of device. Everything above it is the same code for a
// GPU and for the CPU device. A failing call throws an Error; destructors never throw.
#pragma once

#include "plugin/drivers/access_monitor.h"
#include "plugin/drivers/copy_shapes.h"
#include "support/descriptor.h"
#include "support/elf_file.h"
#include "support/no_copy.h"
#include "support/range.h"

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ferry {

/// What a device runs of an image. It runs attached PTX whichever GPU that was built for.
enum class DeviceCode : std::uint8_t { x86_64, cubin, attached_ptx };

struct DeviceInfo {
  std::string name;
  /// "sm_90" or "x86-64".
  std::string architecture;
  DeviceCode code = DeviceCode::x86_64;
  /// Of a GPU: 90 for sm_90.
  unsigned compute_capability = 0;
  std::size_t memory = 0;
  unsigned multiprocessors = 1;
  unsigned threads_per_multiprocessor = 1;
  unsigned warp_size = 1;
  /// Otherwise it has no managed memory, no handles that other libraries could use, and treats pinned memory
  /// as any of the host's.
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

  bool is_gpu() const { return code != DeviceCode::x86_64; }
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
  /// The driver's number for the device that it belongs to.
  int ordinal = 0;
};

/// Memory behind a file descriptor, by which other processes can map it. It lasts until all have let it go.
class SharedMemory {
public:
  SharedMemory() = default;
  FERRY_NO_COPY(SharedMemory);
  virtual ~SharedMemory() = default;

  /// It may be larger than was asked for.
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

/// Takes messages from kernels to the host, and outlives a fault. ring_head.h has what kernels see of it. One
/// thread uses it at a time.
class MessageRing {
public:
  MessageRing() = default;
  FERRY_NO_COPY(MessageRing);
  virtual ~MessageRing() = default;

  using Words = std::vector<std::uint64_t>;

  /// For kernels.
  virtual Address address() const = 0;
  /// In order, without their lengths: at least those of the kernels that are known to have finished. One that
  /// is still being written is waited for or, if `device_has_failed`, passed over.
  virtual std::vector<Words> take(bool device_has_failed) = 0;
  virtual bool has_overflowed() = 0;
  /// Only while no kernel can use the ring. Returns how many messages have found no room.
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
  /// Of each thread; 0 on the CPU device.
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

/// For the message of a launch that is refused.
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

  /// Waits until both have been passed. They are of one device; the result may be negative.
  virtual std::chrono::nanoseconds since(Timer &other) = 0;
};

/// A queue of work that runs in order, beside other streams. Only its last two calls wait for it. Arguments
/// are copied; the memory they point to is used later. One thread uses a stream at a time, except that any
/// other may record an event or flush meanwhile. A driver may report a call's failure only at a later wait.
class Stream {
public:
  Stream() = default;
  FERRY_NO_COPY(Stream);
  virtual ~Stream() = default;

  /// Between any memory that `Context::describe` knows, on any device of this driver. One side may also be
  /// ordinary host memory, which is slow, and must be ready as an upload's staging memory is.
  virtual void copy(const CopyRun &run) = 0;
  /// Between this device's memory and staging memory, in no particular order. An upload's bytes are there by
  /// the time of the call.
  virtual void copy_staged(Direction direction, std::span<const CopyRun> runs) = 0;
  /// The bytes in `window` of the copy's dense order, which starts at a multiple of 16. Each side is this
  /// device's memory, or pinned memory from `Context::allocate`.
  virtual void copy_strided(const StridedCopy &copy, Range window) = 0;
  /// The same, with the window's bytes in dense order in staging memory, in place of the copy's host side.
  virtual void copy_strided_staged(Direction direction, const StridedCopy &copy, Range window, Address stage);
  virtual void fill(Range range, std::uint8_t value) = 0;
  /// Moves managed memory ahead of its use. It is only a hint.
  virtual void migrate(Direction /*direction*/, Range /*range*/) {}
  virtual void launch(const Function &function, const Grid &grid,
                      std::span<const std::uint64_t> arguments) = 0;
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
  /// The vendor's own handle, or null. Only an event shows when work that was added through it has finished.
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
  /// Makes the module's calls to the host library function `name` return `value`, which is a number of a
  /// device. Only x86-64 code calls host libraries.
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
  /// Null if there is not enough memory. Unless a driver has its own, these two are pinned memory.
  virtual std::unique_ptr<Staging> allocate_staging(std::size_t size);
  virtual std::unique_ptr<MessageRing> create_message_ring(std::size_t capacity_in_words);
  /// Pins the program's own memory. False if it cannot be pinned, or is in part pinned already.
  virtual bool pin(Range range, bool is_writable) = 0;
  virtual void unpin(Address address) noexcept = 0;
  /// Where kernels and counts reach what has been pinned.
  virtual Address device_address(Address pinned) { return pinned; }
  /// The driver's allocation around `address`, whoever made it; nothing for ordinary host memory.
  virtual std::optional<MemoryInfo> describe(Address address) = 0;
  /// Null if it cannot share.
  virtual Sharing *sharing() { return nullptr; }
  /// Lets copies from another device of this driver go directly, where the hardware can.
  virtual void connect(Context & /*peer*/) {}

  /// From now on, the monitor judges each access of the program's kernels, and must outlive them. False if
  /// this device cannot see their accesses.
  virtual bool monitor_accesses(AccessMonitor & /*monitor*/) { return false; }
  /// Whether the address is one of device memory, allocated or not, where the driver can tell without a lock.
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
