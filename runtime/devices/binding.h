#pragma once

namespace ferry {

/// Under FERRY_BIND=rank, makes this rank's device the default one, once the registered libraries have any.
///
/// A program asks libomp, not Ferry, for the default device, and may do so first thing. So this cannot wait
/// for the first offload, and is the one case in which the GPU driver starts before `main`.
void bind_rank_to_device();

} // namespace ferry
