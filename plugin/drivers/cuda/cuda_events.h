#pragma once

#include "plugin/drivers/cuda/cuda_api.h"

#include <atomic>

namespace ferry::cuda {

constexpr const char *device_work = "work on the GPU";

class CudaEvent final : public Event {
public:
  CudaEvent(const Gpu &gpu, unsigned flags) : gpu_(gpu), api_(gpu.api) {
    const Current current(gpu_);
    api_.check(api_.cuEventCreate(&event_, flags), "creating an event");
  }
  ~CudaEvent() override { api_.cuEventDestroy(event_); }

  bool passed() override {
    const Current current(gpu_);
    const CUresult result = api_.cuEventQuery(event_);
    if (result == CUDA_ERROR_NOT_READY)
      return false;
    api_.check(result, device_work);
    if (follows_printf_.load(std::memory_order_relaxed))
      synchronize();
    return true;
  }

  void record(CUstream stream, bool follows_printf) {
    follows_printf_.store(follows_printf, std::memory_order_relaxed);
    api_.check(api_.cuEventRecord(event_, stream), device_work);
  }
  /// Unlike a query, this makes the driver write out what kernels have printed.
  void synchronize() { api_.check(api_.cuEventSynchronize(event_), device_work); }
  CUevent handle() const { return event_; }

private:
  const Gpu &gpu_;
  const Api &api_;
  CUevent event_ = nullptr;
  std::atomic<bool> follows_printf_{false};
};

class CudaTimer final : public Timer {
public:
  explicit CudaTimer(const Gpu &gpu) : gpu_(gpu), event_(gpu, CU_EVENT_DEFAULT) {}

  std::chrono::nanoseconds since(Timer &other) override {
    const Current current(gpu_);
    CudaEvent &start = static_cast<CudaTimer &>(other).event_;
    float milliseconds = 0;
    const auto ask = [&] {
      return gpu_.api.cuEventElapsedTime(&milliseconds, start.handle(), event_.handle());
    };
    CUresult result = ask();
    if (result == CUDA_ERROR_NOT_READY) {
      start.synchronize();
      event_.synchronize();
      result = ask();
    }
    gpu_.api.check(result, "reading a timer");
    return std::chrono::round<std::chrono::nanoseconds>(
        std::chrono::duration<double, std::milli>(milliseconds));
  }

  void record(CUstream stream) { event_.record(stream, false); }

private:
  const Gpu &gpu_;
  CudaEvent event_;
};

} // namespace ferry::cuda
