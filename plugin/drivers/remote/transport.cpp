#include "plugin/drivers/remote/transport.h"

#include "support/os/process.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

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

/// Returns the other end.
Descriptor make_socket_pair(Descriptor &own) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_with_errno("making a socket");
  own = Descriptor(ends[0], "making a socket");
  return {ends[1], "making a socket"};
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
  const Descriptor far_end = make_socket_pair(socket_);
  const Descriptor far_reports = make_socket_pair(reports_);
  // A terminal's signals are for the program, which may handle them. The command ends with its input. It is
  // not to be a child either, which the program's `wait` would wait for.
  constexpr const char *script = R"(trap '' INT QUIT TSTP; exec 3>&1 4<&0
    { read -r go <&3; /bin/sh -c "$1" <&4 >&4 3>&- 4>&-; echo $? >&3; } & echo $!)";
  run_process({"/bin/sh", "-c", script, "sh", address},
              {.input = far_end.get(), .output = far_reports.get()});
  shell_ = read_report().value_or(0);
  send(reports_.get(), "\n", 1, MSG_NOSIGNAL);
}

Transport::~Transport() {
  shutdown(socket_.get(), SHUT_RDWR);
  describe_end();
  if (shell_ != 0)
    kill(shell_, SIGKILL);
}

/// Empty unless a number comes within a second.
std::optional<int> Transport::read_report() {
  pollfd end{reports_.get(), POLLIN};
  std::array<char, 32> text{};
  if (poll(&end, 1, 1000) <= 0 || read(reports_.get(), text.data(), text.size() - 1) <= 0)
    return std::nullopt;
  return std::atoi(text.data());
}

std::string Transport::describe_end() {
  const std::optional<int> status = shell_ != 0 ? read_report() : std::nullopt;
  if (!status)
    return {};
  shell_ = 0;
  constexpr int first_for_signal = 128;
  return "the command " + describe_exit(*status > first_for_signal && *status < first_for_signal + NSIG
                                            ? *status - first_for_signal
                                            : W_EXITCODE(*status, 0));
}

} // namespace ferry::remote
