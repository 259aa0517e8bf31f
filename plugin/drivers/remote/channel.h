// Frames over a pair of byte streams. Each side first sends a line with its version. After that a frame is a
// zero byte, which is a heartbeat, or a byte of 1, two sizes of 32 bits, a message and its payload.
#pragma once

#include "support/base/range.h"
#include "support/elf/elf_file.h"
#include "support/os/descriptor.h"
#include "support/sync/shared_value.h"
#include "support/sync/waiting.h"

#include <sys/uio.h>

#include <mutex>
#include <vector>

namespace ferry::remote {

constexpr std::size_t protocol_version = 1;

/// After a BrokenChannel or a Violation the channel is of no more use. Neither is an Error, so that no
/// handler takes one for the failure of a single call.
class BrokenChannel : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};
/// The other side has sent what it must not.
class Violation : public BrokenChannel {
public:
  using BrokenChannel::BrokenChannel;
};

template <class... Args>
[[noreturn, gnu::cold]] void violate(fmt::format_string<Args...> text, Args &&...args) {
  throw Violation(fmt::format(text, std::forward<Args>(args)...));
}

/// One thread at a time may read, and any may write.
class Channel {
public:
  /// One side sets `reads_while_blocked`, so that two writers cannot wait for each other. On that side, only
  /// the reading thread may queue and flush.
  Channel(Descriptor input, Descriptor output, bool reads_while_blocked);

  void send_greeting();
  struct Greeting {
    /// Empty if the input has ended, or has had too much other text.
    std::optional<std::size_t> version;
    /// The text that came before the greeting, such as a login banner.
    std::string other_text;
  };
  /// Empty if no greeting has arrived within `patience`.
  std::optional<Greeting> read_greeting(std::optional<Clock::duration> patience);

  /// The frame may be held back until `flush`, but the payload's memory is not used after the call.
  void queue(Bytes message, std::span<const Range> payload = {});
  void flush();
  /// Whether a frame may have been sent in part, by this process or a child that it has forked. Once that
  /// child has died, further bytes would be taken for the rest of the frame.
  bool is_within_frame() const { return *is_within_frame_; }

  /// Whether a frame has begun to arrive. `has_buffered_frame` looks only at the buffer, while `has_frame`
  /// also reads what is available without waiting.
  bool has_buffered_frame();
  bool has_frame();
  /// May return early.
  void await_input(std::optional<Clock::duration> limit = {});
  /// The bytes stay valid until the next call, before which this frame's whole payload must be read.
  Bytes read_message();
  std::size_t payload_left() const { return payload_left_; }
  void read_payload(Range destination);
  /// The string grows only as the bytes arrive, whatever size the frame claims.
  std::string read_whole_payload();
  /// Reads available input into the buffer, without parsing it. False at the end of the input.
  bool take_in();

  /// For any thread. None of these waits.
  void send_heartbeat();
  std::uint64_t bytes_received() const { return received_.load(std::memory_order_relaxed); }
  bool has_unread_input() const;
  int input() const { return input_.get(); }

private:
  /// Returns the number of bytes read, which is 0 if none have arrived. Empty at the end of the input.
  std::optional<std::size_t> receive(Range destination);
  void read_exactly(Range destination);
  // The caller of the next three holds `write_mutex_`.
  /// As `writev`, but it never waits.
  ssize_t try_write(std::span<iovec> parts);
  void write_out(Range more);
  void await_room();

  const Descriptor input_;
  const Descriptor output_;
  const bool reads_while_blocked_;
  const bool reads_socket_;
  const bool writes_to_socket_;

  std::mutex write_mutex_;
  std::vector<char> held_back_;                    // guarded by write_mutex_
  SharedValue<std::atomic<bool>> is_within_frame_; // changed under write_mutex_

  // Only the reading thread uses these.
  std::vector<char> buffer_;
  std::size_t buffer_begin_ = 0;
  std::size_t buffer_end_ = 0;
  std::size_t payload_left_ = 0;
  std::vector<std::byte> message_;

  std::atomic<std::uint64_t> received_{0};
};

} // namespace ferry::remote
