#include "plugin/drivers/sim/sim_module.h"

#include "plugin/drivers/sim/limits.h"
#include "plugin/images/cubin.h"
#include "support/os/files.h"
#include "support/os/process.h"
#include "support/settings/settings.h"

#include <dlfcn.h>

#include <cstring>

namespace ferry::sim {
namespace {

/// Empty for no cache.
std::string cache_folder() {
  if (settings().sim_cache)
    return *settings().sim_cache;
  const char *caches = std::getenv("XDG_CACHE_HOME");
  const char *home = std::getenv("HOME");
  if (caches != nullptr && *caches == '/')
    return std::string(caches) + "/ferry";
  return home != nullptr && *home == '/' ? std::string(home) + "/.cache/ferry" : "";
}

Descriptor run_translator(const std::filesystem::path &translator, Bytes image) {
  const Descriptor input = anonymous_file("ferry-ptx", as_text(image));
  const Descriptor errors = anonymous_file("ferry-errors");
  Descriptor output = anonymous_file("ferry-translation");
  const int status = run_process({translator, cache_folder()}, {input.get(), output.get(), errors.get()});
  // A program that reaps all its children takes the exit status away, so empty output also counts as failure.
  if (status > 0 || lseek(output.get(), 0, SEEK_END) == 0) {
    const std::string message = read_all(errors.get());
    fail("the simulator cannot translate the image: {}",
         message.empty() ? fmt::format("{} ended with status {}", translator.string(), status) : message);
  }
  return output;
}

/// Warps that the registers of one multiprocessor hold.
unsigned warps_by_registers(u64 registers) {
  return limits::quarters * (limits::registers_per_quarter /
                             round_up(std::max<u64>(registers, 1) * warp_size, limits::register_step));
}

} // namespace

unsigned SimKernel::most_threads() const {
  const u64 bound = required_threads != 0 ? required_threads
                    : max_threads != 0    ? max_threads
                                          : limits::threads_per_block;
  return std::min<u64>({bound, limits::threads_per_block, warps_by_registers(gpu_registers) * warp_size});
}

unsigned SimKernel::resident_blocks(unsigned threads, std::size_t dynamic_shared_bytes) const {
  const u64 warps =
      std::min(limits::threads_per_multiprocessor / warp_size, warps_by_registers(gpu_registers));
  const u64 shared =
      round_up(reserved_shared_bytes + gpu_shared_bytes + dynamic_shared_bytes, limits::shared_step);
  return std::clamp<u64>(
      std::min(warps / divide_up(threads, warp_size), limits::shared_per_multiprocessor / shared), 1,
      limits::blocks_per_multiprocessor);
}

SimModule::SimModule(SimDevice &device, const std::filesystem::path &translator, Bytes image)
    : device_(device), library_(run_translator(translator, image)),
      description_(*static_cast<const Description *>(dlsym(library_.handle(), description_symbol))),
      variables_(device.memory.allocate(device.ordinal, description_.variable_bytes)),
      unbounded_stack_(std::min<std::size_t>(choose_unbounded_stack(read_function_resources(image)),
                                             limits::largest_stack)) {
  if (variables_ == 0)
    fail("there is not enough device memory for the image's variables");
  initialize_variables();
  for (const Description::Kernel &kernel : description_.kernels)
    kernels_.emplace(string_at(kernel.name),
                     SimKernel{kernel, this, description_.routines.data[kernel.routine]});
  for (const Routine routine : description_.routines)
    routines_.push_back(reinterpret_cast<Address>(routine));
  std::ranges::sort(routines_);
}

void SimModule::initialize_variables() {
  *description_.variable_base = variables_;
  auto *bytes = pointer_to<char>(device_.memory.host_address(variables_));
  for (const Description::Variable &variable : description_.variables) {
    std::memcpy(bytes + variable.offset, string_at(variable.initial), variable.initial_size);
    variables_by_name_.emplace(string_at(variable.name), range_of(variable));
  }
  for (const auto &[offset, is_function, target, shift, size] : description_.relocations) {
    const Address address = is_function != 0 ? reinterpret_cast<Address>(description_.routines.data[target])
                                             : variables_ + target;
    const u64 part = address >> shift;
    std::memcpy(bytes + offset, &part, size);
  }
}

std::optional<Function> SimModule::find_function(const std::string &name) {
  const auto found = kernels_.find(name);
  if (found == kernels_.end())
    return std::nullopt;
  SimKernel &kernel = found->second;
  return Function{&kernel,
                  kernel.most_threads(),
                  description_.prints != 0,
                  description_.allocates != 0,
                  static_cast<unsigned>(kernel.gpu_registers),
                  kernel.gpu_stack_bytes == FunctionResources::unbounded};
}

std::optional<Range> SimModule::find_variable(const std::string &name) {
  const auto found = variables_by_name_.find(name);
  return found != variables_by_name_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<std::pair<Range, std::string_view>> SimModule::nearest_variable(Address address) const {
  const auto &all = description_.variables;
  if (all.size == 0 ||
      !Range{variables_, round_up(description_.variable_bytes, device_page)}.contains(address))
    return std::nullopt;
  const Description::Variable *nearest =
      std::ranges::upper_bound(all, address - variables_, {}, &Description::Variable::offset);
  if (nearest == all.end() || (nearest != all.begin() && range_of(nearest[-1]).distance_to(address) <=
                                                             range_of(*nearest).distance_to(address)))
    --nearest;
  return std::pair{range_of(*nearest), string_at(nearest->name)};
}

} // namespace ferry::sim
