#include "utils/ferry/serve.h"

#include "plugin/drivers/remote/addresses.h"
#include "plugin/drivers/remote/server/server.h"
#include "plugin/drivers/remote/transport.h"
#include "plugin/drivers/remote/watchdog.h"
#include "support/os/process.h"
#include "utils/ferry/installation.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

namespace ferry {
namespace {

using namespace remote;

/// How the child that serves a client has ended. `unknown` means a crash, or a kernel's call to `exit`.
enum class Ending : std::uint8_t { unknown, orderly, vanished, silent, violation };
struct ChildExit {
  std::atomic<Ending> ending;
  std::array<char, 512> reason;
};

/// Forks a child that is killed when this process ends. Returns 0 in the child.
pid_t fork_dependent() {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0)
    fail_with_errno("starting a process");
  if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
    _exit(1);
  return child;
}

/// Ends the process without unwinding, which frees everything even if a kernel never finishes.
[[noreturn]] void work(Channel &channel, CapturedOutput &output, ChildExit &child_exit) {
  const auto end = [&child_exit](Ending ending, std::string_view reason = {}) {
    reason.copy(child_exit.reason.data(), child_exit.reason.size() - 1);
    child_exit.ending = ending;
    _exit(0);
  };
  output.redirect();
  confine_to_window();
  const std::unique_ptr<Machine> machine = local_machine(library_folder());
  Server server(channel, *machine, &output);
  std::optional<Watchdog> watchdog;
  // A peer that leaves before this is set is no failure: it has only probed for a server, or has already told
  // its user that the versions differ.
  bool has_client = false;
  const auto end_as_closed = [&] {
    end(has_client && !server.is_client_exiting() ? Ending::vanished : Ending::orderly);
  };
  try {
    channel.send_greeting();
    const std::optional<Channel::Greeting> greeting = channel.read_greeting(std::chrono::minutes(1));
    if (greeting && !greeting->version && greeting->other_text.empty())
      end_as_closed();
    if (!greeting || greeting->version != protocol_version)
      violate("it is not a client of version {} of the protocol", protocol_version);
    const Hello hello = server.accept();
    has_client = true;
    // Nothing has read the settings yet.
    for (const char *name : forwarded_settings)
      unsetenv(name);
    for (const auto &[name, value] : hello.settings)
      setenv(name.c_str(), value.c_str(), 1);
    const auto on_close = [&] {
      // The server gets time to read the last requests, which say whether the client is exiting normally.
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      end_as_closed();
    };
    watchdog.emplace(channel, hello.timeout_seconds,
                     Watchdog::Actions{[] {}, on_close, [&] { end(Ending::silent); }});
    server.run();
  } catch (const Violation &violation) {
    end(Ending::violation, violation.what());
  } catch (const BrokenChannel &) {
    end_as_closed();
  }
  std::abort();
}

/// A child does the work, so that this process can report why the child has ended. `name` is the prefix of
/// such a report, and is empty if this process's errors reach the client's user anyway.
int serve_client(Descriptor input, Descriptor output, const std::string &name) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  Channel channel(std::move(input), std::move(output), /*reads_while_blocked=*/true);
  CapturedOutput captured;
  const SharedValue<ChildExit> child_exit;
  const pid_t worker = fork_dependent();
  if (worker == 0)
    work(channel, captured, *child_exit);
  int status = 0;
  while (waitpid(worker, &status, 0) < 0 && errno == EINTR) {
  }

  const Ending ending = (*child_exit).ending;
  if (ending == Ending::orderly)
    return 0;
  const std::string reason =
      ending == Ending::vanished ? "the client has gone without closing the connection"
      : ending == Ending::silent ? "the client has been silent for longer than FERRY_REMOTE_TIMEOUT"
      : ending == Ending::violation
          ? fmt::format("the server has refused the client: {}", (*child_exit).reason.data())
          : "the server's process " + describe_exit(status);
  bool is_told = ending == Ending::vanished;
  if (!is_told && !channel.is_within_frame()) {
    // The client may never read the goodbye, so the alarm ends a write that blocks.
    alarm(5);
    is_told = say_goodbye(channel, captured, reason) && ending != Ending::silent;
  }
  if (!name.empty() || !is_told)
    print_error(name + reason);
  return 1;
}

/// For the signal handler.
sockaddr_un listening_address;

void remove_socket(int signal) {
  unlink(listening_address.sun_path);
  std::signal(signal, SIG_DFL);
  raise(signal);
}

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP};

Descriptor listen_at(const std::string &path) {
  listening_address = socket_address(path);
  const auto *address = reinterpret_cast<const sockaddr *>(&listening_address);
  const auto make_socket = [] {
    return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "making a socket");
  };
  if (struct stat status{}; lstat(path.c_str(), &status) == 0) {
    if (!S_ISSOCK(status.st_mode))
      fail("'{}' exists and is not a socket", path);
    if (connect(make_socket().get(), address, sizeof listening_address) == 0)
      fail("a server is at '{}' already", path);
    // A server that was killed has left the socket behind.
    if (errno == ECONNREFUSED)
      unlink(path.c_str());
  }
  Descriptor listener = make_socket();
  const mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
  if (bind(listener.get(), address, sizeof listening_address) != 0 || listen(listener.get(), SOMAXCONN) != 0)
    fail("cannot listen at '{}': {}", path, std::generic_category().message(errno));
  umask(mask);
  for (const int signal : ending_signals)
    if (std::signal(signal, remove_socket) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  return listener;
}

} // namespace

int serve_standard_streams() {
  if (isatty(STDIN_FILENO) != 0 || isatty(STDOUT_FILENO) != 0)
    fail("'ferry serve' talks to a program, and cannot do that through a terminal{}",
         help("use it as in: ferry run --remote 'ssh -T HOST ferry serve' -- PROGRAM; or give it --socket "
              "PATH"));
  Descriptor input = Descriptor::copy_of(STDIN_FILENO);
  Descriptor output = Descriptor::copy_of(STDOUT_FILENO);
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC), "opening /dev/null");
  dup2(nothing.get(), STDIN_FILENO);
  dup2(nothing.get(), STDOUT_FILENO);
  return serve_client(std::move(input), std::move(output), "");
}

void serve_socket(const std::string &path) {
  Descriptor listener = listen_at(path);
  std::signal(SIGCHLD, SIG_IGN);
  print_message("note", fmt::format("serving at '{}'", path));
  for (;;)
    try {
      Descriptor client(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC), "accepting a client");
      // The socket's mode does not keep root out, nor anyone after a chmod.
      ucred peer{};
      socklen_t size = sizeof peer;
      if (getsockopt(client.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid()) {
        constexpr std::string_view refusal = "it serves only the user who has started it\n";
        send(client.get(), refusal.data(), refusal.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        fail("refused a client of user {}", peer.uid);
      }
      if (fork_dependent() != 0)
        continue;
      close(listener.release());
      for (const int signal : ending_signals)
        std::signal(signal, SIG_DFL);
      try {
        _exit(serve_client(Descriptor::copy_of(client.get()), Descriptor::copy_of(client.get()),
                           fmt::format("process {}: ", peer.pid)));
      } catch (const std::exception &error) {
        die(error.what());
      }
    } catch (const Error &error) {
      print_error(error.what());
      // An error such as a shortage of descriptors would recur at once, so the loop pauses.
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

} // namespace ferry
