#include "plugin/drivers/cuda/cuda_module.h"

#include "plugin/images/cubin.h"
#include "support/base/error.h"
#include "support/ptx/attached_ptx.h"
#include "support/ptx/version.h"
#include "support/settings/settings.h"

#include <atomic>
#include <set>

namespace ferry::cuda {
namespace {

std::atomic<std::uint64_t> unloaded_modules{0};

bool imports(Bytes image, std::string_view function) {
  return ElfFile::has_magic(image) && ElfFile(image).imports_any({function});
}

/// The driver's default heap of 8 MiB is too small for a quarter of a million threads, and its stack of 1 KiB
/// is too small for recursion. If the driver refuses the change, as it does for the heap once a kernel has
/// used it, the limit stays as it is.
void raise_limit(const Api &api, CUlimit limit, std::size_t wanted) {
  std::size_t size = 0;
  if (wanted != 0 && api.cuCtxGetLimit(&size, limit) == CUDA_SUCCESS && size < wanted)
    api.cuCtxSetLimit(limit, wanted);
}

/// For a GPU that is newer than the cubin, or a driver that is older. The driver caches what it compiles.
CUmodule compile_and_load(const Api &api, std::span<const std::string_view> modules) {
  std::array<char, 2048> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void *, 2> values{log.data(), pointer_to(log.size() - 1)};
  const auto check = [&](CUresult result) {
    if (result != CUDA_SUCCESS)
      fail("the NVIDIA driver, which is for CUDA {}, cannot compile the program's PTX for this GPU: {}{}{}",
           format_cuda_version(api.version), api.explain(result), log[0] != '\0' ? note(log.data()) : "",
           help("build for this GPU, with a toolkit that is no newer than the driver"));
  };
  CUlinkState created = nullptr;
  check(api.cuLinkCreate(options.size(), options.data(), values.data(), &created));
  const std::unique_ptr<CUlinkState_st, decltype(api.cuLinkDestroy)> link(created, api.cuLinkDestroy);
  for (const std::string_view ptx : modules) {
    std::string text = for_cuda_version(with_plain_file_names(std::string(ptx)), api.version);
    check(api.cuLinkAddData(link.get(), CU_JIT_INPUT_PTX, text.data(), text.size() + 1, "PTX", 0, nullptr,
                            nullptr));
  }
  void *cubin = nullptr;
  std::size_t size = 0;
  check(api.cuLinkComplete(link.get(), &cubin, &size));
  CUmodule module = nullptr;
  check(api.cuModuleLoadData(&module, cubin));
  return module;
}

class CudaModule final : public Module {
public:
  CudaModule(const Gpu &gpu, Bytes image)
      : gpu_(gpu), api_(gpu.api), prints_(imports(image, "vprintf")), allocates_(imports(image, "malloc")) {
    const Current current(gpu_);
    if (allocates_ && !settings().heap_size)
      raise_limit(api_, CU_LIMIT_MALLOC_HEAP_SIZE, default_heap_size);
    const ResourcesByName functions = read_function_resources(image);
    raise_limit(api_, CU_LIMIT_STACK_SIZE, choose_unbounded_stack(functions));
    for (const auto &[name, function] : functions)
      if (function.stack == FunctionResources::unbounded)
        unbounded_.emplace(name);
    const CUresult result = api_.cuModuleLoadData(&module_, image.data());
    if (result != CUDA_ERROR_INVALID_IMAGE && result != CUDA_ERROR_NO_BINARY_FOR_GPU) {
      api_.check(result, "loading the GPU image");
      return;
    }
    const std::vector<std::string_view> modules = attached_ptx(image);
    if (modules.empty())
      fail("the NVIDIA driver refused the GPU image: {}. A driver that is older than the CUDA toolkit does "
           "this",
           api_.explain(result));
    module_ = compile_and_load(api_, modules);
  }
  ~CudaModule() override {
    const Current current(gpu_);
    ++unloaded_modules;
    api_.cuModuleUnload(module_);
  }

  std::optional<Function> find_function(const std::string &name) override {
    const Current current(gpu_);
    CUfunction function = nullptr;
    const CUresult result = api_.cuModuleGetFunction(&function, module_, name.c_str());
    if (result == CUDA_ERROR_NOT_FOUND)
      return std::nullopt;
    api_.check(result, "loading a kernel");
    const auto attribute = [&](CUfunction_attribute which) {
      int value = 0;
      api_.check(api_.cuFuncGetAttribute(&value, which, function), "reading a kernel's properties");
      return static_cast<unsigned>(value);
    };
    return Function{function,
                    attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                    prints_,
                    allocates_,
                    attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                    unbounded_.contains(name)};
  }

  std::optional<Range> find_variable(const std::string &name) override {
    const Current current(gpu_);
    CUdeviceptr address = 0;
    std::size_t size = 0;
    const CUresult result = api_.cuModuleGetGlobal(&address, &size, module_, name.c_str());
    if (result == CUDA_ERROR_NOT_FOUND)
      return std::nullopt;
    api_.check(result, "finding a device variable");
    return Range{address, size};
  }

private:
  const Gpu &gpu_;
  const Api &api_;
  bool prints_;
  bool allocates_;
  /// The names of the kernels whose stacks are unbounded.
  std::set<std::string> unbounded_;
  CUmodule module_ = nullptr;
};

} // namespace

std::unique_ptr<Module> load_module(const Gpu &gpu, Bytes image) {
  return std::make_unique<CudaModule>(gpu, image);
}

std::uint64_t count_unloaded_modules() { return unloaded_modules; }

void launch_function(const Gpu &gpu, CUstream stream, const Function &function, const Grid &grid,
                     Bytes arguments) {
  const Api &api = gpu.api;
  auto *const handle = static_cast<CUfunction>(function.handle);
  std::size_t size = arguments.size();
  std::array<void *, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, const_cast<std::byte *>(arguments.data()),
                              CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  const auto attempt = [&] {
    return api.cuLaunchKernel(handle, grid.blocks[0], grid.blocks[1], grid.blocks[2], grid.threads[0],
                              grid.threads[1], grid.threads[2], grid.shared_bytes, stream, nullptr,
                              size != 0 ? extra.data() : nullptr);
  };
  CUresult result = attempt();
  // A block gets more than 48 KiB of shared memory, static and dynamic together, only on request.
  if (result == CUDA_ERROR_INVALID_VALUE && grid.shared_bytes != 0 &&
      api.cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                             static_cast<int>(grid.shared_bytes)) == CUDA_SUCCESS)
    result = attempt();
  if (result == CUDA_SUCCESS)
    return;
  api.raise(result, describe_launch(grid).c_str());
}

} // namespace ferry::cuda
