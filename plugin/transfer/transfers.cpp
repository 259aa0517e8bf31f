#include "plugin/transfer/transfers.h"

#include "plugin/transfer/pipeline.h"
#include "plugin/transfer/staged_section.h"

namespace ferry {
namespace {

/// Leaves room in the work stream's pinned memory for the other direction.
constexpr std::size_t largest_packed_size = WorkStream::staging_size / 2;

Address take_packing_space(WorkStream &work_stream, const StagedCopy &staged) {
  return staged.size() <= largest_packed_size ? work_stream.take_staging(staged.size()) : 0;
}

/// Lends `use` a device buffer, and waits for the work that it enqueues.
template <class Use> void with_buffer(Memory &memory, WorkStream &work_stream, std::size_t size, Use use) {
  const auto release = [&memory](void *buffer) { memory.release(address_of(buffer)); };
  const std::unique_ptr<void, decltype(release)> buffer(pointer_to(memory.allocate(MemoryKind::device, size)),
                                                        release);
  use(address_of(buffer.get()));
  work_stream.synchronize();
}

} // namespace

void Transfers::move_host_side(StagedCopy &staged, Direction direction, Address stage) {
  const Range whole{0, staged.size()};
  constexpr std::size_t most_pieces_for_one_thread = 4096;
  if (staged.host_pieces() <= most_pieces_for_one_thread) {
    staged.move_host_side(direction, stage, whole, Stores::cached);
    return;
  }
  const CopyThreads::Caller caller(copy_threads_);
  const CopyThreads::Job job(caller, {&staged, direction, stage, whole, Stores::cached});
}

void Transfers::stage(WorkStream &work_stream, StagedCopy &staged, Direction direction) {
  if (staged.size() == 0)
    return;
  const Address packed = take_packing_space(work_stream, staged);
  if (packed == 0) {
    Pipeline(staged, direction, work_stream.stream(), ring_, events_, copy_threads_).run();
    return;
  }
  if (direction == Direction::to_device)
    move_host_side(staged, direction, packed);
  staged.move_device_side(direction, packed, {0, staged.size()}, work_stream.stream());
  if (direction == Direction::to_host) {
    work_stream.synchronize();
    deliver(staged, packed);
  }
}

void Transfers::host2dev(WorkStream &work_stream, Batch &batch) {
  for (const Batch::Direct &copy : batch.direct())
    work_stream.stream().copy({copy.device, copy.host, copy.size});
  stage(work_stream, batch, Direction::to_device);
  work_stream.settle_if_synchronous();
}

void Transfers::dev2host(WorkStream &work_stream, Batch &batch) {
  for (const Batch::Direct &copy : batch.direct())
    work_stream.stream().copy({copy.host, copy.device, copy.size});
  stage(work_stream, batch, Direction::to_host);
  work_stream.settle_if_synchronous();
}

void Transfers::host2dev(WorkStream &work_stream, const StridedCopy &copy, DeviceRange device) {
  require_inside(device.range(), destination_span(copy));
  StagedSection staged(copy);
  stage(work_stream, staged, Direction::to_device);
  work_stream.settle_if_synchronous();
}

void Transfers::dev2host(WorkStream &work_stream, const StridedCopy &copy, DeviceRange device) {
  require_inside(device.range(), source_span(copy));
  StagedSection staged(copy);
  stage(work_stream, staged, Direction::to_host);
}

bool Transfers::suits_prefetch(const Batch &batch) {
  return batch.size() != 0 && batch.size() <= largest_packed_size && batch.direct().empty();
}

Address Transfers::prefetch(WorkStream &work_stream, Batch &batch) {
  if (!suits_prefetch(batch))
    return 0;
  const Address packed = take_packing_space(work_stream, batch);
  if (packed != 0)
    batch.move_device_side(Direction::to_host, packed, {0, batch.size()}, work_stream.stream());
  return packed;
}

void Transfers::deliver(StagedCopy &staged, Address prefetched) {
  move_host_side(staged, Direction::to_host, prefetched);
}

void Transfers::dev2dev(WorkStream &work_stream, DeviceRange to, DeviceRange from) {
  if (!to.range().overlaps(from.range())) {
    work_stream.stream().copy({to.begin(), from.begin(), to.size()});
    return;
  }
  // Copy engines do not handle overlapping ranges, so the bytes go through a buffer.
  with_buffer(memory_, work_stream, to.size(), [&](Address buffer) {
    work_stream.stream().copy({buffer, from.begin(), to.size()});
    work_stream.stream().copy({to.begin(), buffer, to.size()});
  });
}

void Transfers::dev2dev(WorkStream &work_stream, const StridedCopy &copy, DeviceRange to, DeviceRange from) {
  const DeviceRange written(to.range(), destination_span(copy));
  const DeviceRange read(from.range(), source_span(copy));
  const Range whole{0, dense_size(copy)};
  if (!written.range().overlaps(read.range())) {
    work_stream.stream().copy_strided(copy, whole);
    return;
  }
  with_buffer(memory_, work_stream, whole.size, [&](Address buffer) {
    work_stream.stream().copy_strided(with_dense_destination(copy, buffer), whole);
    work_stream.stream().copy_strided(with_dense_source(copy, buffer), whole);
  });
}

} // namespace ferry
