#pragma once

#include "plugin/drivers/remote/messages.h"

namespace ferry::remote {

/// Keeps what a server's process writes to its standard output and error, for the client. It uses files in
/// memory, since a pipe could fill while the thread that has to empty it is the one that writes. If a forked
/// child dies, its parent can forward the rest.
class CapturedOutput {
public:
  CapturedOutput();

  /// Makes the files this process's standard output and error.
  void redirect();
  /// Queues the output that has not been forwarded yet.
  void forward(Channel &channel);

private:
  std::array<Descriptor, 2> files_;
  /// How much of each has been forwarded.
  SharedValue<std::array<off_t, 2>> forwarded_;
};

} // namespace ferry::remote
