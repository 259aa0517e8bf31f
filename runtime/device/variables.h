// All of a block's shared variables. A kernel takes up room only for those that it can reach.
#pragma once

#include "runtime/device/contract.h"
#include "runtime/device/gpu.h"

/// variables.gpu.cpp defines this first, which turns the declarations into definitions.
#ifndef FERRY_VARIABLE
#define FERRY_VARIABLE extern FERRY_SHARED
#define FERRY_OPAQUE_VARIABLE FERRY_VARIABLE
#endif

namespace ferry::device {

constexpr u32 inline_argument_count = 32, shared_stack_size = 8192;

// NOLINTBEGIN(modernize-avoid-c-arrays,misc-definitions-in-headers)

// Each element belongs to one thread.
FERRY_VARIABLE u32 thread_states[max_block_size];
FERRY_VARIABLE u64 thread_icvs[max_block_size];
/// Cut into one part for each thread.
FERRY_VARIABLE u8 shared_stack[shared_stack_size] __attribute__((aligned(16)));

// Written only while no parallel region runs.
/// The optimiser takes nested regions for one call, and would forward the inner region's size.
FERRY_OPAQUE_VARIABLE u32 narrow_team_size;
/// What `omp_set_num_threads` said outside any parallel region; valid if the thread there has ICVs.
FERRY_VARIABLE u32 requested_threads;
FERRY_VARIABLE u64 reduction_scratch;
/// The region that a generic kernel's main thread hands to the workers; 0 tells them to exit.
FERRY_VARIABLE u64 work_function;
FERRY_VARIABLE u64 work_arguments;
FERRY_VARIABLE u64 inline_arguments[inline_argument_count];
FERRY_VARIABLE u32 worker_state;

/// Atomic: how often threads have arrived at a narrow team's barrier since its region began.
FERRY_VARIABLE u64 barrier_arrivals;
/// Written by thread 0, and read by the others between two barriers.
FERRY_VARIABLE u32 broadcast;

// A team's dynamically scheduled loop, written by thread 0 between two barriers.
FERRY_VARIABLE u64 loop_first, loop_span, loop_chunk;
FERRY_VARIABLE u32 loop_kind;
/// Atomic: the next chunk to take, and, in an ordered loop, the chunk that may run.
FERRY_VARIABLE u64 loop_next_chunk, loop_turn;
/// The bounds of a loop that a thread runs alone, on their way from its start to its only chunk, are on the
/// thread's stack at this address.
FERRY_VARIABLE u64 lone_loops[max_block_size];

// NOLINTEND(modernize-avoid-c-arrays,misc-definitions-in-headers)

/// Written by the host when it loads the image.
extern "C" __attribute__((address_space(4))) contract::DeviceEnvironment __omp_rtl_device_environment;

} // namespace ferry::device
