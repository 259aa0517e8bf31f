#include "runtime/observers/trace.h"

#include "support/base/json.h"
#include "support/os/job.h"
#include "support/os/output_file.h"

#include <unistd.h>

#include <set>
#include <system_error>

namespace ferry {
namespace {

/// A JSON document that is whole after every append: each write puts new events and a new ending over the
/// old ending. Nothing is buffered, so a crash loses no finished operation.
class TraceFile {
public:
  explicit TraceFile(const std::string &pattern) : file_(pattern), descriptor_(file_.descriptor.get()) {
    if (descriptor_ >= 0)
      std::ignore = ftruncate(descriptor_, 0);
  }

  /// After a failure it warns, keeps what it had, and takes no more.
  bool append(std::string text) {
    if (broken_)
      return false;
    const auto size = static_cast<off_t>(text.size());
    if (descriptor_ >= 0 && write_at_end(text.append(ending))) {
      length_ += size;
      return true;
    }
    broken_ = true;
    print_warning(fmt::format("cannot write the trace to '{}': {}", file_.path,
                              std::generic_category().message(descriptor_ >= 0 ? errno : file_.error)));
    if (length_ != 0 && ftruncate(descriptor_, length_) == 0)
      write_at_end(ending);
    return false;
  }

private:
  static constexpr std::string_view ending = "\n]}\n";

  bool write_at_end(std::string_view text) const {
    for (off_t at = length_; !text.empty();) {
      const ssize_t written = pwrite(descriptor_, text.data(), text.size(), at);
      if (written < 0 && errno != EINTR)
        return false;
      at += std::max<ssize_t>(written, 0);
      text.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return true;
  }

  const OutputFile file_;
  const int descriptor_;
  off_t length_ = 0;
  bool broken_ = false;
};

double microseconds(Clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

/// The names of the first few variables.
std::string name_transfers(std::span<const Transfer> transfers) {
  constexpr std::size_t most_names = 4;
  std::string names;
  for (const Transfer &transfer : transfers.first(std::min(transfers.size(), most_names)))
    if (const std::string name = read_expression(transfer.name); !name.empty())
      names += (names.empty() ? " " : ", ") + name;
  return transfers.size() > most_names && !names.empty() ? names + ", ..." : names;
}

class Trace final : public Observer {
public:
  explicit Trace(const std::string &pattern) : file_(pattern) {}

  bool start() {
    const auto rank = job_place().rank;
    const std::string name = program_invocation_short_name + (rank ? fmt::format(", rank {}", *rank) : "");
    const Json event{{"ph", "M"}, {"name", "process_name"}, {"pid", process_}, {"args", {{"name", name}}}};
    return file_.append("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" + to_text(event));
  }

private:
  Needs needs() const override { return {.start_times = true}; }

  void ended(const Operation &operation) override {
    const SourcePlace place = operation.place();
    std::string text = host_slice(operation, place, "");
    for (const Phase &phase : operation.phases)
      text += device_slice(operation, place, phase);
    write(operation, text);
  }

  void failed(const Operation &operation) override {
    write(operation, host_slice(operation, operation.place(), "failed "));
  }

  /// A stream's track number is above every thread id that Linux gives, so it is never a thread's track.
  static long track_of_stream(const Operation &operation) {
    return (1L << 24U) * (operation.device->number + 1) + operation.stream;
  }

  std::string slice(long track, const char *category, const std::string &name, Clock::time_point start,
                    Clock::duration duration, const Json &arguments) const {
    return ",\n" + to_text({{"ph", "X"},
                            {"pid", process_},
                            {"tid", track},
                            {"cat", category},
                            {"name", name},
                            {"ts", microseconds(start.time_since_epoch())},
                            {"dur", microseconds(duration)},
                            {"args", arguments}});
  }

  std::string host_slice(const Operation &operation, const SourcePlace &place, const char *outcome) const {
    return slice(operation.thread, "host",
                 fmt::format("{}{} {}", outcome, operation.name(), place.describe()), operation.began,
                 operation.left - operation.began,
                 {{"operation", operation.id},
                  {"device", operation.device->number},
                  {"function", place.function},
                  {"nowait", operation.nowait}});
  }

  std::string device_slice(const Operation &operation, const SourcePlace &place, const Phase &phase) const {
    constexpr std::array categories{"upload", "kernel", "download", "copy", "migration"};
    const char *category = categories.at(static_cast<std::size_t>(phase.kind));
    std::string name = category;
    Json arguments{{"operation", operation.id}, {"place", place.describe()}};
    if (phase.kind == Phase::Kind::kernel) {
      name = fmt::format("{}:{}", place.function, place.line);
      arguments["blocks"] = operation.grid.blocks;
      arguments["threads"] = operation.grid.threads;
      arguments["registers"] = operation.registers;
    } else {
      name += name_transfers(operation.transfers_of(phase));
      arguments["bytes"] = phase.bytes;
    }
    // The device's clock is matched to the host's only within microseconds, so the phase is moved to lie
    // between the operation's start and end, which are known exactly.
    const Clock::time_point start =
        std::max(operation.began, std::min(phase.start, operation.ended - phase.duration));
    return slice(track_of_stream(operation), category, name, start, phase.duration, arguments);
  }

  void write(const Operation &operation, std::string text) {
    const std::lock_guard lock(mutex_);
    if (named_streams_.insert(track_of_stream(operation)).second)
      text += ",\n" + to_text({{"ph", "M"},
                               {"name", "thread_name"},
                               {"pid", process_},
                               {"tid", track_of_stream(operation)},
                               {"args",
                                {{"name", fmt::format("device {} stream {}", operation.device->number,
                                                      operation.stream)}}}});
    file_.append(std::move(text));
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  TraceFile file_;               // guarded by mutex_
  std::set<long> named_streams_; // guarded by mutex_
};

} // namespace

std::unique_ptr<Observer> make_trace(const std::string &pattern) {
  auto trace = std::make_unique<Trace>(pattern);
  return trace->start() ? std::move(trace) : nullptr;
}

} // namespace ferry
