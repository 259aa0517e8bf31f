// The client's end of the protocol.
#pragma once

#include "plugin/drivers/platforms.h"
#include "plugin/drivers/remote/messages.h"
#include "plugin/drivers/remote/transport.h"
#include "plugin/drivers/remote/watchdog.h"
#include "support/base/no_copy.h"

#include <deque>
#include <unordered_map>

namespace ferry::remote {

/// A point in a stream, which the server reports when the stream has passed it.
struct Checkpoint {
  /// The destinations of the downloads since the previous checkpoint. The list grows under the connection's
  /// `send_mutex_`, and is fixed once the checkpoint has been sent.
  std::vector<Range> downloads;
  /// Set before `is_passed`.
  std::exception_ptr failure;
  std::atomic<bool> is_passed{false};
};

/// Thread-safe. Requests are held back until someone waits, so that a construct goes in one piece. Whoever
/// waits reads the server's notices, and so no other thread has to be woken.
class Connection {
public:
  /// Throws if there is no server of this protocol version. Later failures of the channel go to `on_loss`.
  Connection(const std::string &address, Machine::LossHandler on_loss);
  FERRY_NO_COPY(Connection);
  ~Connection() { announce_exit(); }

  /// Tells the server that the end of the connection will be no error. It does nothing in a forked child.
  void announce_exit() noexcept;

  const std::string &machine_name() const { return machine_name_; }

  class Reply {
  public:
    const wire::Reply *operator->() const {
      return flatbuffers::GetRoot<wire::Notice>(bytes_.data())->body_as_Reply();
    }

  private:
    friend Connection;
    std::vector<std::byte> bytes_;
  };

  /// `create` is one of the schema's functions. A call rethrows any error of the server's driver.
  template <class Create, class... Fields> Reply call(Create create, const Fields &...fields) {
    return call_with({}, create, fields...);
  }
  template <class Create, class... Fields>
  Reply call_with(Range payload, Create create, const Fields &...fields) {
    std::unique_lock lock(send_mutex_);
    builder_.Clear();
    return complete_call(finish_request(builder_, create(builder_, fields...)), payload, std::move(lock));
  }
  /// For a request that gets no reply, and is not a stream's.
  template <class Create, class... Fields> void send(Create create, const Fields &...fields) {
    const std::lock_guard lock(send_mutex_);
    builder_.Clear();
    queue(finish_request(builder_, create(builder_, fields...)), {});
    flush_locked();
  }

  /// The host's side of a stream's request.
  struct HostSide {
    std::span<const Range> uploads;
    std::span<const Range> downloads;
  };
  template <class Create, class... Fields>
  void enqueue(Handle stream, HostSide host, Create create, const Fields &...fields) {
    const std::lock_guard lock(send_mutex_);
    builder_.Clear();
    queue(finish_request(builder_, create(builder_, stream, fields...)), host.uploads);
    note_work(stream, host);
  }
  /// Stores the value once the server says that the stream has come this far.
  void enqueue_count(Handle stream, Address count, std::uint32_t value);

  /// A checkpoint after the stream's work so far, or null if there has been none. The next flush sends it.
  std::shared_ptr<const Checkpoint> checkpoint(Handle stream);
  /// Forgets a stream whose last checkpoint has passed.
  void forget_stream(Handle stream);

  void flush();
  /// `has_passed` does not wait for the server. Both functions throw the checkpoint's failure, if it has one.
  bool has_passed(const Checkpoint &checkpoint);
  void wait_for(const Checkpoint &checkpoint);

  struct RingContents {
    std::vector<MessageRing::Words> messages;
    bool has_overflowed = false;
  };
  /// What has arrived for the ring since the previous call.
  RingContents take_ring_contents(Handle ring);

private:
  struct PendingCall {
    Reply reply;
    std::atomic<bool> is_answered{false};
  };
  /// The sending side of a stream.
  struct Sender {
    /// `last` was sent most recently. `open` is null unless the stream has been given work since then.
    std::shared_ptr<Checkpoint> open;
    std::shared_ptr<Checkpoint> last;
    std::size_t bytes_moved = 0;
    bool is_wanted = false;
  };
  /// The receiving side.
  struct Receiver {
    std::deque<std::shared_ptr<Checkpoint>> checkpoints;
    std::deque<std::pair<Address, std::uint32_t>> counts;
    std::uint32_t counts_stored = 0;
  };

  void shake_hands();

  // The caller holds `send_mutex_`.
  void queue(Bytes request, std::span<const Range> payload);
  void note_work(Handle stream, HostSide host);
  void send_checkpoint(Handle stream, Sender &sender);
  void flush_locked();
  Reply complete_call(Bytes request, Range payload, std::unique_lock<std::mutex> lock);

  void wait_for(const std::atomic<bool> &flag);
  /// Handles the notices that have arrived. If `unless` is given and not yet set, it first sleeps until there
  /// is input. False if another thread is reading, or if there is neither a notice nor an `unless`.
  bool receive(const std::atomic<bool> *unless = nullptr);
  // The caller holds `receive_mutex_`.
  void handle_notice();
  void handle(const wire::Passed &passed);
  void handle(const wire::RingMessages &notice);

  /// The caller does not hold `receive_mutex_`.
  [[noreturn]] void read_last_notices();
  [[noreturn]] void lose(const std::string &reason);

  const std::string address_;
  const pid_t process_ = getpid();
  Transport transport_;
  Channel channel_;
  /// Null until the handshake is over.
  Machine::LossHandler on_loss_ = nullptr;
  std::string machine_name_;

  // The locks are taken in this order.
  std::mutex send_mutex_;
  Builder builder_;                            // guarded by send_mutex_
  std::unordered_map<Handle, Sender> senders_; // guarded by send_mutex_
  /// The streams whose open checkpoint may have to be sent with the next flush.
  std::vector<Handle> wanted_;          // guarded by send_mutex_
  std::atomic<bool> holds_back_{false}; // changed under send_mutex_

  /// Held by whoever reads the channel.
  std::mutex receive_mutex_;

  std::mutex pending_mutex_;
  std::deque<PendingCall *> calls_;                // guarded by pending_mutex_
  std::unordered_map<Handle, Receiver> receivers_; // guarded by pending_mutex_
  std::unordered_map<Handle, RingContents> rings_; // guarded by pending_mutex_

  /// Held by the thread that reports the loss of the connection.
  std::mutex loss_mutex_;
  std::optional<Watchdog> watchdog_;
};

} // namespace ferry::remote
