// A block of memory under unified shared memory, and the bytes that it must hold.
#pragma once

// GCC 12 refuses the directive, and lacks a routine that `support.h` names.
#ifdef __clang__
#pragma omp requires unified_shared_memory
#elif __GNUC__ < 13
extern "C" void *omp_get_mapped_ptr(const void *host, int device);
#endif

#include "dice.h"

#include <algorithm>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <vector>

using Byte = unsigned char;

constexpr size_t page = 4096;
/// From this size on, the heap gives managed memory.
constexpr size_t large = 256 << 10;

static Dice dice;
static long step;
static const char *step_name = "start";
static int pipe_ends[2];

static inline void require(bool holds, const char *text) {
  if (holds)
    return;
  printf("ferry: step %ld (%s) fails %s, with errno %d\n", step, step_name, text, errno);
  abort();
}

#define REQUIRE(condition) require(condition, #condition)

static inline size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static inline void *map_pages(bool raw, void *place, size_t size, long flags = 0) {
  const long access = PROT_READ | PROT_WRITE;
  flags |= MAP_PRIVATE | MAP_ANONYMOUS;
  return raw ? (void *)syscall(SYS_mmap, place, size, access, flags, -1L, 0L)
             : mmap(place, size, access, flags, -1, 0);
}

enum class Origin { heap, array_new, mapping };

struct Range {
  size_t at;
  size_t size;

  bool holds(size_t offset) const { return offset - at < size; }
};

struct Sample {
  uint32_t at;
  Byte value;
};

/// The model has the bytes at both ends and a few of every page, since all of them would take too long.
struct Block {
  Origin origin = Origin::heap;
  Byte *bytes = nullptr;
  size_t size = 0;
  std::vector<Sample> samples;
  /// A page that nobody may access, and that must keep its bytes meanwhile.
  Range guard{};
  bool is_patched = false;

  /// Takes new or resized memory, which must have kept the old bytes that still fit.
  void adopt(Origin new_origin, void *memory, size_t new_size, bool rest_is_zero) {
    REQUIRE(memory != nullptr && memory != MAP_FAILED);
    origin = new_origin;
    bytes = (Byte *)memory;
    for (const Sample &sample : samples)
      REQUIRE(sample.at >= new_size || bytes[sample.at] == sample.value);
    samples.clear();
    const size_t tail = new_size - std::min<size_t>(new_size, 32);
    for (size_t at = 0; at < new_size; at = at < 32 || at >= tail ? at + 1 : std::min(at + 2039, tail)) {
      REQUIRE(!rest_is_zero || at < size || bytes[at] == 0);
      bytes[at] = dice.below(256);
      samples.push_back({(uint32_t)at, bytes[at]});
    }
    size = new_size;
  }

  void release() {
    unguard();
    verify();
    if (origin == Origin::heap)
      free(bytes);
    else if (origin == Origin::array_new)
      delete[] bytes;
    else
      REQUIRE(munmap(bytes, size) == 0);
    *this = Block();
  }

  void unguard() {
    REQUIRE(guard.size == 0 || mprotect(bytes + guard.at, guard.size, PROT_READ | PROT_WRITE) == 0);
    guard = {};
  }

  void verify() const {
    for (const Sample &sample : samples)
      REQUIRE(guard.holds(sample.at) || bytes[sample.at] == sample.value);
    // A system call shows that the guard is in force, without a signal.
    REQUIRE(guard.size == 0 || (write(pipe_ends[1], bytes + guard.at, 1) == -1 && errno == EFAULT));
  }

  void expect(Range range, Byte value) {
    for (Sample &sample : samples)
      if (range.holds(sample.at))
        sample.value = value;
  }

  /// The range is clear of the guard, and may be empty.
  Range pick_range() const {
    const size_t behind = guard.at + guard.size;
    const bool is_before = guard.size != 0 && dice.below(2) == 0;
    const Range room = is_before ? Range{0, guard.at} : Range{behind, size - behind};
    if (room.size == 0 || dice.below(2) == 0)
      return room;
    const size_t skipped = dice.below(room.size);
    return {room.at + skipped, 1 + dice.below(room.size - skipped)};
  }

  /// These are whole pages, which no other block has a part of.
  Range pick_pages() const {
    const Range range = pick_range();
    const uintptr_t start = round_up((uintptr_t)bytes + range.at, page);
    const uintptr_t end = ((uintptr_t)bytes + range.at + range.size) / page * page;
    return start < end ? Range{start - (uintptr_t)bytes, end - start} : Range{};
  }

  void scribble() {
    const Range range = pick_range();
    const Byte value = dice.below(256);
    memset(bytes + range.at, value, range.size);
    expect(range, value);
  }

  void discard_pages() {
    const Range pages = pick_pages();
    if (pages.size == 0)
      return;
    REQUIRE(madvise(bytes + pages.at, pages.size, MADV_DONTNEED) == 0);
    expect(pages, 0);
  }

  void move_guard() {
    unguard();
    const Range pages = pick_pages();
    if (pages.size == 0 || dice.below(4) == 0)
      return;
    guard = {pages.at, page};
    REQUIRE(mprotect(bytes + pages.at, page, PROT_NONE) == 0);
  }

  /// The system reads and writes the block without a page fault that the process could handle.
  void use_pipe() {
    Range range = pick_range();
    Byte buffer[page];
    range.size = std::min(range.size, page);
    REQUIRE(write(pipe_ends[1], bytes + range.at, range.size) == (ssize_t)range.size);
    REQUIRE(read(pipe_ends[0], buffer, range.size) == (ssize_t)range.size);
    for (const Sample &sample : samples)
      REQUIRE(!range.holds(sample.at) || buffer[sample.at - range.at] == sample.value);
    const Byte value = dice.below(256);
    memset(buffer, value, range.size);
    REQUIRE(write(pipe_ends[1], buffer, range.size) == (ssize_t)range.size);
    REQUIRE(read(pipe_ends[0], bytes + range.at, range.size) == (ssize_t)range.size);
    expect(range, value);
  }

  /// A kernel compares some of the samples with the model, and changes them.
  void launch() {
    const Range range = pick_range();
    const size_t gap = 1 + samples.size() / 200;
    std::vector<Sample *> chosen;
    for (size_t i = dice.below(gap); i < samples.size(); i += gap)
      if (range.holds(samples[i].at))
        chosen.push_back(&samples[i]);
    if (chosen.empty())
      return;
    Sample *const *const list = chosen.data();
    const int count = chosen.size();
    Byte *const data = bytes;
    Byte *const links[] = {bytes};
    const Byte salt = 1 + dice.below(255);
    int unlike_on_device = 0;
    // The program's own mappings are in reach only when a construct names them.
    if (origin == Origin::mapping || dice.below(2) == 0) {
#pragma omp target teams distribute parallel for reduction(+ : unlike_on_device)                             \
    map(data[range.at : range.size])
      for (int i = 0; i < count; ++i) {
        unlike_on_device += data[list[i]->at] != list[i]->value;
        data[list[i]->at] += salt;
      }
    } else {
#pragma omp target teams distribute parallel for reduction(+ : unlike_on_device) map(to : links)
      for (int i = 0; i < count; ++i) {
        unlike_on_device += links[0][list[i]->at] != list[i]->value;
        links[0][list[i]->at] += salt;
      }
    }
    REQUIRE(unlike_on_device == 0);
    for (Sample *sample : chosen)
      sample->value += salt;
    // Pages that the host does not check stay on the device for the next operation.
    if (dice.below(2) == 0)
      verify();
  }
};
