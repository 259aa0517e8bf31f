#include "runtime/api/explicit_copy.h"

#include "plugin/drivers/common/strided.h"
#include "runtime/api/routine.h"

#include <cstring>

namespace ferry::api {
namespace {

void copy_contiguous(const Endpoint &to, const Endpoint &from) {
  if (to.device != nullptr && from.device != nullptr) {
    if (to.device != from.device) {
      to.device->context().connect(from.device->context());
      from.device->context().connect(to.device->context());
    }
    WorkStream &work_stream = to.device->work_streams().mine();
    to.device->transfers().dev2dev(work_stream, to.on_device(), from.on_device());
    work_stream.synchronize();
  } else if (to.device != nullptr) {
    to.device->copy(Direction::to_device, to.on_device(), from.range.begin);
  } else if (from.device != nullptr) {
    from.device->copy(Direction::to_host, from.on_device(), to.range.begin);
  } else {
    std::memmove(pointer_to(to.range.begin), pointer_to(from.range.begin), to.range.size);
  }
}

/// At most one device is involved.
void copy_strided(const Endpoint &to, const Endpoint &from, const StridedCopy &shape) {
  Device *device = to.device != nullptr ? to.device : from.device;
  if (device == nullptr)
    return copy_strided_on_host(shape, {0, dense_size(shape)});
  WorkStream &work_stream = device->work_streams().mine();
  if (from.device == nullptr)
    device->transfers().host2dev(work_stream, shape, to.on_device());
  else if (to.device == nullptr)
    device->transfers().dev2host(work_stream, shape, from.on_device());
  else
    device->transfers().dev2dev(work_stream, shape, to.on_device(), from.on_device());
  work_stream.synchronize();
}

} // namespace

Endpoint validate(const char *role, Place place, Range range, Place other) try {
  if (Target *target = loaded_target(place.device)) {
    const bool on_device =
        target->device.memory().validate(place.pointer, range, target->images.unified()).has_value();
    return on_device ? Endpoint{&target->device, range, target} : Endpoint{nullptr, range};
  }
  if (Target *partner = target_for_routine(other.device))
    partner->device.memory().validate_host(place.pointer, range);
  else
    validate_addressable(place.pointer, range);
  return {nullptr, range};
} catch (const DriverGone &) {
  throw;
} catch (const Error &error) {
  fail("{}: {}", role, error.what());
}

ExplicitCopy::ExplicitCopy(Place to, Place from, const StridedCopy &shape) : shape_(shape) {
  for (const Place place : {to, from})
    target_for_routine(place.device);
  if (dense_size(shape) == 0)
    return;
  to_ = validate("destination", to, destination_span(shape), from);
  from_ = validate("source", from, source_span(shape), to);
}

bool ExplicitCopy::needs_only_stream() const {
  // Observers would not see an enqueued copy.
  if (target() == nullptr || shape_.rank != 0 || are_operations_watched())
    return false;
  if (to_.target == from_.target)
    return !to_.range.overlaps(from_.range);
  if (to_.target != nullptr && from_.target != nullptr)
    return false;
  const Range host = (writes_host() ? to_ : from_).range;
  const auto known = target()->device.context().describe(host.begin);
  return known && known->range.contains(host);
}

void ExplicitCopy::enqueue(WorkStream &work_stream) const {
  work_stream.stream().copy({to_.range.begin, from_.range.begin, to_.range.size});
}

void ExplicitCopy::run(const char *routine, Address caller) const {
  if (to_.range.size == 0)
    return;
  for (Target *side : {to_.target, from_.target})
    if (side != nullptr)
      side->run_ahead.drain();
  Target *target = this->target();
  if (target == nullptr || current_observers.load(std::memory_order_relaxed) == nullptr)
    return move_bytes();

  Announcer &announcer = target->announcers.mine();
  announcer.begin(target->device.work_streams().mine(), [&](Operation &operation) {
    operation.routine = routine;
    operation.caller = caller;
    if (from_.target != nullptr)
      operation.source_device = from_.target->observed.number;
  });
  const bool downloads = to_.target == nullptr;
  const Transfer transfer{(downloads ? to_ : from_).range, (downloads ? from_ : to_).range.begin,
                          dense_size(shape_)};
  try {
    announcer.open_phase(downloads                 ? Phase::Kind::download
                         : from_.target == nullptr ? Phase::Kind::upload
                                                   : Phase::Kind::device_copy,
                         {&transfer, 1});
    move_bytes();
    announcer.close_phase();
    announcer.end();
  } catch (...) {
    announcer.fail();
    throw;
  }
}

void ExplicitCopy::move_bytes() const {
  if (shape_.rank == 0)
    return copy_contiguous(to_, from_);
  const bool two_devices = to_.device != nullptr && from_.device != nullptr && to_.device != from_.device;
  const bool host_overlap =
      to_.device == nullptr && from_.device == nullptr && to_.range.overlaps(from_.range);
  if (!two_devices && !host_overlap)
    return copy_strided(to_, from_, shape_);

  std::vector<std::byte> buffer(dense_size(shape_));
  const Endpoint between{nullptr, {address_of(buffer.data()), buffer.size()}};
  copy_strided(between, from_, with_dense_destination(shape_, between.range.begin));
  copy_strided(to_, between, with_dense_source(shape_, between.range.begin));
}

} // namespace ferry::api
