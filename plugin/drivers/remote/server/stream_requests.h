#pragma once

#include "plugin/drivers/remote/server/client_objects.h"

namespace ferry::remote {

/// Checks the requests that give a stream work, and passes them on to the driver.
class StreamRequests {
public:
  StreamRequests(Channel &channel, ClientObjects &objects) : channel_(channel), objects_(objects) {}

  /// False if the request is of another kind.
  bool handle(const wire::Request &request);
  /// Whether any kernel so far may have printed through its driver.
  bool may_have_printed() const { return may_have_printed_; }

private:
  void transfer(const wire::Transfer &request);
  void copy(const wire::Copy &request);
  void copy_strided(const wire::CopyStrided &request);
  void fill(const wire::Fill &request);
  void launch(const wire::Launch &request);
  void record(const wire::Record &request);
  void wait(const wire::Wait &request);

  /// Calls `work` with a staging address, to move `device.size` bytes between there and the device. For an
  /// upload, the request's payload has been read to that address.
  template <class Work>
  void through_staging(ServedStream &stream, Direction direction, Range device, Work work);

  Channel &channel_;
  ClientObjects &objects_;
  bool may_have_printed_ = false;

  // These are reused between requests, to save allocations.
  std::vector<wire::Span> spans_;
  std::vector<CopyRun> runs_;
  std::vector<std::uint64_t> arguments_;
};

} // namespace ferry::remote
