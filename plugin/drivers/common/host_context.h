// What the devices that run on the host's cores have in common.
#pragma once

#include "plugin/drivers/common/address_space.h"
#include "plugin/drivers/common/thread_stream.h"
#include "support/os/pages.h"

namespace ferry {

/// Allocates every kind of memory as pages of the host.
class HostContext : public Context, Sharing {
public:
  HostContext(AddressSpace &space, int ordinal) : space_(space), ordinal_(ordinal) {}

  Address allocate(MemoryKind kind, std::size_t size) override;
  void release(MemoryKind kind, Address address) noexcept override;
  std::size_t free_memory() override;
  // A host thread does the copies and reaches pageable memory too, so pinning only records the range.
  bool pin(Range range, bool is_writable) final;
  void unpin(Address address) noexcept final { space_.remove(address); }
  std::optional<MemoryInfo> describe(Address address) final { return space_.find(address); }
  Sharing *sharing() final { return this; }
  std::unique_ptr<SharedMemory> create_shared(std::size_t size) final;
  std::unique_ptr<SharedMemory> import_shared(Descriptor descriptor, std::size_t size) final;
  std::unique_ptr<Event> create_event() final { return make_thread_event(failure_); }
  std::unique_ptr<Timer> create_timer() final { return make_thread_timer(); }

protected:
  /// Makes shared pages this device's memory.
  virtual std::unique_ptr<SharedMemory> adopt(std::unique_ptr<SharedMemory> pages);

  AddressSpace &space() const { return space_; }
  int ordinal() const { return ordinal_; }
  DeviceFailure &failure() { return failure_; }

private:
  AddressSpace &space_;
  const int ordinal_;
  DeviceFailure failure_;
};

} // namespace ferry
