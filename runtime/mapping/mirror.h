// The host's record of what a small mapping holds on the device.
#pragma once

#include "support/base/range.h"

#include <mutex>
#include <vector>

namespace ferry {

class WorkStream;

/// It is right only while each change to the device's bytes is reported to it. `Entry::trusted_mirror` says
/// when.
class Mirror {
public:
  /// False if the bytes are not known.
  bool read(std::size_t offset, std::span<std::byte> into) const;
  bool is_known() const;
  void forget();

  /// Notes an upload on this work stream. Returns false if that would change nothing.
  bool update(std::size_t offset, Bytes bytes, const WorkStream &work_stream);

  /// A download from the device lies between these two. The second does nothing if the bytes may have
  /// changed.
  std::uint64_t begin_learning();
  void learn(std::uint64_t ticket, std::vector<std::byte> bytes);
  unsigned times_learnt() const;

private:
  /// Guards all the fields.
  mutable std::mutex mutex_;
  /// Empty if they are not known.
  std::vector<std::byte> bytes_;
  /// The work stream that has the latest upload, which may be in flight. Null if there is none, and
  /// `has_several_uploaders_` if another may have one too.
  const WorkStream *uploader_ = nullptr;
  bool has_several_uploaders_ = false;
  std::uint64_t changes_ = 0;
  unsigned times_learnt_ = 0;
};

} // namespace ferry
