// What the CUDA driver code does in situations that only the stand-in for libcuda.so.1 can stage.
#include "plugin/drivers/cuda/cuda_api.h"
#include "plugin/drivers/platforms.h"
#include "test/fake_cuda/control.h"
#include "test/unit/fixtures.h"

namespace ferry::test {
namespace {

class CudaOnStandIn : public testing::Test {
protected:
  void SetUp() override {
    if (stand_in == nullptr)
      GTEST_SKIP() << "libcuda.so.1 is not the stand-in";
    stand_in->reset({90, 80});
  }

  void open(int ordinal = 0) {
    driver = open_cuda_driver();
    context = driver->open(ordinal);
    stream = context->create_stream();
    device = context->allocate(MemoryKind::device, size);
    pinned = context->allocate(MemoryKind::pinned, size);
  }

  /// One-byte uploads from every other byte.
  std::vector<CopyRun> scattered(std::size_t count) const {
    std::vector<CopyRun> runs(count);
    for (std::size_t index = 0; index < count; ++index)
      runs[index] = {device + 2 * index, pinned + index, 1};
    return runs;
  }

  static constexpr std::size_t size = 4096;
  fake_cuda::Control *stand_in = fake_cuda::find_control();
  std::unique_ptr<Driver> driver;
  std::unique_ptr<Context> context;
  std::unique_ptr<Stream> stream;
  Address device = 0;
  Address pinned = 0;
};

TEST_F(CudaOnStandIn, ListingDevicesOpensNone) {
  driver = open_cuda_driver();
  ASSERT_EQ(driver->devices().size(), 2U);
  EXPECT_EQ(driver->devices()[1].architecture, "sm_80");
  EXPECT_EQ(driver->description(),
            fmt::format("NVIDIA driver for CUDA {}.{}", CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10));
  EXPECT_TRUE(stand_in->usage().open_devices.empty());
  context = driver->open(1);
  EXPECT_EQ(stand_in->usage().open_devices, std::vector{1});
}

TEST_F(CudaOnStandIn, SaysWhyThereIsNoGpu) {
  stand_in->fail("cuInit", 1, CUDA_ERROR_STUB_LIBRARY);
  EXPECT_TRUE(fails_with("toolkit's stub", open_cuda_driver));
  stand_in->fail("cuInit", 1, CUDA_ERROR_SYSTEM_NOT_READY);
  EXPECT_TRUE(fails_with("starting the NVIDIA driver failed: CUDA error 802", open_cuda_driver));
  stand_in->reset({});
  EXPECT_TRUE(fails_with("finds no device", open_cuda_driver));
}

TEST_F(CudaOnStandIn, GivesBackAllThatItTook) {
  open();
  context->create_event();
  context->load(test_image_for(driver->devices()[0]));
  context->release(MemoryKind::device, device);
  context->release(MemoryKind::pinned, pinned);
  stream.reset();
  context.reset();
  const fake_cuda::Usage usage = stand_in->usage();
  EXPECT_EQ(usage.objects + usage.device_bytes + usage.pinned_bytes + usage.open_devices.size(), 0U);
}

TEST_F(CudaOnStandIn, AFailureWhileOpeningLeavesTheDeviceClosed) {
  driver = open_cuda_driver();
  stand_in->fail("cuDevicePrimaryCtxRetain", 1, CUDA_ERROR_UNKNOWN);
  EXPECT_TRUE(fails_with("failed: unknown error (CUDA_ERROR_UNKNOWN)", [&] { driver->open(0); }));
  EXPECT_EQ(stand_in->usage().objects + stand_in->usage().open_devices.size(), 0U);
}

TEST_F(CudaOnStandIn, ADriverThatRefusesTheCopyKernelsGetsTheirPtx) {
  stand_in->fail("cuModuleLoadData", 1, CUDA_ERROR_INVALID_IMAGE);
  open();
  EXPECT_EQ(stand_in->take_calls()["cuModuleLoadData"], 2U);
  pointer_to<char>(pinned)[19] = 'x';
  stream->copy_staged(Direction::to_device, scattered(20));
  stream->synchronize();
  EXPECT_EQ(*static_cast<char *>(stand_in->reach(device + 38, 1)), 'x');
}

TEST_F(CudaOnStandIn, LeavesTheCallersContextCurrent) {
  open(1);
  const cuda::Api api;
  CUcontext callers = nullptr;
  CUcontext after = nullptr;
  api.cuCtxGetCurrent(&after);
  EXPECT_EQ(after, context->native().context);
  ASSERT_EQ(api.cuDevicePrimaryCtxRetain(&callers, 0), CUDA_SUCCESS);
  api.cuCtxSetCurrent(callers);
  stream->copy_staged(Direction::to_device, scattered(20));
  stream->synchronize();
  EXPECT_THROW(stream->fill({device, size + 1}, 0), Error);
  api.cuCtxGetCurrent(&after);
  EXPECT_EQ(after, callers);
  api.cuCtxSetCurrent(nullptr);
}

TEST_F(CudaOnStandIn, ScatteredRunsShareAFewLaunches) {
  open();
  stand_in->take_calls();
  stream->copy_staged(Direction::to_device, scattered(1000));
  auto calls = stand_in->take_calls();
  EXPECT_EQ(calls["cuMemcpyHtoDAsync"], 0U);
  EXPECT_LE(calls["cuLaunchKernel"], 10U);
}

TEST_F(CudaOnStandIn, AnUnknownGpuGetsTheCopyKernelsAtTheirFirstUse) {
  stand_in->reset({200});
  open();
  EXPECT_EQ(stand_in->take_calls()["cuModuleLoadData"], 0U);
  pointer_to<char>(pinned)[19] = 'x';
  stream->copy_staged(Direction::to_device, scattered(20));
  stream->synchronize();
  EXPECT_EQ(*static_cast<char *>(stand_in->reach(device + 38, 1)), 'x');
}

TEST_F(CudaOnStandIn, AFaultReachesEveryWaitAndStays) {
  open();
  const auto event = context->create_event();
  stream->copy_strided({device + size - 1, pinned, 2}, {0, 2});
  stream->record(*event);
  EXPECT_TRUE(fails_with("illegal memory access", [&] { stream->synchronize(); }));
  EXPECT_TRUE(fails_with("illegal memory access", [&] { event->passed(); }));
  EXPECT_TRUE(fails_with("illegal memory access", [&] { context->allocate(MemoryKind::device, 1); }));
}

TEST_F(CudaOnStandIn, WaitsEvenWhereAStreamCannotWriteToTheHost) {
  for (const char *function : {"cuMemHostAlloc", "cuStreamWriteValue32"}) {
    stream.reset();
    context.reset();
    stand_in->fail(function, 1, CUDA_ERROR_NOT_SUPPORTED);
    open();
    stream->fill({pinned, 1}, 7);
    stream->synchronize();
    EXPECT_EQ(*pointer_to<char>(pinned), 7) << function;
  }
}

TEST_F(CudaOnStandIn, TellsAFullDeviceFromABrokenOne) {
  open();
  stand_in->fail("cuMemAlloc", 1, CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(context->allocate(MemoryKind::device, 1), 0U);
  stand_in->fail("cuMemAlloc", 1, CUDA_ERROR_UNKNOWN);
  EXPECT_TRUE(fails_with("allocating memory failed", [&] { context->allocate(MemoryKind::device, 1); }));
}

TEST_F(CudaOnStandIn, ACallAfterTheDriversEndIsRecognised) {
  open();
  stand_in->shut_down();
  EXPECT_THROW(stream->fill({device, 1}, 0), DriverGone);
  EXPECT_THROW(stream->synchronize(), DriverGone);
}

} // namespace
} // namespace ferry::test
