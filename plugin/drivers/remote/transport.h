// The way to a server: a command's standard input and output, or a Unix socket.
#pragma once

#include "support/base/no_copy.h"
#include "support/os/descriptor.h"

#include <sys/un.h>

#include <optional>
#include <string>

namespace ferry::remote {

/// Throws if the path is empty, or too long for a Unix socket.
sockaddr_un socket_address(const std::string &path);

class Transport {
public:
  /// `address` is "unix:" and a path, the path of a socket that exists, or else a shell command.
  explicit Transport(const std::string &address);
  FERRY_NO_COPY(Transport);
  ~Transport();

  Descriptor copy_socket() const { return Descriptor::copy_of(socket_.get()); }

  /// Says how the command has ended, for an error message. Empty unless it ends within about a second.
  std::string describe_end();

private:
  std::optional<int> read_report();

  Descriptor socket_;
  /// A shell that is not this process's child runs the command. It writes its process id here, and at the end
  /// the command's status.
  Descriptor reports_;
  /// 0 if there is no command, or its end has been seen.
  pid_t shell_ = 0;
};

} // namespace ferry::remote
