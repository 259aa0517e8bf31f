// Lets an offload program report what the stand-in has seen. It is built for the host alone.
#pragma once

namespace probe {

/// Whether anything in the process has loaded libcuda.so.1.
bool driver_is_loaded();

void count_allocation();
/// Forgets the calls and launches so far, and counts heap allocations from now on.
void start();
/// Prints what has happened since `start`, as one line of JSON under `name`.
void report(const char *name);
/// Prints one line of JSON.
void report_value(const char *name, unsigned long value);

/// Makes a device's primary context current, as the CUDA runtime would, and returns it.
void *use_cuda_device(int ordinal);
void *current_context();
/// Makes the kernel that was launched last make an illegal access whenever it is launched again.
void break_last_kernel();
/// Makes that kernel run until `release_kernels`, whenever it is launched again.
void hold_last_kernel();
void release_kernels();

} // namespace probe
