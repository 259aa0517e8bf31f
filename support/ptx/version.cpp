#include "support/ptx/version.h"

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace ferry {
namespace {

using PtxVersion = std::pair<int, int>;

PtxVersion latest_ptx_of(int cuda_version) {
  const int minor = cuda_version % 1000 / 10;
  // CUDA 12.6 brought no new version.
  const bool lags = cuda_version / 1000 == 12 && minor >= 6;
  return {cuda_version / 1000 - 4, lags ? minor - 1 : minor};
}

/// From PTX 8.6, LLVM writes fences that only acquire or only release. One that does both serves for either.
void strengthen_fences(std::string &ptx) {
  constexpr std::string_view both = "\tfence.acq_rel.";
  for (const std::string_view fence : {"\tfence.acquire.", "\tfence.release."})
    for (std::size_t at = 0; (at = ptx.find(fence, at)) != std::string::npos;)
      ptx.replace(at, fence.size(), both);
}

} // namespace

std::string format_cuda_version(int cuda_version) {
  return fmt::format("{}.{}", cuda_version / 1000, cuda_version % 1000 / 10);
}

std::string for_cuda_version(std::string ptx, int cuda_version) {
  const std::size_t at = ptx.find("\n.version ");
  const PtxVersion latest = latest_ptx_of(cuda_version);
  PtxVersion stated;
  int length = 0;
  if (at == std::string::npos ||
      std::sscanf(ptx.c_str() + at, " .version %d.%d%n", &stated.first, &stated.second, &length) != 2 ||
      stated <= latest)
    return ptx;
  ptx.replace(at, length, fmt::format("\n.version {}.{}", latest.first, latest.second));
  if (latest < PtxVersion{8, 6})
    strengthen_fences(ptx);
  return ptx;
}

} // namespace ferry
