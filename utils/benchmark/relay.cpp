// Stands in for a network between a client and `ferry serve`, and measures what a transport carries by
// itself.
//
//   relay MICROSECONDS SOCKET   passes standard input and output to the socket, and delays each round trip
//   relay                       prints the microseconds that 256 MiB take through a Unix socket
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <deque>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
constexpr int mib = 1 << 20;

void write_all(int descriptor, const char *bytes, ssize_t size) {
  for (ssize_t done = 0; size > 0; bytes += done, size -= done)
    if ((done = write(descriptor, bytes, size)) < 0)
      _exit(1);
}

/// It spins while it holds anything, since a sleep would add time of its own.
[[noreturn]] void pass_on(int from, int to, Clock::duration delay) {
  std::deque<std::pair<Clock::time_point, std::string>> held;
  for (std::vector<char> buffer(mib);;) {
    if (pollfd end{from, POLLIN, 0}; poll(&end, 1, held.empty() ? -1 : 0) > 0) {
      const ssize_t size = read(from, buffer.data(), buffer.size());
      if (size <= 0)
        _exit(0);
      held.emplace_back(Clock::now() + delay, std::string(buffer.data(), size));
    }
    for (; !held.empty() && held.front().first <= Clock::now(); held.pop_front())
      write_all(to, held.front().second.data(), static_cast<ssize_t>(held.front().second.size()));
  }
}

void measure_socket() {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &mib, sizeof mib);
  std::vector<char> sent(256L * mib, 1);
  std::vector<char> received(sent);
  std::array<Clock::duration, 5> times{};
  for (Clock::duration &time : times) {
    const Clock::time_point start = Clock::now();
    const std::jthread reader([&] {
      recv(ends[1], received.data(), received.size(), MSG_WAITALL);
      time = Clock::now() - start;
    });
    write_all(ends[0], sent.data(), static_cast<ssize_t>(sent.size()));
  }
  std::ranges::sort(times);
  std::printf("socket_256MiB %.0f\n",
              std::chrono::duration<double, std::micro>(times[times.size() / 2]).count());
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    measure_socket();
    return 0;
  }
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  std::string(argv[2]).copy(address.sun_path, sizeof address.sun_path - 1);
  const int server = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(server, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0) {
    std::perror(argv[2]);
    return 1;
  }
  setsockopt(server, SOL_SOCKET, SO_SNDBUF, &mib, sizeof mib);
  const std::chrono::microseconds each_way(std::stol(argv[1]) / 2);
  std::thread(pass_on, STDIN_FILENO, server, each_way).detach();
  pass_on(server, STDOUT_FILENO, each_way);
}
