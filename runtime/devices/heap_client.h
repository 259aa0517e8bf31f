#pragma once

namespace ferry {

/// For a program that requires unified shared memory. If the process has Ferry's heap, its large allocations
/// are managed memory from now on, and the first of them starts the devices.
void connect_heap();

} // namespace ferry
