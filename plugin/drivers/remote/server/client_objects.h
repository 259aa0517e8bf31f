#pragma once

#include "plugin/drivers/remote/messages.h"
#include "plugin/drivers/remote/server/served_device.h"
#include "support/base/no_copy.h"
#include "support/base/range_map.h"

#include <variant>

namespace ferry::remote {

/// These throw a Violation unless the two have the same driver, or are the same device, respectively.
void require_one_driver(const ServedDevice &one, const ServedDevice &other);
void require_one_device(const ServedDevice &one, const ServedDevice &other);

/// All that a server holds for its client. A request gets at a driver's object, or at device memory, only
/// through these lookups, which throw a Violation for what is not the client's.
class ClientObjects {
public:
  using DevicePointer = std::shared_ptr<ServedDevice>;
  /// An object keeps its device open.
  template <class Object> struct Owned {
    DevicePointer device;
    std::unique_ptr<Object> object;
  };
  struct Kernel {
    Handle module;
    ServedDevice *device;
    Function function;
  };
  using StreamPointer = std::unique_ptr<ServedStream>;

  ClientObjects() = default;
  FERRY_NO_COPY(ClientObjects);
  ~ClientObjects();

  template <class Object> Handle add(Object object) {
    return objects_.emplace(++last_, std::move(object)).first->first;
  }
  template <class Object> Object *find(Handle handle) {
    const auto found = objects_.find(handle);
    return found != objects_.end() ? std::get_if<Object>(&found->second) : nullptr;
  }
  template <class Object> Object &get(Handle handle, const char *what) {
    Object *object = find<Object>(handle);
    if (object == nullptr)
      violate("{} is not {} of this client's", handle, what);
    return *object;
  }
  /// If the driver cannot make one, the device fails, and so the event is never used.
  void add_event(Handle device, Handle handle);
  ServedStream &stream(Handle handle) { return *get<StreamPointer>(handle, "a stream"); }
  /// These wait for any work that could use what they free.
  void close(Handle handle);
  void release(Address address);

  /// 0 if there is not enough memory.
  Address allocate(Handle device, std::size_t size);
  void add_variable(Handle module, Range range);
  /// Throws a Violation unless the range is within one allocation or variable. Returns the range's device.
  const ServedDevice &require_memory(Range range);
  void require_memory(Range range, const ServedDevice &device);

private:
  struct Memory {
    DevicePointer device;
    /// The module of a variable; 0 for an allocation.
    Handle module = 0;
  };

  void drain_all();

  std::map<Handle, std::variant<DevicePointer, StreamPointer, Owned<Event>, Owned<Timer>, Owned<Module>,
                                Owned<MessageRing>, Kernel>>
      objects_;
  Handle last_ = 0;
  RangeMap<Memory> memory_;
};

} // namespace ferry::remote
