// The way to a server: a command's standard input and output, or a Unix socket.
#pragma once

#include "support/descriptor.h"
#include "support/no_copy.h"

#include <sys/un.h>

#include <string>

namespace ferry::remote {

/// Throws if the path is too long for one.
sockaddr_un socket_address(const std::string &path);

class Transport {
public:
  /// `address` is "unix:" and a path, the path of a socket that exists, or else a shell command.
  explicit Transport(const std::string &address);
  FERRY_NO_COPY(Transport);
  ~Transport();

  Descriptor copy_socket() const { return Descriptor::copy_of(socket_.get()); }

  /// For a message: how the command has ended, if it does so within a moment. Otherwise empty.
  std::string describe_end();

private:
  Descriptor socket_;
  /// 0 if there is none, or it has been collected.
  pid_t command_ = 0;
};

} // namespace ferry::remote
