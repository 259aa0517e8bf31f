// The entry points for modules and launches.
#include "test/fake_cuda/image.h"
#include "test/fake_cuda/machine.h"

#include <algorithm>

namespace fake_cuda {
namespace {

constexpr int default_shared_bytes = 48 * 1024;
constexpr int most_shared_bytes = 227 * 1024;

struct Kernel {
  std::string name;
  const Device *device = nullptr;
  std::optional<std::size_t> parameter_size;
  unsigned allowed_shared_bytes = default_shared_bytes;
};

struct Module {
  std::map<std::string, Kernel> kernels;
  std::map<std::string, Allocation> variables;
};

Module &module_of(CUmodule module) {
  current_device();
  require(module != nullptr, CUDA_ERROR_INVALID_HANDLE);
  return *reinterpret_cast<Module *>(module);
}

Kernel &kernel_of(CUfunction function) {
  auto *kernel = reinterpret_cast<Kernel *>(function);
  require(kernel != nullptr && kernel->device == &current_device(), CUDA_ERROR_INVALID_HANDLE);
  return *kernel;
}

std::vector<std::byte> packed_parameters(void **extra) {
  const std::byte *buffer = nullptr;
  std::size_t size = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
      buffer = static_cast<const std::byte *>(extra[1]);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
      size = *static_cast<const std::size_t *>(extra[1]);
  }
  require(buffer != nullptr || size == 0);
  return {buffer, buffer + size};
}

void check_limits(const Launch &launch, const Kernel &kernel) {
  constexpr std::array<unsigned, 3> largest_grid{INT32_MAX, 65535, 65535};
  constexpr std::array<unsigned, 3> largest_block{1024, 1024, 64};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    require(launch.grid.at(axis) >= 1 && launch.grid.at(axis) <= largest_grid.at(axis));
    require(launch.block.at(axis) >= 1 && launch.block.at(axis) <= largest_block.at(axis));
  }
  require(launch.block[0] * launch.block[1] * launch.block[2] <= threads_per_block);
  require(launch.shared_bytes <= kernel.allowed_shared_bytes);
  require(launch.parameters.size() == kernel.parameter_size.value_or(launch.parameters.size()));
}

} // namespace
} // namespace fake_cuda

using namespace fake_cuda;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style

CUresult cuModuleLoadData(CUmodule *loaded, const void *data) {
  return call(__func__, [&] {
    const Device &device = current_device();
    const std::optional<Image> image = read_image(data);
    require(image.has_value(), CUDA_ERROR_INVALID_IMAGE);
    // A driver takes the cubins of all toolkits that have its major version.
    require(image->capability == 0 || driver_version() / 1000 >= CUDA_VERSION / 1000,
            CUDA_ERROR_INVALID_IMAGE);
    require(image->capability == 0 ||
                (image->capability / 10 == device.capability / 10 && image->capability <= device.capability),
            CUDA_ERROR_NO_BINARY_FOR_GPU);
    auto module = std::make_unique<Module>();
    for (const auto &[name, size] : image->kernels)
      module->kernels[name] = {name, &device, size};
    for (const auto &[name, variable] : image->variables) {
      const Allocation &memory = module->variables[name] =
          allocate(Allocation::Kind::variable, variable.size);
      std::memset(memory.backing, 0, variable.size);
      std::ranges::copy(variable.initial, memory.backing);
    }
    *loaded = reinterpret_cast<CUmodule>(module.release());
    ++machine().usage.objects;
  });
}

// Its linker compiles nothing: the result is the PTX that it has been given.
CUresult cuLinkCreate(unsigned /*count*/, CUjit_option * /*options*/, void ** /*values*/, CUlinkState *link) {
  return call(__func__, [&] { *link = reinterpret_cast<CUlinkState>(new std::string); });
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void *data, std::size_t size,
                       const char * /*name*/, unsigned /*count*/, CUjit_option * /*options*/,
                       void ** /*values*/) {
  return call(__func__, [&] {
    const std::string_view text(static_cast<const char *>(data), size);
    require(type == CU_JIT_INPUT_PTX && text.ends_with('\0'), CUDA_ERROR_INVALID_PTX);
    // CUDA 11.7 has PTX 7.7, and 12.0 has 8.0.
    constexpr std::string_view directive = "\n.version ";
    const std::string_view version = text.substr(text.find(directive) + directive.size());
    require(1000 * (version[0] - '0' + 4) + 10 * (version[2] - '0') <= driver_version(),
            CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    reinterpret_cast<std::string *>(link)->append(text.substr(0, size - 1));
  });
}

CUresult cuLinkComplete(CUlinkState link, void **image, std::size_t *size) {
  return call(__func__, [&] {
    *image = reinterpret_cast<std::string *>(link)->data();
    *size = reinterpret_cast<std::string *>(link)->size();
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return call(__func__, [&] { delete reinterpret_cast<std::string *>(link); });
}

CUresult cuModuleUnload(CUmodule module) {
  return call(__func__, [&] {
    wait_for_device(current_device());
    const std::unique_ptr<Module> leaving(&module_of(module));
    for (const auto &[name, memory] : leaving->variables)
      release(memory.begin);
    --machine().usage.objects;
  });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  return call(__func__, [&] {
    auto &kernels = module_of(module).kernels;
    require(kernels.contains(name), CUDA_ERROR_NOT_FOUND);
    *function = reinterpret_cast<CUfunction>(&kernels.at(name));
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, std::size_t *size, CUmodule module, const char *name) {
  return call(__func__, [&] {
    const auto &variables = module_of(module).variables;
    require(variables.contains(name), CUDA_ERROR_NOT_FOUND);
    if (address != nullptr)
      *address = variables.at(name).begin;
    if (size != nullptr)
      *size = variables.at(name).size;
  });
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  return call(__func__, [&] {
    kernel_of(function);
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK || attribute == CU_FUNC_ATTRIBUTE_NUM_REGS,
            CUDA_ERROR_NOT_SUPPORTED);
    *value = attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? 32 : threads_per_block;
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return call(__func__, [&] {
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CUDA_ERROR_NOT_SUPPORTED);
    require(value >= 0 && value <= most_shared_bytes);
    kernel_of(function).allowed_shared_bytes = value;
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     std::size_t shared_bytes) {
  return call(__func__, [&] {
    kernel_of(function);
    require(threads > 0);
    constexpr int most_blocks = 32;
    const auto by_memory = static_cast<int>(most_shared_bytes / std::max<std::size_t>(shared_bytes, 1));
    *blocks = std::min({most_blocks, threads_per_multiprocessor / threads, by_memory});
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
  return call(__func__, [&] {
    Queue &queue = queue_of(stream);
    const Kernel &kernel = kernel_of(function);
    require(parameters == nullptr, CUDA_ERROR_NOT_SUPPORTED);
    const Launch launch{kernel.name,
                        queue.device.ordinal,
                        {grid_x, grid_y, grid_z},
                        {block_x, block_y, block_z},
                        shared_bytes,
                        packed_parameters(extra),
                        reinterpret_cast<std::uintptr_t>(stream)};
    check_limits(launch, kernel);
    machine().launches.push_back(launch);
    if (const auto found = machine().emulations.find(kernel.name); found != machine().emulations.end())
      queue.tasks.emplace_back([launch, emulation = found->second] { return emulation(launch); });
    // The caller may watch the memory without ever calling again.
    if (kernel.name == "ferry_copy_and_signal")
      queue.advance(queue.end());
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
