#include "plugin/drivers/cuda/cuda_module.h"

#include "support/error.h"

namespace ferry::cuda {
namespace {

bool imports_printf(Bytes image) {
  return ElfFile::has_magic(image) && std::ranges::any_of(ElfFile(image).symbols(), [](const auto &symbol) {
           return !symbol.defined && symbol.name == "vprintf";
         });
}

class CudaModule final : public Module {
public:
  CudaModule(const Gpu &gpu, Bytes image) : gpu_(gpu), api_(gpu.api), prints_(imports_printf(image)) {
    const Current current(gpu_);
    const CUresult result = api_.cuModuleLoadData(&module_, image.data());
    if (result == CUDA_ERROR_INVALID_IMAGE || result == CUDA_ERROR_NO_BINARY_FOR_GPU)
      fail("the NVIDIA driver refused the GPU image: {}. A driver that is older than the CUDA toolkit does "
           "this",
           api_.explain(result));
    api_.check(result, "loading the GPU image");
  }
  ~CudaModule() override {
    const Current current(gpu_);
    api_.cuModuleUnload(module_);
  }

  std::optional<Function> find_function(const std::string &name) override {
    const Current current(gpu_);
    CUfunction function = nullptr;
    const CUresult result = api_.cuModuleGetFunction(&function, module_, name.c_str());
    if (result == CUDA_ERROR_NOT_FOUND) return std::nullopt;
    api_.check(result, "loading a kernel");
    int max_threads = 0;
    api_.check(api_.cuFuncGetAttribute(&max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function),
               "reading a kernel's thread limit");
    return Function{function, static_cast<unsigned>(max_threads), prints_};
  }

  std::optional<Range> find_variable(const std::string &name) override {
    const Current current(gpu_);
    CUdeviceptr address = 0;
    std::size_t size = 0;
    const CUresult result = api_.cuModuleGetGlobal(&address, &size, module_, name.c_str());
    if (result == CUDA_ERROR_NOT_FOUND) return std::nullopt;
    api_.check(result, "finding a device variable");
    return Range{address, size};
  }

private:
  const Gpu &gpu_;
  const Api &api_;
  bool prints_;
  CUmodule module_ = nullptr;
};

} // namespace

std::unique_ptr<Module> load_module(const Gpu &gpu, Bytes image) {
  return std::make_unique<CudaModule>(gpu, image);
}

void launch_function(const Gpu &gpu, CUstream stream, const Function &function, const Grid &grid,
                     Bytes arguments) {
  const Api &api = gpu.api;
  auto *const handle = static_cast<CUfunction>(function.handle);
  std::size_t size = arguments.size();
  std::array<void *, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, const_cast<std::byte *>(arguments.data()),
                              CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  const auto &[blocks, threads, shared_bytes] = grid;
  const auto attempt = [&] {
    return api.cuLaunchKernel(handle, grid.blocks[0], grid.blocks[1], grid.blocks[2], grid.threads[0],
                              grid.threads[1], grid.threads[2], grid.shared_bytes, stream, nullptr,
                              size != 0 ? extra.data() : nullptr);
  };
  CUresult result = attempt();
  // A block gets more than 48 KiB of shared memory, static and dynamic together, only on request.
  if (result == CUDA_ERROR_INVALID_VALUE && shared_bytes != 0 &&
      api.cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                             static_cast<int>(shared_bytes)) == CUDA_SUCCESS)
    result = attempt();
  if (result == CUDA_SUCCESS) return;
  api.raise(result,
            fmt::format("launching {}x{}x{} teams of {}x{}x{} threads with {} bytes of dynamic shared memory",
                        blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2], shared_bytes)
                .c_str());
}

} // namespace ferry::cuda
