#include "plugin/drivers/remote/transport.h"

#include "support/os/process.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

namespace ferry::remote {
namespace {

Descriptor connect_socket(const std::string &path) {
  const sockaddr_un address = socket_address(path);
  Descriptor end(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "making a socket");
  if (connect(end.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0) {
    const int cause = errno;
    fail("{}{}", std::generic_category().message(cause),
         cause == EACCES ? note("a server serves only the user who has started it")
                         : help(fmt::format("start 'ferry serve --socket {}' where the device is", path)));
  }
  return end;
}

} // namespace

sockaddr_un socket_address(const std::string &path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path)
    fail("the path of a socket must have 1 to {} bytes", sizeof address.sun_path - 1);
  path.copy(address.sun_path, path.size());
  return address;
}

Transport::Transport(const std::string &address) {
  constexpr std::string_view prefix = "unix:";
  std::error_code ignored;
  if (address.starts_with(prefix) || std::filesystem::is_socket(address, ignored)) {
    socket_ = connect_socket(address.substr(address.starts_with(prefix) ? prefix.size() : 0));
    return;
  }
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_with_errno("making a socket");
  socket_ = Descriptor(ends[0], "making a socket");
  const Descriptor far_end(ends[1], "making a socket");
  // A terminal's signals are for the program, which may handle them. The command ends with its input.
  command_ = start_process({"/bin/sh", "-c", "trap '' INT QUIT; " + address},
                           {.input = far_end.get(), .output = far_end.get()});
}

Transport::~Transport() {
  shutdown(socket_.get(), SHUT_RDWR);
  describe_end();
  if (command_ == 0)
    return;
  kill(command_, SIGKILL);
  waitpid(command_, nullptr, 0);
}

std::string Transport::describe_end() {
  for (int attempt = 0; attempt < 200 && command_ != 0; ++attempt) {
    int status = 0;
    const pid_t ended = waitpid(command_, &status, WNOHANG);
    if (ended != 0)
      command_ = 0;
    if (ended > 0)
      return "the command " + describe_exit(status);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return {};
}

} // namespace ferry::remote
