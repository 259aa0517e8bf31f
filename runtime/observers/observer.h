// The one stream of events that the log, profile, trace, checker and tools listen to.
#pragma once

#include "plugin/device.h"
#include "runtime/mapping/launch_request.h"
#include "runtime/mapping/plan.h"
#include "runtime/mapping/present_table.h"
#include "runtime/mapping/source_text.h"
#include "support/base/no_copy.h"

namespace ferry {

struct ObservedDevice {
  int number;
  int host_number;
  Device &device;
  PresentTable &table;
};

/// A stretch of one operation's work on its stream.
struct Phase {
  enum class Kind : std::uint8_t { upload, kernel, download, device_copy, migration };

  Kind kind = Kind::kernel;
  /// The phase's part of `Operation::transfers`, and the total size of those transfers.
  std::size_t first_transfer = 0;
  std::size_t transfer_count = 0;
  std::size_t bytes = 0;
  /// When the phase ran on the device. Known at the operation's end, as far as an observer's `Needs` ask.
  Clock::time_point start{};
  Clock::duration duration{};
};

/// A construct, or a routine that copies.
struct Operation {
  std::uint64_t id = 0;
  const ObservedDevice *device = nullptr;
  /// The return address of the program's call.
  Address caller = 0;
  pid_t thread = 0;
  /// The number of the work stream, on its device.
  unsigned stream = 0;
  bool is_deferred = false;
  /// `left` is when its thread went on, which for `nowait` is before the end.
  Clock::time_point began;
  Clock::time_point left;
  Clock::time_point ended;

  /// Null for a construct.
  const char *routine = nullptr;
  /// The device that a copy between devices reads.
  int source_device = 0;

  // For constructs. The plan's matches and uses are valid from `planned` on.
  ConstructKind kind = ConstructKind::update;
  bool nowait = false;
  bool unified = false;
  /// The construct runs in a queue, where it may have waited behind others.
  bool is_queued = false;
  /// The construct blocked, though FERRY_RUN_AHEAD would have let its thread go on. Known at its end.
  bool could_run_ahead = false;
  const Plan *plan = nullptr;

  // For target regions. The grid is known from the kernel's phase on.
  const char *kernel = nullptr;
  LaunchRequest request;
  unsigned registers = 0;
  /// The launch took the kernel's specialized version.
  bool is_specialized = false;
  Grid grid;

  std::vector<Phase> phases;
  std::vector<Transfer> transfers;

  std::span<const Transfer> transfers_of(const Phase &phase) const {
    return std::span(transfers).subspan(phase.first_transfer, phase.transfer_count);
  }
  const char *location() const { return plan != nullptr ? plan->location : nullptr; }
  /// Without debug information, the place comes from the kernel's name, or else from the caller's address.
  SourcePlace place() const;
  /// "target", "enter data", "omp_target_memcpy"
  const char *name() const;
};

/// A change to memory that the program manages itself, with routines such as `omp_target_alloc`.
struct MemoryEvent {
  enum class Kind : std::uint8_t { allocated, freed, associated, disassociated };

  Kind kind;
  int device;
  /// The size is 0 where it is not known.
  Range memory;
  Address host;
  Address caller;
};

struct ImageEvent {
  int device;
  /// Empty for the executable.
  std::string_view path;
  Bytes image;
  /// Where the library lies in the host's memory. Its start names the image on this device.
  Range library;
};

/// What an observer needs beyond the events. Each need slows the program down.
struct Needs {
  /// Without start times, the durations of short phases are the host's view of them.
  bool durations = false;
  bool start_times = false;
  /// Each construct runs to its end on its own thread, and no download is started ahead of need.
  bool in_step = false;
};

/// Events come from any thread. Those of one operation come in the order below, one at a time.
class Observer {
public:
  Observer() = default;
  FERRY_NO_COPY(Observer);
  virtual ~Observer() = default;

  virtual Needs needs() const { return {}; }
  /// False while it would do nothing with an operation's events.
  virtual bool watches_operations() const { return true; }

  virtual void device_opened(const ObservedDevice & /*device*/) {}
  virtual void image_loaded(const ImageEvent & /*image*/) {}
  /// Names that point into the library are about to dangle.
  virtual void image_unloaded(const ImageEvent & /*image*/) {}
  virtual void memory_changed(const MemoryEvent & /*event*/) {}

  virtual void began(const Operation & /*operation*/) {}
  /// The construct's entries now have their device memory.
  virtual void planned(const Operation & /*operation*/) {}
  virtual void submitting(const Operation & /*operation*/, const Phase & /*phase*/) {}
  virtual void submitted(const Operation & /*operation*/, const Phase & /*phase*/) {}
  /// Comes on the thread that began the operation, which now goes on. For `nowait`, more phases may follow.
  virtual void left(const Operation & /*operation*/) {}
  /// The operation's work is over, but the entries that are `gone` still have their memory.
  virtual void ended(const Operation & /*operation*/) {}
  /// In place of `ended`.
  virtual void failed(const Operation & /*operation*/) {}

  /// The process is exiting. The devices may be gone.
  virtual void finish() {}
};

} // namespace ferry
