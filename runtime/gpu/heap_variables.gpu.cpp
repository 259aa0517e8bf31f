#include "runtime/gpu/heap_variables.h"

#include "runtime/gpu/barrier.h"
#include "runtime/gpu/heap.h"

namespace ferry::device {

/// Atomic: the heap blocks in which teams hold their threads' copies of a variable. The blocks of a team that
/// is waiting for room are not counted.
inline u32 teams_holding_copies;
/// A lock. One team allocates at a time, so `teams_holding_copies` includes every block that is in its way.
inline u32 malloc_lock;

/// Atomic. The heap is too small for the variables of all the teams that run at once. So a team that has any
/// holds one of these *permits*, as its number above the count of its blocks.
inline u64 permits[128]; // NOLINT(modernize-avoid-c-arrays)

/// Starts a block of the heap, which has one copy of a variable for each of its users.
struct HeapBlock {
  /// Atomic: the threads that have not yet popped their copy.
  u32 users;
  bool is_of_team;
  u64 distance;
  /// May be null.
  u64 *permit;
};

/// Just before each copy.
struct HeapVariable {
  HeapVariable *below;
  HeapBlock *block;
};

namespace {

[[noreturn]] FERRY_INLINE void report_full_heap() {
  fail("the device heap has no room for a large or variable-length array; raise LIBOMPTARGET_HEAP_SIZE");
}

/// Null if there is no room.
HeapBlock *allocate_block(u64 size, u64 alignment, u32 users) {
  constexpr u64 largest = u64{1} << 48U;
  if (size > largest)
    return nullptr;
  const u64 distance = round_up(sizeof(HeapVariable) + size, alignment);
  auto *block = static_cast<HeapBlock *>(malloc(sizeof(HeapBlock) + alignment + users * distance));
  if (block != nullptr)
    *block = {users, users > 1, distance, nullptr};
  return block;
}

constexpr u64 blocks_of_permit = 0xffff'ffff;

HeapBlock *allocate_with_permit(u64 size, u64 alignment, u32 team) {
  u64 *permit = &permits[team % (sizeof permits / sizeof *permits)];
  const u64 owner = u64{team} << 32U;
  wait_until([=] {
    const u64 seen = peek(permit);
    const u64 blocks = seen & blocks_of_permit;
    return (blocks == 0 || seen - blocks == owner) && replace_if(permit, seen, owner + blocks + 1);
  });
  HeapBlock *block = allocate_block(size, alignment, 1);
  if (block != nullptr)
    block->permit = permit;
  return block;
}

FERRY_INLINE void *push_copy(HeapBlock *block, u64 alignment, u32 number) {
  const u64 first = round_up(reinterpret_cast<u64>(block + 1) + sizeof(HeapVariable), alignment);
  HeapVariable *variable = reinterpret_cast<HeapVariable *>(first + number * block->distance) - 1;
  *variable = {state().heap_top, block};
  state().heap_top = variable;
  ++state().heap_depth;
  return variable + 1;
}

/// The heap may have room for the copies of only a few teams at once. If it is full, a team waits for the
/// running teams to free theirs, and fails only when none of them holds any.
HeapBlock *allocate_in_turn(u64 size, u64 alignment, u32 users, const HeapVariable *held) {
  u32 own_blocks = 0;
  for (; held != nullptr; held = held->below)
    own_blocks += held->block->is_of_team ? 1 : 0;
  fetch_add(&teams_holding_copies, -own_blocks);

  for (;; relax()) {
    if (!replace_if(&malloc_lock, 0U, 1U))
      continue;
    device_fence();
    const bool others_hold = peek(&teams_holding_copies) != 0;
    HeapBlock *block = allocate_block(size, alignment, users);
    if (block != nullptr)
      fetch_add(&teams_holding_copies, own_blocks + 1);
    device_fence();
    poke(&malloc_lock, 0U);
    if (block != nullptr)
      return block;
    if (!others_hold)
      report_full_heap();
  }
}

void release(HeapBlock *block) {
  const bool is_of_team = block->is_of_team;
  u64 *permit = block->permit;
  block_fence();
  if (fetch_add(&block->users, ~0U) != 1)
    return;
  free(block);
  device_fence();
  if (is_of_team)
    fetch_add(&teams_holding_copies, ~0U);
  if (permit != nullptr)
    fetch_add(permit, ~u64{0});
}

/// Null if there is no room.
FERRY_INLINE void *push_on(Stack &stack, u64 size, u64 alignment) {
  if (alignment > heap_alignment || size >= stack.size - stack.used)
    return nullptr;
  void *variable = stack.bottom + stack.used;
  stack.used += round_up(size, heap_alignment);
  return variable;
}

/// A mark has the used bytes of each stack in this many bits, and the depth on the heap above them.
constexpr u32 mark_bits = 16;

} // namespace

/// The sizes are multiples of `heap_alignment`, and below 2^`mark_bits`.
FERRY_HOT_ENTRY void __ferry_begin_stacks(u8 *own, u32 own_size, u8 *shared, u32 shared_size, bool can_wait) {
  state().own_stack = {own, own_size, 0};
  state().shared_stack = {shared, shared_size, 0};
  state().can_wait_for_heap = can_wait;
}

FERRY_HOT_ENTRY void *__ferry_push_variable(u64 size, u64 alignment) {
  const bool may_be_shared = (mode() == Mode::spmd || mode() == Mode::generic) && region().level == 0;
  if (void *variable = may_be_shared ? push_on(state().shared_stack, size, alignment)
                                     : push_on(state().own_stack, size, alignment)) [[likely]]
    return variable;
  alignment = max(alignment, heap_alignment);
  HeapBlock *block = state().can_wait_for_heap ? allocate_with_permit(size, alignment, team_number())
                                               : allocate_block(size, alignment, 1);
  if (block == nullptr)
    report_full_heap();
  return push_copy(block, alignment, 0);
}

/// Called by the whole team of a parallel region. Each thread gets a copy, and can reach the others'.
FERRY_HOT_ENTRY void *__ferry_push_thread_copies(u64 size, u64 alignment) {
  const Team team = Team::of_region();
  alignment = max(alignment, heap_alignment);
  const HeapBlock *block =
      team.my_number() == 0 ? allocate_in_turn(size, alignment, team.size, state().heap_top) : nullptr;
  return push_copy(reinterpret_cast<HeapBlock *>(team.from_first(reinterpret_cast<u64>(block))), alignment,
                   team.my_number());
}

u64 distance_between_copies(const void *copy) {
  return static_cast<const HeapVariable *>(copy)[-1].block->distance;
}

FERRY_HOT_ENTRY void *__ferry_heap_mark() {
  return reinterpret_cast<void *>((u64{state().heap_depth} << mark_bits | state().shared_stack.used)
                                      << mark_bits |
                                  state().own_stack.used);
}

FERRY_HOT_ENTRY void __ferry_pop_variables(void *mark) {
  const auto bits = reinterpret_cast<u64>(mark);
  state().own_stack.used = static_cast<u16>(bits);
  state().shared_stack.used = static_cast<u16>(bits >> mark_bits);
  for (HeapVariable *&top = state().heap_top; state().heap_depth != bits >> 2 * mark_bits;
       --state().heap_depth) {
    HeapBlock *block = top->block;
    top = top->below;
    release(block);
  }
}

/// Lies in shared memory, and points at the heap block of the team's variables that do not fit there.
struct Spilled {
  void *block;
  /// Atomic.
  u32 finished_threads;
};

/// Called by all the threads of a block at its start. Only thread 0 gets the address of the variables.
FERRY_HOT_ENTRY void *__ferry_allocate_spilled(Spilled *spilled, u64 size, u64 alignment) {
  if (thread_in_block() != 0)
    return nullptr;
  *spilled = {malloc(size + alignment), 0};
  if (spilled->block == nullptr)
    report_full_heap();
  return reinterpret_cast<void *>(round_up(reinterpret_cast<u64>(spilled->block), alignment));
}

/// Called by each thread as it leaves the kernel.
FERRY_HOT_ENTRY void __ferry_release_spilled(Spilled *spilled) {
  block_fence();
  if (fetch_add(&spilled->finished_threads, 1U) == block_size() - 1)
    free(spilled->block);
}

} // namespace ferry::device
