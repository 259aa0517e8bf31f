#pragma once

namespace ferry {

/// Under FERRY_BIND=rank, makes this rank's device the default, once the program has a usable device.
///
/// A program asks libomp, not Ferry, for the default device, and may do so first thing. So this cannot wait
/// for the first offload, and has to start the GPU driver before `main`.
void bind_rank_to_device();

} // namespace ferry
