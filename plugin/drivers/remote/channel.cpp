#include "plugin/drivers/remote/channel.h"

#include "support/base/values.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <cstring>

namespace ferry::remote {
namespace {

/// This line keeps its form in every version.
constexpr std::string_view greeting_start = "ferry-remote-protocol ";
constexpr std::size_t longest_banner = 64 * kib;

constexpr char heartbeat = 0;
constexpr char message_follows = 1;
struct [[gnu::packed]] FrameHead {
  char kind;
  std::uint32_t message_size;
  std::uint32_t payload_size;
};
constexpr std::size_t largest_message = 16 * mib;
constexpr std::size_t largest_backlog = gib;

/// Larger data bypasses the buffers: it is sent straight from its source, or read into its destination.
constexpr std::size_t buffer_size = 64 * kib;

bool is_socket(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
}

/// Each call fails harmlessly on the wrong kind of file.
void prepare_for_bulk(int descriptor) {
  const int size = mib;
  // Other commands of a pipeline may share a socket, and expect it to block.
  if (!is_socket(descriptor))
    fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK);
  fcntl(descriptor, F_SETPIPE_SZ, size);
  setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
}

[[noreturn]] void lose_channel() { throw BrokenChannel("it was closed"); }

} // namespace

Channel::Channel(Descriptor input, Descriptor output, bool reads_while_blocked)
    : input_(std::move(input)), output_(std::move(output)), reads_while_blocked_(reads_while_blocked),
      reads_socket_(is_socket(input_.get())), writes_to_socket_(is_socket(output_.get())) {
  prepare_for_bulk(input_.get());
  prepare_for_bulk(output_.get());
}

void Channel::send_greeting() {
  const std::string line = fmt::format("{}{}\n", greeting_start, protocol_version);
  const std::lock_guard lock(write_mutex_);
  write_out({address_of(line.data()), line.size()});
  *is_within_frame_ = false;
}

std::optional<Channel::Greeting> Channel::read_greeting(std::optional<Clock::duration> patience) {
  for (const Clock::time_point start = Clock::now(); !patience || Clock::now() - start < *patience;
       await_input(patience)) {
    const bool is_open = take_in();
    const std::string_view text(buffer_.data(), buffer_end_);
    const std::size_t at = text.find(greeting_start);
    const std::size_t end = text.find('\n', at);
    if (end != std::string_view::npos) {
      buffer_begin_ = end + 1;
      const std::string_view number = text.substr(0, end).substr(at + greeting_start.size());
      // A terminal has turned the line's end into two bytes, and would change the frames too.
      if (number.ends_with('\r'))
        violate("it passes through a terminal, which changes bytes");
      return Greeting{parse_count(number), std::string(text.substr(0, at))};
    }
    if (!is_open || text.size() > longest_banner)
      return Greeting{std::nullopt, std::string(text)};
  }
  return std::nullopt;
}

void Channel::queue(Bytes message, std::span<const Range> payload) {
  FrameHead head{message_follows, static_cast<std::uint32_t>(message.size()), 0};
  for (const Range part : payload)
    head.payload_size += part.size;
  const auto add = [this](Range part) {
    if (held_back_.size() + part.size > 2 * buffer_size || part.size > buffer_size)
      return write_out(part);
    held_back_.insert(held_back_.end(), pointer_to<char>(part.begin), pointer_to<char>(part.end()));
  };
  const std::lock_guard lock(write_mutex_);
  add({address_of(&head), sizeof head});
  add({address_of(message.data()), message.size()});
  for (const Range part : payload)
    add(part);
}

void Channel::flush() {
  const std::lock_guard lock(write_mutex_);
  write_out({});
  *is_within_frame_ = false;
}

ssize_t Channel::try_write(std::span<iovec> parts) {
  const msghdr header{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  // A client's streams are sockets, since the program's SIGPIPE is not Ferry's to ignore.
  return writes_to_socket_ ? sendmsg(output_.get(), &header, MSG_NOSIGNAL | MSG_DONTWAIT)
                           : writev(output_.get(), parts.data(), static_cast<int>(parts.size()));
}

void Channel::write_out(Range more) {
  std::array parts{iovec{held_back_.data(), held_back_.size()}, iovec{pointer_to(more.begin), more.size}};
  while (parts[0].iov_len + parts[1].iov_len != 0) {
    *is_within_frame_ = true;
    ssize_t sent = try_write(parts);
    if (sent < 0 && errno != EAGAIN && errno != EINTR)
      lose_channel();
    if (sent < 0)
      await_room();
    for (iovec &part : parts) {
      const auto done = std::clamp<ssize_t>(sent, 0, static_cast<ssize_t>(part.iov_len));
      part = {pointer_to(address_of(part.iov_base) + done), part.iov_len - done};
      sent -= done;
    }
  }
  held_back_.clear();
}

void Channel::await_room() {
  std::array ends{pollfd{output_.get(), POLLOUT}, pollfd{input_.get(), POLLIN}};
  poll(ends.data(), reads_while_blocked_ ? 2 : 1, -1);
  if (ends[1].revents != 0 && !take_in())
    lose_channel();
}

void Channel::send_heartbeat() {
  const std::unique_lock lock(write_mutex_, std::try_to_lock);
  if (!lock)
    return;
  // What is held back may be the rest of a frame, so it goes in place of a heartbeat.
  *is_within_frame_ = !held_back_.empty();
  if (held_back_.empty())
    held_back_.push_back(heartbeat);
  iovec part{held_back_.data(), held_back_.size()};
  const ssize_t sent = try_write({&part, 1});
  if (sent > 0)
    held_back_.erase(held_back_.begin(), held_back_.begin() + sent);
  if (held_back_.empty())
    *is_within_frame_ = false;
}

std::optional<std::size_t> Channel::receive(Range destination) {
  const ssize_t size = reads_socket_
                           ? recv(input_.get(), pointer_to(destination.begin), destination.size, MSG_DONTWAIT)
                           : read(input_.get(), pointer_to(destination.begin), destination.size);
  if (size < 0 && (errno == EAGAIN || errno == EINTR))
    return 0;
  if (size < 0 && errno == EFAULT)
    throw BrokenChannel("a download goes to memory that cannot be written");
  if (size <= 0)
    return std::nullopt;
  received_.fetch_add(size, std::memory_order_relaxed);
  return size;
}

bool Channel::take_in() {
  if (buffer_begin_ == buffer_end_)
    buffer_begin_ = buffer_end_ = 0;
  if (buffer_end_ > largest_backlog)
    violate("it sends without reading what it is sent");
  if (buffer_.size() < buffer_end_ + buffer_size)
    buffer_.resize(buffer_end_ + buffer_size);
  const std::optional<std::size_t> size = receive({address_of(&buffer_[buffer_end_]), buffer_size});
  buffer_end_ += size.value_or(0);
  return size.has_value();
}

bool Channel::has_buffered_frame() {
  if (payload_left_ != 0)
    violate("a message has {} bytes of payload too many", payload_left_);
  while (buffer_begin_ != buffer_end_ && buffer_[buffer_begin_] == heartbeat)
    ++buffer_begin_;
  return buffer_begin_ != buffer_end_;
}

bool Channel::has_frame() {
  if (has_buffered_frame())
    return true;
  if (!take_in())
    lose_channel();
  return has_buffered_frame();
}

bool Channel::has_unread_input() const {
  int size = 0;
  return ioctl(input_.get(), FIONREAD, &size) == 0 && size > 0;
}

void Channel::await_input(std::optional<Clock::duration> limit) {
  using namespace std::chrono_literals;
  const std::chrono::nanoseconds time = limit.value_or(0s);
  const timespec timeout{time / 1s, (time % 1s).count()};
  pollfd end{input_.get(), POLLIN};
  ppoll(&end, 1, limit ? &timeout : nullptr, nullptr);
}

void Channel::read_exactly(Range destination) {
  for (Range rest = destination; rest.size != 0;) {
    std::size_t size = std::min(rest.size, buffer_end_ - buffer_begin_);
    if (size != 0) {
      std::memcpy(pointer_to(rest.begin), &buffer_[buffer_begin_], size);
      buffer_begin_ += size;
    } else if (rest.size >= buffer_size / 4) {
      const std::optional<std::size_t> arrived = receive(rest);
      if (!arrived)
        lose_channel();
      if ((size = *arrived) == 0)
        await_input();
    } else {
      if (!take_in())
        lose_channel();
      if (buffer_begin_ == buffer_end_)
        await_input();
    }
    rest = {rest.begin + size, rest.size - size};
  }
}

Bytes Channel::read_message() {
  while (!has_frame())
    await_input();
  FrameHead head{};
  if (buffer_[buffer_begin_] == message_follows)
    read_exactly({address_of(&head), sizeof head});
  if (head.kind != message_follows || head.message_size > largest_message)
    violate("it carries bytes that are not Ferry's");
  message_.resize(head.message_size);
  read_exactly({address_of(message_.data()), message_.size()});
  payload_left_ = head.payload_size;
  return message_;
}

void Channel::read_payload(Range destination) {
  if (destination.size > payload_left_)
    violate("a message's payload is too short");
  payload_left_ -= destination.size;
  read_exactly(destination);
}

std::string Channel::read_whole_payload() {
  std::string bytes;
  while (const std::size_t size = std::min(payload_left_, mib)) {
    bytes.resize(bytes.size() + size);
    read_payload({address_of(&bytes[bytes.size() - size]), size});
  }
  return bytes;
}

} // namespace ferry::remote
