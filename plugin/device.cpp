#include "plugin/device.h"

#include "include/contract/block_pool.h"
#include "support/os/job.h"
#include "support/settings/settings.h"

namespace ferry {
namespace {

/// How many ranks may be using each device.
std::size_t count_sharers(const Driver &driver) {
  return divide_up(job_place().local_ranks,
                   settings().binding == Binding::rank ? driver.devices().size() : 1);
}

/// One rank cannot take back what another has cached, so ranks that share a device split one allowance.
Pool::Limits pool_limits(const DeviceInfo &info, std::size_t sharers) {
  return {.idle_bytes = settings().pool_limit.value_or(std::min(info.memory / 16, 4 * gib) / sharers),
          .largest_cached_block = settings().largest_cached_block.value_or(SIZE_MAX),
          .low_memory = info.memory / 8};
}

/// Each process has a simulator of its own. Only ranks treat theirs as one, as they would a GPU.
Budget::Limits budget_limits(const DeviceInfo &info) {
  const bool may_be_shared = !info.uuid.empty() || job_place().local_ranks > 1;
  return {settings().managed_limit, info.memory, may_be_shared ? info.identity : ""};
}

} // namespace

Device::Device(Driver &driver, int ordinal, CopyThreads &copy_threads)
    : info_(driver.devices().at(ordinal)), context_(driver.open(ordinal)),
      memory_(*context_, ordinal, pool_limits(info_, count_sharers(driver)), budget_limits(info_)),
      pins_(*context_), events_(*context_), clock_(*context_),
      transfers_(*context_, memory_, events_, copy_threads,
                 settings().staging_size / driver.devices().size()),
      collector_(Queues::most_queues), queues_([this] { return make_work_stream(); }, events_, collector_),
      reclaimer_(memory_, queues_, collector_), work_streams_([this] { return make_work_stream(); }),
      batches_([this] { return std::make_unique<Batch>(*context_); }) {}

void Device::make_block_pool() {
  // A block's place has 32 bits, in units of 16 bytes.
  const std::size_t size = std::min(settings().heap_size.value_or(default_heap_size), 64 * gib);
  // The pool only saves time, so it does not take memory that is scarce.
  if (size <= 2 * sizeof(contract::BlockPool) || context_->free_memory() < 8 * size)
    return;
  const Range pool{context_->allocate(MemoryKind::device, size), size};
  if (pool.begin == 0)
    return;
  const auto head = std::make_unique<contract::BlockPool>();
  head->size = size;
  copy(Direction::to_device, {pool, {pool.begin, sizeof *head}}, address_of(head.get()));
  block_pool_ = pool.begin;
}

Address Device::block_pool() {
  std::call_once(has_block_pool_, [this] { make_block_pool(); });
  return block_pool_;
}

void Device::copy(Direction direction, DeviceRange device, Address host) {
  WorkStream &work_stream = work_streams_.mine();
  Batch &batch = batches_.mine();
  batch.clear();
  batch.add(device, host);
  if (direction == Direction::to_device)
    transfers_.host2dev(work_stream, batch);
  else
    transfers_.dev2host(work_stream, batch);
  work_stream.synchronize();
}

} // namespace ferry
