// Blocks of the device heap that know their size, and may have any alignment.
#pragma once

#include "runtime/gpu/gpu.h"

namespace ferry::device {

/// The alignment that CUDA's `malloc` gives.
constexpr u64 heap_alignment = 16;

/// Null if there is no room, or if `alignment` is above `heap_alignment` and is no power of two.
void *allocate_sized(u64 size, u64 alignment);
void release_sized(void *memory);
u64 size_of_block(const void *memory);

} // namespace ferry::device

/// What programs get for `malloc` and `free`.
extern "C" void *__ferry_malloc(unsigned long size);
extern "C" void __ferry_free(void *memory);
