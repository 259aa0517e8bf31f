// Ferry's own threads: where they may run, and how they start.
#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace ferry {

/// The number of cores that this process is confined to.
std::size_t usable_cores();
/// This rank's share of the node's cores, which is at most `usable_cores()`.
std::size_t own_share_of_cores();

/// Starts a thread that may run on any usable core and takes none of the program's asynchronous signals.
/// Throws std::system_error if the system has no thread to give.
std::thread start_thread(const char *name, std::function<void()> body);

} // namespace ferry
