// The entry points for streams, events and copies.
#include "test/fake_cuda/machine.h"

#include <atomic>
#include <thread>
#include <utility>

namespace fake_cuda {
namespace {

struct Event {
  Device &device;
  /// Null until it is recorded.
  std::shared_ptr<Queue> queue{};
  std::uint64_t point = 0;
};

Event &event_of(CUevent event) {
  require(event != nullptr, CUDA_ERROR_INVALID_HANDLE);
  return *reinterpret_cast<Event *>(event);
}

/// Which side of a copy has to be memory that the driver knows.
enum class Known : std::uint8_t { destination, source, either };

void copy(CUdeviceptr to, CUdeviceptr from, std::size_t size, Known known, CUstream stream) {
  Queue &queue = queue_of(stream);
  const bool pageable_to = find_allocation(to, 1) == nullptr;
  const bool pageable_from = find_allocation(from, 1) == nullptr;
  require(pageable_to ? known != Known::destination : find_allocation(to, size) != nullptr);
  require(pageable_from ? known != Known::source : find_allocation(from, size) != nullptr);
  // The result of an overlapping copy is undefined, so it is a mistake to rely on.
  require(to - from >= size && from - to >= size);
  queue.tasks.emplace_back([=] {
    void *destination = pageable_to ? reinterpret_cast<void *>(to) : reach(to, size);
    const void *source = pageable_from ? reinterpret_cast<void *>(from) : reach(from, size);
    if (destination != nullptr && source != nullptr)
      std::memcpy(destination, source, size);
    return true;
  });
  if (pageable_to || pageable_from)
    queue.wait(queue.end());
}

} // namespace

bool Queue::advance(std::uint64_t point) {
  while (finished < point && device.sticky == CUDA_SUCCESS) {
    Device *const outer = std::exchange(machine().working, &device);
    const bool over = tasks.front()();
    machine().working = outer;
    if (!over)
      return false;
    tasks.pop_front();
    ++finished;
  }
  return true;
}

void Queue::wait(std::uint64_t point) {
  while (!advance(point)) {
    machine().mutex.unlock();
    std::this_thread::yield();
    machine().mutex.lock();
  }
  require(device.sticky == CUDA_SUCCESS, device.sticky);
}

Queue &queue_of(CUstream stream) {
  const Device &device = current_device();
  const auto found = machine().queues.find(stream);
  require(found != machine().queues.end() && &found->second->device == &device, CUDA_ERROR_INVALID_HANDLE);
  return *found->second;
}

void wait_for_device(const Device &device) {
  // A copy, since other threads may create and destroy streams meanwhile.
  for (const auto &[stream, queue] : std::map(machine().queues))
    if (&queue->device == &device)
      queue->wait(queue->end());
}

} // namespace fake_cuda

using namespace fake_cuda;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style

CUresult cuStreamCreate(CUstream *stream, unsigned /*flags*/) {
  return call(__func__, [&] {
    const auto queue = std::make_shared<Queue>(Queue{current_device()});
    *stream = reinterpret_cast<CUstream>(queue.get());
    machine().queues[*stream] = queue;
    ++machine().usage.objects;
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return call(__func__, [&] {
    Queue &queue = queue_of(stream);
    queue.wait(queue.end());
    machine().queues.erase(stream);
    --machine().usage.objects;
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call(__func__, [&] { queue_of(stream).wait(queue_of(stream).end()); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
  return call(__func__, [&] {
    queue_of(stream).tasks.emplace_back(
        [then = event_of(event)] { return !then.queue || then.queue->advance(then.point); });
  });
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned /*flags*/) {
  return call(__func__, [&] {
    Queue &queue = queue_of(stream);
    require(address % sizeof value == 0 && find_allocation(address, sizeof value) != nullptr);
    queue.tasks.emplace_back([=] {
      if (void *word = reach(address, sizeof value))
        std::atomic_ref(*static_cast<cuuint32_t *>(word)).store(value);
      return true;
    });
    // The caller may watch the memory without ever calling again.
    queue.advance(queue.end());
  });
}

CUresult cuEventCreate(CUevent *event, unsigned /*flags*/) {
  return call(__func__, [&] {
    Device &device = current_device();
    *event = reinterpret_cast<CUevent>(new Event{device});
    ++machine().usage.objects;
  });
}

CUresult cuEventDestroy(CUevent event) {
  return call(__func__, [&] {
    delete &event_of(event);
    --machine().usage.objects;
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call(__func__, [&] {
    const Queue &queue = queue_of(stream);
    Event &recorded = event_of(event);
    require(&recorded.device == &queue.device, CUDA_ERROR_INVALID_HANDLE);
    recorded.queue = machine().queues.at(stream);
    recorded.point = queue.end();
  });
}

CUresult cuEventQuery(CUevent event) {
  bool over = true;
  const CUresult result = call(__func__, [&] {
    const auto &[device, queue, point] = event_of(event);
    over = !queue || queue->advance(point);
    require(device.sticky == CUDA_SUCCESS, device.sticky);
  });
  return over ? result : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event) {
  return call(__func__, [&] {
    if (const Event then = event_of(event); then.queue)
      then.queue->wait(then.point);
  });
}

// Each task of a stream counts as a microsecond.
#undef cuEventElapsedTime
extern "C" [[gnu::visibility("default")]] CUresult cuEventElapsedTime(float *milliseconds, CUevent start,
                                                                      CUevent end) {
  return call(__func__, [&] {
    const Event &from = event_of(start);
    const Event &to = event_of(end);
    require(from.queue && to.queue, CUDA_ERROR_INVALID_HANDLE);
    require(from.queue->finished >= from.point && to.queue->finished >= to.point, CUDA_ERROR_NOT_READY);
    *milliseconds = (static_cast<float>(to.point) - static_cast<float>(from.point)) / 1000;
  });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return call(__func__, [&] { copy(to, from, size, Known::either, stream); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, std::size_t size, CUstream stream) {
  return call(__func__,
              [&] { copy(to, reinterpret_cast<CUdeviceptr>(from), size, Known::destination, stream); });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return call(__func__, [&] { copy(reinterpret_cast<CUdeviceptr>(to), from, size, Known::source, stream); });
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t size, CUstream stream) {
  return call(__func__, [&] {
    require(find_allocation(address, size) != nullptr);
    queue_of(stream).tasks.emplace_back([=] {
      if (void *bytes = reach(address, size))
        std::memset(bytes, value, size);
      return true;
    });
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
