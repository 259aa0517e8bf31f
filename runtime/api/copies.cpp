// Routines that copy and fill memory. The asynchronous forms check their ranges twice: at once, so that
// they can return an error, and again when their turn comes.
#include "plugin/drivers/common/strided.h"
#include "runtime/api/explicit_copy.h"
#include "runtime/api/routine.h"
#include "runtime/api/routine_task.h"

#include <cstring>

namespace ferry::api {
namespace {

struct CopyRequest {
  Place to;
  Place from;
  StridedCopy shape;

  ExplicitCopy check() const { return {to, from, shape}; }

  void spawn(const char *name, Address caller, int depend_count, void *const *depend_objects) const {
    const ExplicitCopy copy = check();
    TaskWork work{name, copy.target(),
                  [request = *this, name, caller] { request.check().run(name, caller); }};
    if (can_enqueue_tasks() && copy.needs_only_stream()) {
      work.enqueue = [request = *this](WorkStream &work_stream) { request.check().enqueue(work_stream); };
      work.writes_host = copy.writes_host();
    }
    spawn_task(read_depend_objects(depend_count, depend_objects), std::move(work));
  }
};

CopyRequest contiguous(Place to, Place from, std::size_t size, std::size_t to_offset,
                       std::size_t from_offset) {
  return {to, from, {.to = to.pointer + to_offset, .from = from.pointer + from_offset, .row_bytes = size}};
}

/// One side of a rectangular copy, walked from the innermost dimension outwards.
struct ArrayWalk {
  const char *role;
  const std::size_t *offsets;
  const std::size_t *extents;
  Address begin;
  std::size_t stride;

  /// Steps to the section's start in `dimension`, and returns that dimension's stride.
  std::size_t enter(int dimension, std::size_t count) {
    const std::size_t offset = offsets[dimension];
    const std::size_t extent = extents[dimension];
    const std::size_t step = stride;
    if (!Range{0, extent}.contains(Range{offset, count}))
      fail("{}: {} elements from index {} overrun dimension {}, which has {}", role, count, offset, dimension,
           extent);
    if (__builtin_mul_overflow(step, extent, &stride) || __builtin_add_overflow(begin, offset * step, &begin))
      fail("{}: the array wraps around the address space", role);
    return step;
  }
};

CopyRequest rectangle(Place to, Place from, std::size_t element_size, int rank, const std::size_t *volume,
                      const std::size_t *to_offsets, const std::size_t *from_offsets,
                      const std::size_t *to_extents, const std::size_t *from_extents) {
  if (rank < 1 || rank > static_cast<int>(StridedCopy::max_rank))
    fail("{} dimensions were given; there must be 1 to {}", rank, StridedCopy::max_rank);
  if (element_size == 0)
    fail("the element size is 0");
  for (const std::size_t *list : {volume, to_offsets, from_offsets, to_extents, from_extents})
    if (list == nullptr)
      fail("a list of volumes, offsets or dimensions is null");

  ArrayWalk destination{"destination", to_offsets, to_extents, to.pointer, element_size};
  ArrayWalk source{"source", from_offsets, from_extents, from.pointer, element_size};
  CopyRequest request{to, from, {.row_bytes = element_size}};
  for (int dimension = rank - 1; dimension >= 0; --dimension) {
    const std::size_t count = volume[dimension];
    add_outer_axis(request.shape,
                   {count, destination.enter(dimension, count), source.enter(dimension, count)});
  }
  request.shape.to = destination.begin;
  request.shape.from = source.begin;
  return request;
}

Endpoint check_fill(Place place, std::size_t size) {
  target_for_routine(place.device);
  return size == 0 ? Endpoint{} : validate("destination", place, {place.pointer, size}, place);
}

void fill(const Endpoint &to, int value) {
  if (to.range.size == 0)
    return;
  if (to.device == nullptr) {
    std::memset(pointer_to(to.range.begin), value, to.range.size);
    return;
  }
  to.target->run_ahead.drain();
  WorkStream &work_stream = to.device->work_streams().mine();
  work_stream.stream().fill(to.range, static_cast<std::uint8_t>(value));
  work_stream.synchronize();
}

} // namespace

FERRY_EXPORT int omp_target_memcpy(void *to, const void *from, std::size_t size, std::size_t to_offset,
                                   std::size_t from_offset, int to_device, int from_device) noexcept {
  return status_of(__func__, [&, name = __func__, caller = FERRY_CALLER] {
    contiguous({address_of(to), to_device}, {address_of(from), from_device}, size, to_offset, from_offset)
        .check()
        .run(name, caller);
  });
}

FERRY_EXPORT int omp_target_memcpy_async(void *to, const void *from, std::size_t size, std::size_t to_offset,
                                         std::size_t from_offset, int to_device, int from_device,
                                         int depend_count, void *const *depend_objects) noexcept {
  return status_of(__func__, [&, name = __func__, caller = FERRY_CALLER] {
    contiguous({address_of(to), to_device}, {address_of(from), from_device}, size, to_offset, from_offset)
        .spawn(name, caller, depend_count, depend_objects);
  });
}

/// With two null pointers, the rectangle routines return the most dimensions that they take.
FERRY_EXPORT int omp_target_memcpy_rect(void *to, const void *from, std::size_t element_size, int rank,
                                        const std::size_t *volume, const std::size_t *to_offsets,
                                        const std::size_t *from_offsets, const std::size_t *to_extents,
                                        const std::size_t *from_extents, int to_device,
                                        int from_device) noexcept {
  if (to == nullptr && from == nullptr)
    return StridedCopy::max_rank;
  return status_of(__func__, [&, name = __func__, caller = FERRY_CALLER] {
    rectangle({address_of(to), to_device}, {address_of(from), from_device}, element_size, rank, volume,
              to_offsets, from_offsets, to_extents, from_extents)
        .check()
        .run(name, caller);
  });
}

FERRY_EXPORT int omp_target_memcpy_rect_async(void *to, const void *from, std::size_t element_size, int rank,
                                              const std::size_t *volume, const std::size_t *to_offsets,
                                              const std::size_t *from_offsets, const std::size_t *to_extents,
                                              const std::size_t *from_extents, int to_device, int from_device,
                                              int depend_count, void *const *depend_objects) noexcept {
  if (to == nullptr && from == nullptr)
    return StridedCopy::max_rank;
  return status_of(__func__, [&, name = __func__, caller = FERRY_CALLER] {
    rectangle({address_of(to), to_device}, {address_of(from), from_device}, element_size, rank, volume,
              to_offsets, from_offsets, to_extents, from_extents)
        .spawn(name, caller, depend_count, depend_objects);
  });
}

/// The fill routines return `pointer`, or null on failure.
FERRY_EXPORT void *omp_target_memset(void *pointer, int value, std::size_t size, int device) noexcept {
  const int status =
      status_of(__func__, [&] { fill(check_fill({address_of(pointer), device}, size), value); });
  return status == success ? pointer : nullptr;
}

FERRY_EXPORT void *omp_target_memset_async(void *pointer, int value, std::size_t size, int device,
                                           int depend_count, void *const *depend_objects) noexcept {
  const Place place{address_of(pointer), device};
  const int status = status_of(__func__, [&, name = __func__] {
    const Endpoint to = check_fill(place, size);
    TaskWork work{name, to.target, [=] { fill(check_fill(place, size), value); }};
    work.enqueue = [=](WorkStream &work_stream) {
      work_stream.stream().fill(check_fill(place, size).range, static_cast<std::uint8_t>(value));
    };
    spawn_task(read_depend_objects(depend_count, depend_objects), std::move(work));
  });
  return status == success ? pointer : nullptr;
}

} // namespace ferry::api
