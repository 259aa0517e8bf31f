#pragma once

namespace ferry::cuda {

/// Keeps the driver alive through the program's static destructors and exit handlers.
///
/// `cuInit` registers an exit handler that shuts the driver down. As Ferry calls it at the first offload,
/// that handler would run before the destructor of any object built earlier, and a destructor that copies
/// results back would find no device. So the handlers that libcuda registers from now on are held, and run
/// by `end_cuda_driver`. FERRY_LATE_TEARDOWN=off leaves libcuda as it is.
void postpone_teardown(void *libcuda);

/// For after the process's first `cuInit`. Warns if libcuda has registered its handler in some other way.
void check_teardown_is_postponed();

} // namespace ferry::cuda
