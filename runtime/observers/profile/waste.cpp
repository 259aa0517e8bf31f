#include "runtime/observers/profile/waste.h"

#include "runtime/observers/profile/profile.h"

namespace ferry {

WasteFinder::Verdict WasteFinder::judge(const Operation &operation, Phase::Kind direction,
                                        const Transfer &transfer, std::optional<std::size_t> hash) {
  // Scalars, such as a reduction's, have to be copied on every pass.
  constexpr std::size_t largest_scalar = 16;
  constexpr std::size_t most_ranges = 1U << 18U;
  if (transfer.bytes <= largest_scalar)
    return {};
  if (histories_.size() >= most_ranges)
    histories_.clear();
  History &history = histories_[{operation.device->number, transfer.host.begin, transfer.host.size}];
  const bool uploading = direction == Phase::Kind::upload;

  Verdict verdict;
  if (transfer.bounds_mapping && (uploading ? history.first_uploads : history.final_downloads)++ != 0)
    verdict.by_mapping = Advice::remapped;
  // One buffer may well fill several device arrays.
  const bool same_place = transfer.bounds_mapping || transfer.device == history.device;
  if (hash && hash == history.hash && same_place)
    verdict.by_content = !uploading                                 ? Advice::unchanged_download
                         : history.direction == Phase::Kind::upload ? Advice::repeated_upload
                                                                    : Advice::round_trip;
  // A download that brought nothing new does not make the next upload a round trip.
  if (verdict.by_content == nullptr || uploading)
    history.direction = direction;
  history.hash = hash;
  history.device = transfer.device;
  return verdict;
}

} // namespace ferry
