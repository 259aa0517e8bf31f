#include "plugin/sharing/shared_name.h"

#include "support/sync/threads.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>
#include <mutex>
#include <set>

namespace ferry {
namespace {

using namespace std::chrono_literals;

/// What a holder sends, together with the listener, the pipe and the memory.
struct Greeting {
  static constexpr std::uint64_t known_version = 1;
  std::uint64_t version = known_version;
  std::uint64_t size = 0;
  std::array<char, 64> device{};
};

struct DescriptorMessage {
  using Descriptors = std::array<int, 3>;

  Greeting greeting;
  iovec body{&greeting, sizeof greeting};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control{};
  msghdr header{nullptr, 0, &body, 1, control.data(), control.size(), 0};
};

class SocketAddress {
public:
  SocketAddress(const char *kind, std::string_view name) {
    constexpr std::size_t longest_name = 80;
    if (name.empty() || name.size() > longest_name)
      refuse(FERRY_ERROR_BAD_NAME, "a name has 1 to {} bytes, and this one has {}", longest_name,
             name.size());
    if (std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 0x7f; }))
      refuse(FERRY_ERROR_BAD_NAME, "a name may not hold a control character");
    const std::string path = fmt::format("ferry/{}/{}/{}", geteuid(), kind, name);
    size_ =
        offsetof(sockaddr_un, sun_path) + 1 + path.copy(address_.sun_path + 1, sizeof address_.sun_path - 1);
  }

  bool bind(int socket) const {
    return ::bind(socket, reinterpret_cast<const sockaddr *>(&address_), size_) == 0;
  }
  bool connect(int socket) const {
    return ::connect(socket, reinterpret_cast<const sockaddr *>(&address_), size_) == 0;
  }

private:
  sockaddr_un address_{AF_UNIX, {}};
  socklen_t size_ = 0;
};

Descriptor make_socket() {
  return {socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "creating a socket"};
}

bool is_same_user(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

/// poll's result for reading `descriptor`; 0 at the deadline.
int await_input(int descriptor, Clock::time_point deadline) {
  for (pollfd watch{descriptor, POLLIN, 0};;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (poll(&watch, 1, static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT32_MAX))) > 0)
      return watch.revents;
    if (Clock::now() >= deadline)
      return 0;
  }
}

std::mutex live_mutex;
auto &live_names = *new std::set<SharedName *>; // guarded by live_mutex

} // namespace

SharedName::SharedName() {
  static std::once_flag hooked;
  std::call_once(hooked, [] {
    pthread_atfork([] { live_mutex.lock(); }, [] { live_mutex.unlock(); }, drop_all_in_child);
  });
  const std::lock_guard lock(live_mutex);
  live_names.insert(this);
}

/// A forked child has no thread to answer openers, so its descriptors would only keep names and memory alive.
void SharedName::drop_all_in_child() {
  for (SharedName *name : live_names)
    for (Descriptor *descriptor : {&name->listener_, &name->status_writer_, &name->contents.memory})
      *descriptor = {};
  live_names.clear();
  live_mutex.unlock();
}

SharedName::~SharedName() {
  if (server_.joinable()) {
    eventfd_write(stop_.get(), 1);
    server_.join();
  }
  const std::lock_guard lock(live_mutex);
  live_names.erase(this);
}

std::unique_ptr<SharedName> SharedName::claim(const char *kind, std::string_view name) {
  const SocketAddress address(kind, name);
  std::unique_ptr<SharedName> self(new SharedName);
  self->listener_ = make_socket();
  if (!address.bind(self->listener_.get())) {
    if (errno == EADDRINUSE)
      return nullptr;
    fail_with_errno("claiming the name");
  }
  if (listen(self->listener_.get(), SOMAXCONN) != 0)
    fail_with_errno("claiming the name");
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    fail_with_errno("creating a pipe");
  self->status_reader_ = {ends[0], "creating a pipe"};
  self->status_writer_ = {ends[1], "creating a pipe"};
  self->is_creator_ = true;
  return self;
}

std::unique_ptr<SharedName> SharedName::find(const char *kind, std::string_view name,
                                             Clock::time_point deadline) {
  const SocketAddress address(kind, name);
  // A name that exists is worth waiting for even with no timeout: its creator may still be allocating.
  const Clock::time_point answer_deadline = std::max(deadline, Clock::now() + 30s);
  std::unique_ptr<SharedName> self(new SharedName);
  for (Backoff backoff(0s);; backoff.pause()) {
    const Descriptor connection = make_socket();
    if (address.connect(connection.get())) {
      if (self->receive(connection.get(), answer_deadline, name))
        return self;
    } else if (errno == ECONNREFUSED || errno == ENOENT) {
      if (Clock::now() >= deadline)
        return nullptr;
      continue;
    } else if (errno != EAGAIN && errno != EINTR) {
      fail_with_errno("looking for the name");
    }
    if (Clock::now() >= answer_deadline)
      refuse(FERRY_ERROR_TIMEOUT, "'{}' exists, but no process that holds it answers", name);
  }
}

/// False if the holder went before it had answered.
bool SharedName::receive(int connection, Clock::time_point deadline, std::string_view name) {
  if (!is_same_user(connection))
    refuse(FERRY_ERROR_PERMISSION, "'{}' is held by another user", name);
  DescriptorMessage message;
  if (await_input(connection, deadline) == 0 || recvmsg(connection, &message.header, MSG_CMSG_CLOEXEC) <= 0)
    return false;
  DescriptorMessage::Descriptors numbers{-1, -1, -1};
  if (const cmsghdr *header = CMSG_FIRSTHDR(&message.header))
    std::memcpy(numbers.data(), CMSG_DATA(header), std::min(header->cmsg_len - CMSG_LEN(0), sizeof numbers));
  errno = EMFILE; // the only reason for which Linux leaves descriptors out
  listener_ = {numbers[0], "receiving file descriptors"};
  status_reader_ = {numbers[1], "receiving file descriptors"};
  contents.memory = {numbers[2], "receiving file descriptors"};
  if (message.greeting.version != Greeting::known_version)
    fail("'{}' was made by another version of Ferry", name);
  message.greeting.device.back() = '\0';
  contents.size = message.greeting.size;
  contents.device = message.greeting.device.data();
  return true;
}

void SharedName::answer() const {
  const int accepted = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
  // Usually another holder has taken the connection. If this process is out of descriptors, it must not spin.
  if (accepted < 0)
    return std::this_thread::sleep_for(errno == EAGAIN ? 0ms : 10ms);
  const Descriptor connection(accepted, "accepting a connection");
  if (!is_same_user(accepted))
    return;
  DescriptorMessage message;
  message.greeting.size = contents.size;
  contents.device.copy(message.greeting.device.data(), message.greeting.device.size() - 1);
  const DescriptorMessage::Descriptors numbers{listener_.get(), status_reader_.get(), contents.memory.get()};
  cmsghdr *header = CMSG_FIRSTHDR(&message.header);
  header->cmsg_len = CMSG_LEN(sizeof numbers);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), numbers.data(), sizeof numbers);
  sendmsg(accepted, &message.header, MSG_NOSIGNAL);
}

void SharedName::run(const std::function<void()> &on_abandoned) const {
  std::array<pollfd, 3> watches{{{stop_.get(), POLLIN, 0},
                                 {listener_.get(), POLLIN, 0},
                                 {on_abandoned ? status_reader_.get() : -1, POLLIN, 0}}};
  auto &[stop, listener, creator] = watches;
  while (stop.revents == 0) {
    if (poll(watches.data(), watches.size(), -1) <= 0)
      continue;
    if (listener.revents != 0)
      answer();
    if (creator.revents == 0)
      continue;
    if ((creator.revents & POLLIN) == 0)
      on_abandoned();
    creator.fd = -1;
  }
}

void SharedName::serve(std::function<void()> on_abandoned) {
  stop_ = {eventfd(0, EFD_CLOEXEC), "creating an event descriptor"};
  server_ = start_thread("ferry-name", [this, abandoned = std::move(on_abandoned)] { run(abandoned); });
}

// The byte is never read, so every holder sees it.
void SharedName::publish() {
  if (!published_.test_and_set() && write(status_writer_.get(), "", 1) != 1)
    fail_with_errno("publishing");
}

SharedName::Creator SharedName::await_creator(Clock::time_point deadline) const {
  const int events = await_input(status_reader_.get(), deadline);
  return events == 0 ? Creator::working : (events & POLLIN) != 0 ? Creator::published : Creator::gone;
}

} // namespace ferry
