#pragma once

namespace ferry {

/// For a process that is about to end. Unlike `fflush`, this does not wait for a stream that another thread
/// has locked, as one does while it waits for input.
void flush_c_streams() noexcept;

} // namespace ferry
