#include "plugin/drivers/sim/sim_module.h"

#include "plugin/drivers/sim/limits.h"
#include "plugin/drivers/sim/translation.h"
#include "plugin/images/cubin.h"
#include "support/base/kernel_name.h"

#include <dlfcn.h>

#include <cstring>

namespace ferry::sim {
namespace {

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
    : device_(device), translator_(translator), library_(run_translator(translator, image, "the image")),
      description_(*static_cast<const Description *>(dlsym(library_.handle(), description_symbol))),
      variables_(device.memory.allocate(device.ordinal, description_.variable_bytes)),
      unbounded_stack_(std::min<std::size_t>(choose_unbounded_stack(read_function_resources(image)),
                                             limits::largest_stack)) {
  if (variables_ == 0)
    fail("there is not enough device memory for the image's variables");
  initialize_variables();
  for (const Description::Kernel &kernel : description_.kernels)
    kernels_.emplace(string_at(kernel.name), SimKernel{kernel, this});
  for (const Routine routine : description_.routines)
    if (routine != nullptr)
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

Routine SimModule::entry_of(const SimKernel &kernel) const {
  if (kernel.bitcode_size == 0)
    return description_.routines.data[kernel.routine];
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = compiled_.find(&kernel); found != compiled_.end())
      return found->second.entry;
  }
  // Loading takes the loader's lock, which a constructor that offloads may hold. So no other lock is held,
  // and two threads may both compile the kernel.
  const std::string_view bitcode(string_at(kernel.bitcode), kernel.bitcode_size);
  const KernelName name = read_kernel_name(string_at(kernel.name));
  const std::string subject = fmt::format("the kernel of {} at line {}", name.function, name.line);
  auto library = std::make_unique<MemoryLibrary>(run_translator(translator_, as_bytes(bitcode), subject));
  // A program may have more kernels than it may have descriptors.
  library->close_file();
  const auto &description =
      *static_cast<const KernelDescription *>(dlsym(library->handle(), description_symbol));
  *description.variable_base = variables_;
  *description.routines = description_.routines.data;
  const std::scoped_lock lock(mutex_);
  return compiled_.try_emplace(&kernel, std::move(library), description.entry).first->second.entry;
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
