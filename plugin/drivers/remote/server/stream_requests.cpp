#include "plugin/drivers/remote/server/stream_requests.h"

#include "plugin/drivers/common/strided.h"

namespace ferry::remote {
namespace {

template <class Object> using Owned = ClientObjects::Owned<Object>;

StridedCopy to_strided_copy(const wire::CopyStrided &request) {
  if (request.axes()->size() > StridedCopy::max_rank)
    violate("a strided copy has {} axes", request.axes()->size());
  std::vector<wire::Axis> axes;
  copy_elements(*request.axes(), axes);
  StridedCopy copy{request.to(), request.from(), request.row_bytes()};
  std::size_t size = copy.row_bytes;
  for (const wire::Axis &axis : axes) {
    copy.axes[copy.rank++] = {axis.count(), axis.to_stride(), axis.from_stride()};
    if (__builtin_mul_overflow(size, axis.count(), &size))
      violate("a strided copy has too many bytes");
  }
  const Range window = to_range(*request.window());
  if (size == 0 || !Range{0, size}.contains(window) || window.begin % 16 != 0)
    violate("a strided copy of {} bytes has no window of {} bytes at {}", size, window.size, window.begin);
  return copy;
}

} // namespace

bool StreamRequests::handle(const wire::Request &request) {
  using Body = wire::RequestBody;
  switch (request.body_type()) {
  case Body::Transfer: transfer(*request.body_as_Transfer()); return true;
  case Body::Copy: copy(*request.body_as_Copy()); return true;
  case Body::CopyStrided: copy_strided(*request.body_as_CopyStrided()); return true;
  case Body::Fill: fill(*request.body_as_Fill()); return true;
  case Body::Launch: launch(*request.body_as_Launch()); return true;
  case Body::Record: record(*request.body_as_Record()); return true;
  case Body::Wait: wait(*request.body_as_Wait()); return true;
  case Body::Count: objects_.stream(request.body_as_Count()->stream()).raise_count(); return true;
  default: return false;
  }
}

template <class Work>
void StreamRequests::through_staging(ServedStream &stream, Direction direction, Range device, Work work) {
  // A client may move nearly twice `largest_transfer` between checkpoints, and a buffer may be twice the size
  // of what it holds.
  if (device.size > largest_transfer || stream.newly_staged_bytes() > 4 * largest_transfer)
    violate("a stream moves too many bytes without a checkpoint");
  if (channel_.payload_left() != (direction == Direction::to_device ? device.size : 0))
    violate("a copy of {} bytes has a payload of {}", device.size, channel_.payload_left());
  stream.attempt([&](Stream &driver) {
    const Range staged = stream.stage(direction, device.size, device.begin);
    if (direction == Direction::to_device)
      channel_.read_payload(staged);
    work(driver, staged.begin);
  });
  // If the device has failed, the payload is still unread and must be skipped.
  channel_.read_whole_payload();
}

void StreamRequests::transfer(const wire::Transfer &request) {
  ServedStream &stream = objects_.stream(request.stream());
  copy_elements(*request.runs(), spans_);
  if (spans_.empty() || spans_.size() > most_runs)
    violate("a copy has {} runs", spans_.size());
  std::size_t size = 0;
  for (const wire::Span &span : spans_) {
    if (span.size() == 0 || span.size() > largest_transfer)
      violate("a copy has a run of {} bytes", span.size());
    // Only `Stream::copy` reaches another device's memory, and it takes a single run.
    if (spans_.size() == 1)
      require_one_driver(objects_.require_memory(to_range(span)), stream.device());
    else
      objects_.require_memory(to_range(span), stream.device());
    size += span.size();
  }
  const Direction direction = request.is_upload() ? Direction::to_device : Direction::to_host;
  const bool is_own = &objects_.require_memory(to_range(spans_.front())) == &stream.device();
  through_staging(stream, direction, {spans_.front().begin(), size}, [&](Stream &driver, Address staged) {
    runs_.clear();
    for (const wire::Span &span : spans_) {
      runs_.push_back(request.is_upload() ? CopyRun{span.begin(), staged, span.size()}
                                          : CopyRun{staged, span.begin(), span.size()});
      staged += span.size();
    }
    if (is_own)
      driver.copy_staged(direction, runs_);
    else
      driver.copy(runs_.front());
  });
}

void StreamRequests::copy(const wire::Copy &request) {
  ServedStream &stream = objects_.stream(request.stream());
  for (const Address side : {request.to(), request.from()})
    require_one_driver(objects_.require_memory({side, request.size()}), stream.device());
  stream.attempt([&](Stream &driver) { driver.copy({request.to(), request.from(), request.size()}); });
}

void StreamRequests::copy_strided(const wire::CopyStrided &request) {
  ServedStream &stream = objects_.stream(request.stream());
  const StridedCopy copy = to_strided_copy(request);
  const Range window = to_range(*request.window());
  const wire::Sides sides = request.sides();
  if (sides > wire::Sides::MAX)
    violate("a strided copy has an unknown direction");
  try {
    if (sides != wire::Sides::download)
      objects_.require_memory(destination_span(copy), stream.device());
    if (sides != wire::Sides::upload)
      objects_.require_memory(source_span(copy), stream.device());
  } catch (const Error &overflow) {
    throw Violation(overflow.what());
  }
  if (sides == wire::Sides::on_device)
    return stream.attempt([&](Stream &driver) { driver.copy_strided(copy, window); });
  const Direction direction = sides == wire::Sides::upload ? Direction::to_device : Direction::to_host;
  through_staging(stream, direction, window, [&](Stream &driver, Address staged) {
    driver.copy_strided_staged(direction, copy, window, staged);
  });
}

void StreamRequests::fill(const wire::Fill &request) {
  ServedStream &stream = objects_.stream(request.stream());
  objects_.require_memory(to_range(*request.span()), stream.device());
  stream.attempt([&](Stream &driver) { driver.fill(to_range(*request.span()), request.value()); });
}

void StreamRequests::launch(const wire::Launch &request) {
  ServedStream &stream = objects_.stream(request.stream());
  const auto &kernel = objects_.get<ClientObjects::Kernel>(request.function(), "a kernel");
  require_one_device(*kernel.device, stream.device());
  const auto extent = [](const wire::Extent *sizes) {
    return std::array{sizes->x(), sizes->y(), sizes->z()};
  };
  const Grid grid{extent(request.blocks()), extent(request.threads()), request.shared_bytes()};
  copy_elements(*request.arguments(), arguments_);
  may_have_printed_ = may_have_printed_ || kernel.function.prints;
  // The driver checks the grid and the number of arguments.
  stream.attempt([&](Stream &driver) { driver.launch(kernel.function, grid, arguments_); });
}

void StreamRequests::record(const wire::Record &request) {
  ServedStream &stream = objects_.stream(request.stream());
  const auto record = [&stream](const auto &owned) {
    require_one_device(*owned.device, stream.device());
    stream.attempt([&](Stream &driver) { driver.record(*owned.object); });
  };
  if (const auto *timer = objects_.find<Owned<Timer>>(request.handle()))
    record(*timer);
  else
    record(objects_.get<Owned<Event>>(request.handle(), "an event"));
}

void StreamRequests::wait(const wire::Wait &request) {
  ServedStream &stream = objects_.stream(request.stream());
  const auto &event = objects_.get<Owned<Event>>(request.event(), "an event");
  require_one_driver(*event.device, stream.device());
  stream.attempt([&](Stream &driver) {
    // If the event's device has failed, the event may never have been created or recorded.
    if (event.device->failure)
      std::rethrow_exception(event.device->failure);
    driver.wait(*event.object);
  });
}

} // namespace ferry::remote
