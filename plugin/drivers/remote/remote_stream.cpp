#include "plugin/drivers/remote/remote_stream.h"

namespace ferry::remote {
namespace {

Handle create_object(Client &client, Handle device, wire::Object object) {
  return client.connection.call(wire::CreateCreate, device, object)->number();
}

/// The checkpoint after an event's or a timer's latest record.
class Recorded : public Proxy {
public:
  using Proxy::Proxy;

  std::shared_ptr<const Checkpoint> checkpoint() {
    const std::lock_guard lock(lock_);
    return checkpoint_;
  }
  void record_in(Handle stream) {
    connection.enqueue(stream, {}, wire::CreateRecord, handle);
    std::shared_ptr<const Checkpoint> next = connection.checkpoint(stream);
    const std::lock_guard lock(lock_);
    checkpoint_.swap(next);
  }

private:
  SpinLock lock_;
  std::shared_ptr<const Checkpoint> checkpoint_; // guarded by lock_
};

class RemoteEvent final : public Event, public Recorded {
public:
  using Recorded::Recorded;

  bool passed() override {
    const auto point = checkpoint();
    return !point || connection.has_passed(*point);
  }
};

class RemoteTimer final : public Timer, public Recorded {
public:
  using Recorded::Recorded;

  std::chrono::nanoseconds since(Timer &other) override {
    auto &earlier = static_cast<RemoteTimer &>(other);
    // The server must not wait, as it handles one request at a time.
    for (const auto &point : {earlier.checkpoint(), checkpoint()})
      if (point)
        connection.wait_for(*point);
    return std::chrono::nanoseconds(
        connection.call(wire::CreateAskElapsed, earlier.handle, handle)->number());
  }
};

class RemoteStream final : public Stream, Proxy {
public:
  using Proxy::Proxy;
  ~RemoteStream() override {
    try {
      RemoteStream::synchronize();
    } catch (const Error &) { // NOLINT(bugprone-empty-catch): a failed stream has finished too
    }
    connection.forget_stream(handle);
  }

  void copy(const CopyRun &run) override {
    const bool to_device = client.device_memory.find(run.to).has_value();
    if (to_device && client.device_memory.find(run.from))
      connection.enqueue(handle, {}, wire::CreateCopy, run.to, run.from, run.size);
    else
      copy_staged(to_device ? Direction::to_device : Direction::to_host, {&run, 1});
  }

  void copy_staged(Direction direction, std::span<const CopyRun> runs) override {
    const bool is_upload = direction == Direction::to_device;
    for (const CopyRun &run : runs)
      client.refuse_pinned(is_upload ? run.to : run.from);
    std::size_t room = largest_transfer;
    const auto send = [&] {
      if (!device_runs_.empty())
        connection.enqueue(handle, host_side(direction, host_runs_), wire::CreateTransferDirect, is_upload,
                           &device_runs_);
      device_runs_.clear();
      host_runs_.clear();
      room = largest_transfer;
    };
    for (const CopyRun &run : runs)
      for (std::size_t done = 0; done < run.size;) {
        const std::size_t size = std::min(run.size - done, room);
        device_runs_.emplace_back((is_upload ? run.to : run.from) + done, size);
        host_runs_.push_back({(is_upload ? run.from : run.to) + done, size});
        done += size;
        room -= size;
        if (room == 0 || host_runs_.size() == most_runs)
          send();
      }
    send();
  }

  void copy_strided(const StridedCopy &copy, Range window) override {
    send_strided(wire::Sides::on_device, copy, window, {});
  }

  void copy_strided_staged(Direction direction, const StridedCopy &copy, Range window,
                           Address stage) override {
    for (std::size_t done = 0; done < window.size; done += largest_transfer) {
      const Range host{stage + done, std::min(window.size - done, largest_transfer)};
      send_strided(direction == Direction::to_device ? wire::Sides::upload : wire::Sides::download, copy,
                   {window.begin + done, host.size}, host_side(direction, {&host, 1}));
    }
  }

  void fill(Range range, std::uint8_t value) override {
    client.refuse_pinned(range.begin);
    const wire::Span span = to_span(range);
    connection.enqueue(handle, {}, wire::CreateFill, &span, value);
  }

  void launch(const Function &function, const Grid &grid, std::span<const std::uint64_t> arguments) override {
    for (const Address argument : arguments)
      client.refuse_pinned(argument);
    const wire::Extent blocks(grid.blocks[0], grid.blocks[1], grid.blocks[2]);
    const wire::Extent threads(grid.threads[0], grid.threads[1], grid.threads[2]);
    connection.enqueue(handle, {}, [&](Builder &builder, Handle stream) {
      return wire::CreateLaunch(builder, stream, address_of(function.handle), &blocks, &threads,
                                grid.shared_bytes, builder.CreateVector(arguments.data(), arguments.size()));
    });
  }

  void record(Event &event) override { static_cast<RemoteEvent &>(event).record_in(handle); }
  void record(Timer &timer) override { static_cast<RemoteTimer &>(timer).record_in(handle); }
  void wait(Event &event) override {
    connection.enqueue(handle, {}, wire::CreateWait, static_cast<RemoteEvent &>(event).handle);
  }

  void write_count(Address count, std::uint32_t value) override {
    connection.enqueue_count(handle, count, value);
  }
  void wait_for_count(Address /*count*/, std::uint32_t /*value*/) override {
    fail("a remote device cannot wait for another process");
  }

  void flush() override { connection.flush(); }

  void synchronize() override {
    if (const auto end = connection.checkpoint(handle))
      connection.wait_for(*end);
  }
  bool finishes_within(std::chrono::nanoseconds patience) override {
    const auto end = connection.checkpoint(handle);
    return !end || spin_until(patience, [&] { return connection.has_passed(*end); });
  }

private:
  static Connection::HostSide host_side(Direction direction, std::span<const Range> parts) {
    return direction == Direction::to_device ? Connection::HostSide{.uploads = parts}
                                             : Connection::HostSide{.downloads = parts};
  }

  void send_strided(wire::Sides sides, const StridedCopy &copy, Range window, Connection::HostSide host) {
    if (sides != wire::Sides::download)
      client.refuse_pinned(copy.to);
    if (sides != wire::Sides::upload)
      client.refuse_pinned(copy.from);
    std::vector<wire::Axis> axes;
    axes.reserve(copy.rank);
    for (const StridedCopy::Axis &axis : std::span(copy.axes, copy.rank))
      axes.emplace_back(axis.count, axis.to_stride, axis.from_stride);
    const wire::Span span = to_span(window);
    connection.enqueue(handle, host, wire::CreateCopyStridedDirect, sides, copy.to, copy.from, copy.row_bytes,
                       &axes, &span);
  }

  std::vector<wire::Span> device_runs_;
  std::vector<Range> host_runs_;
};

} // namespace

std::unique_ptr<Stream> make_stream(Client &client, Handle device) {
  return std::make_unique<RemoteStream>(client, create_object(client, device, wire::Object::stream));
}
std::unique_ptr<Event> make_event(Client &client, Handle device) {
  const Handle event = client.next_event++;
  client.connection.send(wire::CreateAddEvent, device, event);
  return std::make_unique<RemoteEvent>(client, event);
}
std::unique_ptr<Timer> make_timer(Client &client, Handle device) {
  return std::make_unique<RemoteTimer>(client, create_object(client, device, wire::Object::timer));
}

} // namespace ferry::remote
