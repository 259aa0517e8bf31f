// Starts the NVIDIA driver and lists its GPUs.
#include "plugin/drivers/cuda/cuda_context.h"
#include "plugin/drivers/cuda/late_teardown.h"
#include "plugin/drivers/platforms.h"
#include "support/base/error.h"
#include "support/ptx/version.h"

#include <cstdlib>

namespace ferry {
namespace {

class CudaDriver final : public Driver {
public:
  CudaDriver() {
    int count = 0;
    const bool is_first = api_.cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED;
    const CUresult started = api_.cuInit(0);
    if (is_first && started == CUDA_SUCCESS)
      cuda::check_teardown_is_postponed();
    if (started == CUDA_ERROR_STUB_LIBRARY)
      fail("there is no NVIDIA driver (libcuda.so.1 is the toolkit's stub)");
    if (started != CUDA_ERROR_NO_DEVICE) {
      api_.check(started, "starting the NVIDIA driver");
      api_.check(api_.cuDeviceGetCount(&count), "counting the GPUs");
    }
    if (count == 0) {
      const char *visible = std::getenv("CUDA_VISIBLE_DEVICES");
      fail("the NVIDIA driver finds no device{}",
           visible != nullptr ? fmt::format(" (CUDA_VISIBLE_DEVICES is '{}')", visible) : "");
    }
    for (int ordinal = 0; ordinal < count; ++ordinal)
      devices_.push_back(describe(handle(ordinal)));
  }

  std::string description() const override {
    return "NVIDIA driver for CUDA " + format_cuda_version(api_.version);
  }
  const std::vector<DeviceInfo> &devices() const override { return devices_; }
  std::unique_ptr<Context> open(int ordinal) override {
    return cuda::open_context(api_, handle(ordinal), devices_.at(ordinal));
  }

  /// The context stays for the life of the process.
  void retain_only_gpu() const {
    CUcontext context = nullptr;
    if (devices_.size() == 1)
      api_.cuDevicePrimaryCtxRetain(&context, handle(0));
  }

private:
  CUdevice handle(int ordinal) const {
    CUdevice device = 0;
    api_.check(api_.cuDeviceGet(&device, ordinal), "finding a GPU");
    return device;
  }

  DeviceInfo describe(CUdevice device) const {
    const auto attribute = [&](CUdevice_attribute which) {
      int value = 0;
      api_.check(api_.cuDeviceGetAttribute(&value, which, device), "reading a GPU's properties");
      return static_cast<unsigned>(value);
    };
    std::array<char, 256> name{};
    api_.check(api_.cuDeviceGetName(name.data(), name.size() - 1, device), "reading a GPU's name");
    std::size_t memory = 0;
    api_.check(api_.cuDeviceTotalMem(&memory, device), "reading a GPU's memory size");
    const unsigned capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    const std::string digits = uuid_digits(device);
    // The driver names an instance after its GPU and its profile, as in "NVIDIA H100 MIG 1g.10gb".
    const bool is_mig_instance = std::string_view(name.data()).find(" MIG ") != std::string_view::npos;
    return {.name = name.data(),
            .architecture = fmt::format("sm_{}", capability),
            .code = DeviceCode::cubin,
            .compute_capability = capability,
            .memory = memory,
            .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            .threads_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
            .warp_size = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
            .reaches_host_memory = attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0,
            .reaches_registered_memory =
                attribute(CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) != 0,
            .migrates_on_demand = attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0,
            .identity = "GPU " + digits,
            .uuid = fmt::format("{}-{}-{}-{}-{}-{}", is_mig_instance ? "MIG" : "GPU", digits.substr(0, 8),
                                digits.substr(8, 4), digits.substr(12, 4), digits.substr(16, 4),
                                digits.substr(20))};
  }

  std::string uuid_digits(CUdevice device) const {
    CUuuid uuid{};
    api_.check(api_.cuDeviceGetUuid(&uuid, device), "reading a GPU's UUID");
    std::string text;
    for (const char byte : uuid.bytes)
      text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return text;
  }

  cuda::Api api_;
  std::vector<DeviceInfo> devices_;
};

} // namespace

std::unique_ptr<Driver> open_cuda_driver() { return std::make_unique<CudaDriver>(); }

void warm_up_cuda_driver() noexcept try {
  CudaDriver().retain_only_gpu();
} catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the first construct meets it again
}

} // namespace ferry
