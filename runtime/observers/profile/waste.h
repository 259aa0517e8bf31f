#pragma once

#include "runtime/observers/observer.h"

#include <map>

namespace ferry {

/// Remembers each host range's latest copy, and from that tells which copies were needless.
class WasteFinder {
public:
  /// Kinds of `Advice`, or null.
  struct Verdict {
    const char *by_mapping = nullptr;
    const char *by_content = nullptr;
  };

  /// Copies come in the order in which they were made. `hash` is of the bytes that moved, if known.
  Verdict judge(const Operation &operation, Phase::Kind direction, const Transfer &transfer,
                std::optional<std::size_t> hash);

private:
  struct History {
    /// How many of the range's mappings have been downloaded at their end, and uploaded at their start.
    unsigned final_downloads = 0;
    unsigned first_uploads = 0;
    Phase::Kind direction = Phase::Kind::upload;
    std::optional<std::size_t> hash;
    Address device = 0;
  };

  std::map<std::tuple<int, Address, std::size_t>, History> histories_;
};

} // namespace ferry
