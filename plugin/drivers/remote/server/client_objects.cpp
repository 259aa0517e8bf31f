#include "plugin/drivers/remote/server/client_objects.h"

namespace ferry::remote {

void require_one_driver(const ServedDevice &one, const ServedDevice &other) {
  if (&one.driver != &other.driver)
    violate("a request mixes devices of two drivers");
}

void require_one_device(const ServedDevice &one, const ServedDevice &other) {
  if (&one != &other)
    violate("a request mixes objects of two devices");
}

ClientObjects::~ClientObjects() {
  drain_all();
  for (const auto &[range, memory] : memory_)
    if (memory.module == 0)
      memory.device->context->release(MemoryKind::device, range.begin);
}

/// Waits for the streams of every device, since a copy may use another device's memory.
void ClientObjects::drain_all() {
  for (auto &[handle, object] : objects_)
    if (const auto *stream = std::get_if<StreamPointer>(&object))
      (*stream)->drain();
}

void ClientObjects::add_event(Handle device, Handle handle) {
  Owned<Event> event{get<DevicePointer>(device, "a device"), nullptr};
  if (handle < first_event_handle || objects_.contains(handle))
    violate("{} cannot be a new event's handle", handle);
  try {
    event.object = event.device->context->create_event();
  } catch (const Error &) {
    if (!event.device->failure)
      event.device->failure = std::current_exception();
  }
  objects_.emplace(handle, std::move(event));
}

void ClientObjects::close(Handle handle) {
  if (!objects_.contains(handle))
    violate("{} is not an object of this client's", handle);
  if (find<Owned<Module>>(handle) != nullptr || find<Owned<MessageRing>>(handle) != nullptr) {
    drain_all();
    std::erase_if(objects_, [handle](const auto &entry) {
      const auto *kernel = std::get_if<Kernel>(&entry.second);
      return kernel != nullptr && kernel->module == handle;
    });
    std::vector<Address> variables;
    for (const auto &[range, memory] : memory_)
      if (memory.module == handle)
        variables.push_back(range.begin);
    for (const Address variable : variables)
      memory_.erase(variable);
  }
  objects_.erase(handle);
}

Address ClientObjects::allocate(Handle device, std::size_t size) {
  const DevicePointer &owner = get<DevicePointer>(device, "a device");
  if (size == 0)
    violate("an allocation has 0 bytes");
  const Address address = owner->context->allocate(MemoryKind::device, size);
  if (address != 0)
    memory_.insert({address, size}, {owner});
  return address;
}

void ClientObjects::release(Address address) {
  const auto *found = memory_.find(address);
  if (found == nullptr || found->range.begin != address || found->value.module != 0)
    violate("{:#x} is not an allocation of this client's", address);
  drain_all();
  found->value.device->context->release(MemoryKind::device, address);
  memory_.erase(address);
}

void ClientObjects::add_variable(Handle module, Range range) {
  if (range.size != 0)
    memory_.insert(range, {get<Owned<Module>>(module, "a module").device, module});
}

const ServedDevice &ClientObjects::require_memory(Range range) {
  const auto *found = memory_.find(range.begin);
  if (found == nullptr || !found->range.contains(range))
    violate("{} bytes at {:#x} are not within an allocation of this client's", range.size, range.begin);
  return *found->value.device;
}

void ClientObjects::require_memory(Range range, const ServedDevice &device) {
  if (&require_memory(range) != &device)
    violate("{:#x} belongs to another device than the stream does", range.begin);
}

} // namespace ferry::remote
