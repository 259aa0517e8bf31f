#include "plugin/transfer/transfers.h"

#include "plugin/transfer/pipeline.h"
#include "plugin/transfer/strided_cargo.h"

namespace ferry {
namespace {

/// Leaves room in the lane for the other direction.
constexpr std::size_t largest_packed_size = Lane::staging_size / 2;

Address take_packing_space(Lane &lane, const Cargo &cargo) {
  return cargo.size() <= largest_packed_size ? lane.take_staging(cargo.size()) : 0;
}

/// Lends `use` a device buffer, and waits for the work that it enqueues.
template <class Use> void with_buffer(Memory &memory, Lane &lane, std::size_t size, Use use) {
  const auto release = [&memory](void *buffer) { memory.release(address_of(buffer)); };
  const std::unique_ptr<void, decltype(release)> buffer(pointer_to(memory.allocate(MemoryKind::device, size)),
                                                        release);
  use(address_of(buffer.get()));
  lane.synchronize();
}

} // namespace

void Transfers::move_host_side(Cargo &cargo, Direction direction, Address stage) {
  const Range whole{0, cargo.size()};
  constexpr std::size_t most_pieces_for_one_thread = 4096;
  if (cargo.host_pieces() <= most_pieces_for_one_thread) {
    cargo.move_host_side(direction, stage, whole, Stores::cached);
    return;
  }
  const CopyCrew::Poster poster(crew_);
  const CopyCrew::Job job(poster, {&cargo, direction, stage, whole, Stores::cached});
}

void Transfers::stage(Lane &lane, Cargo &cargo, Direction direction) {
  if (cargo.size() == 0) return;
  const Address packed = take_packing_space(lane, cargo);
  if (packed == 0) {
    Pipeline(cargo, direction, lane.stream(), ring_, events_, crew_).run();
    return;
  }
  if (direction == Direction::to_device) move_host_side(cargo, direction, packed);
  cargo.move_device_side(direction, packed, {0, cargo.size()}, lane.stream());
  if (direction == Direction::to_host) {
    lane.synchronize();
    deliver(cargo, packed);
  }
}

void Transfers::host2dev(Lane &lane, Batch &batch) {
  for (const Batch::Direct &copy : batch.direct()) lane.stream().copy({copy.device, copy.host, copy.size});
  stage(lane, batch, Direction::to_device);
  lane.settle_if_synchronous();
}

void Transfers::dev2host(Lane &lane, Batch &batch) {
  for (const Batch::Direct &copy : batch.direct()) lane.stream().copy({copy.host, copy.device, copy.size});
  stage(lane, batch, Direction::to_host);
  lane.settle_if_synchronous();
}

void Transfers::host2dev(Lane &lane, const StridedCopy &copy, DeviceRange device) {
  require_inside(device.range(), destination_span(copy));
  StridedCargo cargo(copy);
  stage(lane, cargo, Direction::to_device);
  lane.settle_if_synchronous();
}

void Transfers::dev2host(Lane &lane, const StridedCopy &copy, DeviceRange device) {
  require_inside(device.range(), source_span(copy));
  StridedCargo cargo(copy);
  stage(lane, cargo, Direction::to_host);
}

bool Transfers::suits_prefetch(const Batch &batch) {
  return batch.size() != 0 && batch.size() <= largest_packed_size && batch.direct().empty();
}

Address Transfers::prefetch(Lane &lane, Batch &batch) {
  if (!suits_prefetch(batch)) return 0;
  const Address packed = take_packing_space(lane, batch);
  if (packed != 0) batch.move_device_side(Direction::to_host, packed, {0, batch.size()}, lane.stream());
  return packed;
}

void Transfers::deliver(Cargo &cargo, Address prefetched) {
  move_host_side(cargo, Direction::to_host, prefetched);
}

void Transfers::dev2dev(Lane &lane, DeviceRange to, DeviceRange from) {
  if (!to.range().overlaps(from.range())) {
    lane.stream().copy({to.begin(), from.begin(), to.size()});
    return;
  }
  // Copy engines take no care over overlap, so the bytes go round by a buffer.
  with_buffer(memory_, lane, to.size(), [&](Address buffer) {
    lane.stream().copy({buffer, from.begin(), to.size()});
    lane.stream().copy({to.begin(), buffer, to.size()});
  });
}

void Transfers::dev2dev(Lane &lane, const StridedCopy &copy, DeviceRange to, DeviceRange from) {
  const DeviceRange written(to.range(), destination_span(copy)), read(from.range(), source_span(copy));
  const Range whole{0, dense_size(copy)};
  if (!written.range().overlaps(read.range())) {
    lane.stream().copy_strided(copy, whole);
    return;
  }
  with_buffer(memory_, lane, whole.size, [&](Address buffer) {
    lane.stream().copy_strided(with_dense_destination(copy, buffer), whole);
    lane.stream().copy_strided(with_dense_source(copy, buffer), whole);
  });
}

} // namespace ferry
