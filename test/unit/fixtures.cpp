#include "test/unit/fixtures.h"

#include "plugin/drivers/platforms.h"
#include "plugin/images/image_format.h"
#include "test/fake_cuda/control.h"

#include <thread>

struct TestImage {
  const std::byte *data;
  std::size_t size;
};
extern "C" const TestImage ferry_test_images[];

namespace ferry::test {
namespace {

class IdleStream final : public Stream {
public:
  void copy(const CopyRun & /*run*/) override {}
  void copy_staged(Direction /*direction*/, std::span<const CopyRun> /*runs*/) override {}
  void copy_strided(const StridedCopy & /*copy*/, Range /*window*/) override {}
  void fill(Range /*range*/, std::uint8_t /*value*/) override {}
  void launch(const Function & /*function*/, const Grid & /*grid*/,
              std::span<const std::uint64_t> /*arguments*/) override {}
  void record(Event &event) override { static_cast<ManualEvent &>(event).over = false; }
  void record(Timer & /*timer*/) override {}
  void wait(Event & /*event*/) override {}
  void write_count(Address /*count*/, std::uint32_t /*value*/) override {}
  void wait_for_count(Address /*count*/, std::uint32_t /*value*/) override {}
  void synchronize() override {}
  bool finishes_within(std::chrono::nanoseconds /*patience*/) override { return true; }
};

void emulate_test_kernels(fake_cuda::Control &control) {
  control.emulate("join_digits", [&control](const fake_cuda::Launch &launch) {
    std::uint64_t joined = 0;
    for (std::size_t index = 1; index < launch.words(); ++index)
      joined = joined * 10 + launch.word(index);
    if (void *result = control.reach(launch.word(0), sizeof joined))
      std::memcpy(result, &joined, sizeof joined);
    return true;
  });
  control.emulate("wait_for_flag", [](const fake_cuda::Launch &launch) {
    return pointer_to<std::atomic<unsigned>>(launch.word(0))->load() != 0;
  });
  control.emulate("report_grid", [](const fake_cuda::Launch &launch) {
    unsigned *report = std::ranges::copy(launch.grid, pointer_to<unsigned>(launch.word(0))).out;
    *std::ranges::copy(launch.block, report).out = launch.shared_bytes;
    return true;
  });
}

/// Otherwise each case would create the GPU's primary context anew, which takes most of a second.
void keep_gpu_open() {
  static Driver *const driver = open_cuda_driver().release();
  [[gnu::used]] static Context *const context = driver->open(0).release();
}

} // namespace

std::uint64_t Dice::next() {
  // SplitMix64
  std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30U) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27U) * 0x94d049bb133111eb;
  return mixed ^ mixed >> 31U;
}

Data random_data(std::size_t size, std::uint64_t seed) {
  Dice dice(seed);
  Data data(round_up(size, sizeof(std::uint64_t)));
  for (std::size_t at = 0; at < size; at += sizeof(std::uint64_t)) {
    const std::uint64_t word = dice.next();
    std::memcpy(&data[at], &word, sizeof word);
  }
  data.resize(size);
  return data;
}

testing::AssertionResult same_data(const Data &actual, const Data &expected) {
  if (actual == expected)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the " << actual.size() << " bytes first differ from the "
                                     << expected.size() << " expected at offset "
                                     << std::ranges::mismatch(actual, expected).in1 - actual.begin();
}

testing::AssertionResult fails_with(std::string_view text, const std::function<void()> &action) {
  try {
    action();
  } catch (const Error &error) {
    if (std::string_view(error.what()).find(text) != std::string_view::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it failed with: " << error.what();
  }
  return testing::AssertionFailure() << "it did not fail";
}

void in_parallel(std::size_t threads, const std::function<void(std::size_t)> &body) {
  std::vector<std::jthread> running(threads);
  for (std::size_t index = 0; index < threads; ++index)
    running[index] = std::jthread(body, index);
}

std::vector<std::pair<Address, Address>> bytes_of(const StridedCopy &copy) {
  std::vector<std::pair<Address, Address>> bytes(copy.row_bytes);
  for (std::size_t byte = 0; byte < copy.row_bytes; ++byte)
    bytes[byte] = {copy.to + byte, copy.from + byte};
  for (const StridedCopy::Axis &axis : std::span(copy.axes, copy.rank)) {
    const auto inner = std::exchange(bytes, {});
    for (std::size_t index = 0; index < axis.count; ++index)
      for (const auto &[to, from] : inner)
        bytes.emplace_back(to + index * axis.to_stride, from + index * axis.from_stride);
  }
  return bytes;
}

std::vector<Bytes> test_images() {
  std::vector<Bytes> images;
  for (const TestImage *image = ferry_test_images; image->size != 0; ++image)
    images.emplace_back(image->data, image->size);
  return images;
}

Bytes test_image_for(const DeviceInfo &device) {
  // The last that suits is the newest, which the driver need not compile.
  Bytes newest;
  for (const Bytes image : test_images())
    if (identify_image(image).runs_on(device))
      newest = image;
  return newest;
}

std::unique_ptr<Driver> open_test_simulator() {
  return std::filesystem::exists(FERRY_LIBRARIES "/ferry/translate-ptx") ? open_simulator(2, FERRY_LIBRARIES)
                                                                         : nullptr;
}

void PrintTo(Platform platform, std::ostream *out) {
  *out << std::array{"Cpu", "Sim", "StandIn", "Gpu", "Remote"}.at(static_cast<std::size_t>(platform));
}

void OnEachDriver::SetUp() {
  if (GetParam() == Platform::cpu) {
    driver = open_cpu_driver(2);
    return;
  }
  if (GetParam() == Platform::sim) {
    if (!(driver = open_test_simulator()))
      GTEST_SKIP() << "this build has no translator";
    return;
  }
  if (GetParam() == Platform::remote) {
    const bool has_simulator = std::filesystem::exists(FERRY_TOOLS "/../lib/ferry/translate-ptx");
    driver = connect_machine("'" FERRY_TOOLS "/ferry' serve", die)
                 ->open(has_simulator ? DriverKind::simulator : DriverKind::cpu, 2);
    return;
  }
  fake_cuda::Control *stand_in = fake_cuda::find_control();
  if ((stand_in != nullptr) != (GetParam() == Platform::stand_in))
    GTEST_SKIP() << "libcuda.so.1 is " << (stand_in != nullptr ? "" : "not ") << "the stand-in";
  if (stand_in != nullptr) {
    stand_in->reset({90, 90});
    emulate_test_kernels(*stand_in);
  }
  try {
    driver = open_cuda_driver();
  } catch (const Error &error) {
    GTEST_SKIP() << error.what();
  }
  if (stand_in == nullptr)
    keep_gpu_open();
}

ScriptedContext::ScriptedContext() : driver_(open_cpu_driver(1)), real_(driver_->open(0)) {}

ScriptedContext::~ScriptedContext() { EXPECT_EQ(allocated, 0U) << "memory was not given back"; }

Address ScriptedContext::allocate(MemoryKind kind, std::size_t size) {
  if (size > free_memory())
    return 0;
  allocated += size;
  ++allocations;
  return real_->allocate(kind, size);
}

void ScriptedContext::release(MemoryKind kind, Address address) noexcept {
  const auto known = real_->describe(address);
  ASSERT_TRUE(known && known->range.begin == address && known->kind == kind) << "a bad release";
  allocated -= known->range.size;
  real_->release(kind, address);
}

std::unique_ptr<Stream> ScriptedContext::create_stream() { return std::make_unique<IdleStream>(); }

} // namespace ferry::test
