// The functions of ferry.h.
#pragma GCC visibility push(default)
#include "include/ferry/ferry.h"
#pragma GCC visibility pop

#include "plugin/sharing/shared_buffer.h"
#include "plugin/sharing/shared_event.h"
#include "runtime/api/interop.h"
#include "runtime/api/routine.h"

#include <cstdio>

namespace ferry::api {
namespace {

using Buffers = Handles<SharedBuffer>;
using Events = Handles<SharedEvent>;

/// A `std::string` would be destroyed before the program's static destructors, which may still call Ferry.
thread_local std::array<char, 512> last_error{};

template <class Body> ferry_status attempt(const char *function, Body body) noexcept {
  const auto keep = [function](ferry_status status, const std::exception &error) {
    std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, error.what());
    return status;
  };
  try {
    body();
    return FERRY_SUCCESS;
  } catch (const Refusal &refusal) {
    return keep(refusal.status, refusal);
  } catch (const WrongSize &error) {
    return keep(FERRY_ERROR_WRONG_SIZE, error);
  } catch (const WrongDevice &error) {
    return keep(FERRY_ERROR_WRONG_DEVICE, error);
  } catch (const std::exception &error) {
    return keep(FERRY_ERROR_FAILED, error);
  }
}

template <class T> T &result_in(T *place) {
  if (place == nullptr)
    refuse(FERRY_ERROR_INVALID_ARGUMENT, "the pointer for a result is null");
  return *place;
}

/// For the functions that give a new handle to what `make` returns.
template <class Handle, class Make>
ferry_status make_handle(const char *function, Handle *result, Make make) noexcept {
  return attempt(function, [&] {
    result_in(result) = nullptr;
    auto object = make();
    *result = static_cast<Handle>(
        Handles<typename decltype(object)::element_type>::instance().add(std::move(object)));
  });
}

template <class T> std::shared_ptr<T> known(std::shared_ptr<T> object) {
  if (!object)
    refuse(FERRY_ERROR_INVALID_ARGUMENT, "the handle is not one of this kind, or has been closed");
  return object;
}

template <class T> std::unique_ptr<T> created(std::unique_ptr<T> object, const char *name) {
  if (!object)
    refuse(FERRY_ERROR_EXISTS, "'{}' exists already", name);
  return object;
}

template <class T> std::unique_ptr<T> opened(std::unique_ptr<T> object, const char *name) {
  if (!object)
    refuse(FERRY_ERROR_NOT_FOUND, "no process of this user holds '{}'", name);
  return object;
}

std::string_view required(const char *name) {
  if (name == nullptr)
    refuse(FERRY_ERROR_BAD_NAME, "the name is null");
  return name;
}

Device &device_numbered(int number) {
  if (number < 0 || number >= device_count())
    refuse(FERRY_ERROR_WRONG_DEVICE, "{} is not the number of a device; there are {}", number,
           device_count());
  Target &target = *target_for_routine(number);
  if (target.device.context().sharing() == nullptr)
    fail("a remote device cannot share buffers or events between processes");
  RunAhead::note_exposure();
  target.run_ahead.drain();
  return target.device;
}

Clock::time_point deadline_after(double seconds) {
  constexpr double ten_years = 3.2e8;
  if (!(seconds >= 0))
    refuse(FERRY_ERROR_INVALID_ARGUMENT, "a timeout of {} seconds is not valid", seconds);
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(
                            std::chrono::duration<double>(std::min(seconds, ten_years)));
}

/// Calls `use` with the interop object's stream, or with null for none.
template <class Use> void on_stream(const SharedEvent &event, void *handle, Use use) {
  for (const auto &[number, target] : open_targets())
    target->run_ahead.drain();
  if (handle == nullptr)
    return use(nullptr);
  const std::shared_ptr<Interop> interop = known(Interops::instance().find(handle));
  if (&interop->target().device != &event.device())
    refuse(FERRY_ERROR_WRONG_DEVICE, "the interop object is for another device than the event");
  interop->with_stream([&](Stream &stream) { use(&stream); });
}

/// `target_for_routine` throws in a forked child, which must not close what belongs to its parent.
template <class T> void close_handle(void *handle) {
  if (handle == nullptr)
    return;
  target_for_routine(0);
  known(Handles<T>::instance().remove(handle));
}

} // namespace
} // namespace ferry::api

using namespace ferry;
using namespace ferry::api;

const char *ferry_last_error() { return last_error.data(); }

ferry_status ferry_buffer_create(const char *name, size_t size, int device, ferry_buffer *buffer) {
  return make_handle(__func__, buffer, [&] {
    return created(SharedBuffer::create(device_numbered(device),
                                        name != nullptr ? std::optional(name) : std::nullopt, size),
                   name);
  });
}

ferry_status ferry_buffer_open(const char *name, size_t size, int device, double timeout,
                               ferry_buffer *buffer) {
  return make_handle(__func__, buffer, [&] {
    return opened(SharedBuffer::open(device_numbered(device), required(name), size, deadline_after(timeout)),
                  name);
  });
}

ferry_status ferry_buffer_open_or_create(const char *name, size_t size, int device, ferry_buffer *buffer,
                                         int *created) {
  return make_handle(__func__, buffer, [&] {
    result_in(created) = 0;
    Device &owner = device_numbered(device);
    // Both calls can fail: the last holder may close between them, or the creator may not be listening yet.
    const Clock::time_point deadline = deadline_after(30);
    for (Backoff backoff; Clock::now() < deadline; backoff.pause()) {
      if (auto made = SharedBuffer::create(owner, required(name), size)) {
        *created = 1;
        return made;
      }
      if (auto found = SharedBuffer::open(owner, name, size, Clock::now()))
        return found;
    }
    refuse(FERRY_ERROR_TIMEOUT, "'{}' is taken, but no process that holds it answers", name);
  });
}

void *ferry_buffer_pointer(ferry_buffer buffer) {
  Range range;
  attempt(__func__, [&] { range = known(Buffers::instance().find(buffer))->range(); });
  return pointer_to(range.begin);
}

size_t ferry_buffer_size(ferry_buffer buffer) {
  Range range;
  attempt(__func__, [&] { range = known(Buffers::instance().find(buffer))->range(); });
  return range.size;
}

ferry_status ferry_buffer_publish(ferry_buffer buffer) {
  return attempt(__func__, [&] { known(Buffers::instance().find(buffer))->publish(); });
}

ferry_status ferry_buffer_wait(ferry_buffer buffer, double timeout) {
  return attempt(
      __func__, [&] { known(Buffers::instance().find(buffer))->await_publication(deadline_after(timeout)); });
}

ferry_status ferry_buffer_close(ferry_buffer buffer) {
  return attempt(__func__, [&] { close_handle<SharedBuffer>(buffer); });
}

ferry_status ferry_buffer_export(ferry_buffer buffer, int *descriptor, size_t *allocation_size) {
  return attempt(__func__, [&] {
    result_in(descriptor) = -1;
    const auto object = known(Buffers::instance().find(buffer));
    result_in(allocation_size) = object->memory().range.size;
    *descriptor = Descriptor::copy_of(object->memory().descriptor.get()).release();
  });
}

ferry_status ferry_buffer_import(int descriptor, size_t size, int device, ferry_buffer *buffer) {
  return make_handle(__func__, buffer,
                     [&] { return SharedBuffer::import(device_numbered(device), descriptor, size); });
}

ferry_status ferry_event_create(const char *name, int device, ferry_event *event) {
  return make_handle(__func__, event, [&] {
    return created(SharedEvent::create(device_numbered(device), required(name)), name);
  });
}

ferry_status ferry_event_open(const char *name, int device, double timeout, ferry_event *event) {
  return make_handle(__func__, event, [&] {
    return opened(SharedEvent::open(device_numbered(device), required(name), deadline_after(timeout)), name);
  });
}

ferry_status ferry_event_signal(ferry_event event, void *interop) {
  return attempt(__func__, [&] {
    const auto object = known(Events::instance().find(event));
    on_stream(*object, interop, [&](Stream *stream) { object->signal(stream); });
  });
}

ferry_status ferry_event_wait(ferry_event event, uint64_t count, void *interop, double timeout) {
  return attempt(__func__, [&] {
    const auto object = known(Events::instance().find(event));
    on_stream(*object, interop,
              [&](Stream *stream) { object->wait(count, stream, deadline_after(timeout)); });
  });
}

ferry_status ferry_event_close(ferry_event event) {
  return attempt(__func__, [&] { close_handle<SharedEvent>(event); });
}
