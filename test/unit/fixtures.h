// What the unit tests share: drivers and devices to run on, test data, and checks on errors.
#pragma once

#include "plugin/drivers/driver.h"
#include "support/base/error.h"

#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <mutex>

namespace ferry::test {

using Data = std::vector<std::uint8_t>;

/// The same bytes for the same seed.
Data random_data(std::size_t size, std::uint64_t seed);
/// Names the first byte that differs, where printing megabytes would not help.
testing::AssertionResult same_data(const Data &actual, const Data &expected);

/// A reproducible source of test cases.
class Dice {
public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}
  std::uint64_t next();
  /// Both bounds are included.
  std::size_t between(std::size_t least, std::size_t most) { return least + next() % (most - least + 1); }
  bool one_in(std::size_t chances) { return next() % chances == 0; }

private:
  std::uint64_t state_;
};

/// Whether `action` throws an Error whose message holds `text`.
testing::AssertionResult fails_with(std::string_view text, const std::function<void()> &action);

/// Runs `body(index)` on that many threads at once, and waits for them.
void in_parallel(std::size_t threads, const std::function<void(std::size_t)> &body);

/// The copy, one byte at a time, as pairs of a destination and a source address in dense order.
std::vector<std::pair<Address, Address>> bytes_of(const StridedCopy &copy);

/// test_kernels.gpu.cpp, for each kind of device.
std::vector<Bytes> test_images();
/// Empty if none of them runs on the device.
Bytes test_image_for(const DeviceInfo &device);

/// Null where the build has no translator.
std::unique_ptr<Driver> open_test_simulator();

enum class Platform : std::uint8_t { cpu, sim, stand_in, gpu, remote };
void PrintTo(Platform platform, std::ostream *out);

/// Runs a suite on each driver. A case is skipped where its libcuda.so.1 is not the one that the loader
/// finds.
class OnEachDriver : public testing::TestWithParam<Platform> {
protected:
  void SetUp() override;

  const DeviceInfo &info() const { return driver->devices().front(); }

  std::unique_ptr<Driver> driver;
};

#define FERRY_ON_EACH_DRIVER(suite)                                                                          \
  INSTANTIATE_TEST_SUITE_P(                                                                                  \
      , suite,                                                                                               \
      testing::Values(Platform::cpu, Platform::sim, Platform::stand_in, Platform::gpu, Platform::remote),    \
      testing::PrintToStringParamName())

/// An event that passes when the test says so.
class ManualEvent final : public Event {
public:
  bool passed() override {
    if (failed)
      fail("the device has failed");
    return over;
  }

  std::atomic<bool> over{false};
  std::atomic<bool> failed{false};
};

/// A context with limited memory and manual events. Its streams do no work; recording resets an event.
class ScriptedContext final : public Context {
public:
  ScriptedContext();
  /// Fails the test if anything is still allocated.
  ~ScriptedContext() override;

  Address allocate(MemoryKind kind, std::size_t size) override;
  void release(MemoryKind kind, Address address) noexcept override;
  std::size_t free_memory() override { return capacity - allocated; }
  bool pin(Range range, bool is_writable) override { return real_->pin(range, is_writable); }
  void unpin(Address address) noexcept override { real_->unpin(address); }
  std::optional<MemoryInfo> describe(Address address) override { return real_->describe(address); }
  std::unique_ptr<Stream> create_stream() override;
  std::unique_ptr<Event> create_event() override {
    auto event = std::make_unique<ManualEvent>();
    const std::lock_guard lock(mutex_);
    events.push_back(event.get());
    return event;
  }
  std::unique_ptr<Timer> create_timer() override { return real_->create_timer(); }
  std::unique_ptr<Module> load(Bytes image) override { return real_->load(image); }
  unsigned resident_blocks(const Function & /*function*/, unsigned threads, std::size_t /*shared*/) override {
    ++occupancy_questions;
    return 2048 / threads;
  }

  std::size_t capacity = gib;
  std::atomic<std::size_t> allocated{0};
  std::atomic<std::size_t> allocations{0};
  std::atomic<std::size_t> occupancy_questions{0};
  /// All that it has made, which may have been destroyed since.
  std::vector<ManualEvent *> events; // appended to under mutex_

private:
  std::mutex mutex_;
  std::unique_ptr<Driver> driver_;
  std::unique_ptr<Context> real_;
};

} // namespace ferry::test
