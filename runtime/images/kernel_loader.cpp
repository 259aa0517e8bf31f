#include "runtime/images/kernel_loader.h"

#include "include/contract/images.h"
#include "support/base/error.h"
#include "support/base/text.h"
#include "support/settings/settings.h"

namespace ferry {
namespace {

template <class Element> std::vector<Element> read_array(Bytes record) {
  std::vector<Element> elements(record.size() / sizeof(Element));
  const std::span bytes = std::as_writable_bytes(std::span(elements));
  std::ranges::copy(record.first(bytes.size()), bytes.begin());
  return elements;
}

} // namespace

KernelLoader::KernelLoader(Module &module, std::span<const ElfFile::Symbol> symbols,
                           const Variables &variables, KernelVersions &storage)
    : module_(module), variables_(variables), storage_(storage) {
  for (const ElfFile::Symbol &symbol : symbols)
    records_.emplace(symbol.name, symbol.data);
}

Bytes KernelLoader::record(const std::string &name) const {
  const auto found = records_.find(name);
  return found != records_.end() ? found->second : Bytes();
}

bool KernelLoader::load(const std::string &name, bool is_stamped, Kernel &kernel) {
  const auto function = module_.find_function(name);
  if (!function)
    return false;
  kernel.function = *function;
  if (!records_.contains(name + contract::kernel_facts_suffix)) {
    if (is_stamped)
      throw Error(fmt::format("Ferry's passes have not seen its kernel {}", name) +
                  help("rebuild that kernel's file with ferry-cc or ferry-c++"));
    kernel.traits = read_kernel_environment(record(name + "_kernel_environment"));
    kernel.traits.is_silent = !function->prints;
    return true;
  }
  kernel.traits = read_kernel_facts(record(name + contract::kernel_facts_suffix));
  kernel.parameter_uses = read_array<contract::ParameterUse>(record(name + contract::parameter_uses_suffix));
  kernel.result_parameters = read_array<unsigned>(record(name + contract::result_parameters_suffix));
  if (kernel.traits.lanes != contract::Lanes::flat)
    kernel.lane_count = load_lane_count(name);
  kernel.specialized = load_specialized(kernel, name);
  load_preloads(kernel, name);
  return true;
}

const Assumptions *KernelLoader::load_lane_count(const std::string &name) {
  const Bytes program = record(name + contract::lane_count_suffix);
  return program.empty() ? nullptr : &storage_.lane_counts.emplace_back(program);
}

const SpecializedKernel *KernelLoader::load_specialized(const Kernel &general, const std::string &name) {
  const Bytes program = record(name + contract::specialization_suffix);
  if (program.empty() || !settings().specialize)
    return nullptr;
  SpecializedKernel &specialized = storage_.versions.emplace_back(program);
  const contract::Specialization &header = specialized.assumptions.header();
  if (header.step_count == 0)
    return nullptr;
  const auto function = module_.find_function(name + contract::specialized_suffix);
  if (!function)
    fail("the kernel {} lacks the specialized version that it describes", name);
  Kernel &kernel = specialized.kernel;
  kernel.function = *function;
  kernel.traits = general.traits;
  kernel.traits.has_fixed_block_size = header.block_size != 0;
  kernel.traits.needs_thread_per_iteration = header.loop_form == contract::LoopForm::single;
  if (kernel.traits.lanes == contract::Lanes::flat)
    kernel.lane_count = load_lane_count(name);
  return &specialized;
}

void KernelLoader::load_preloads(Kernel &kernel, const std::string &name) {
  const std::string_view names = as_text(record(name + contract::preloaded_variables_suffix));
  for (const std::string &variable : split(names, std::string(1, '\0'))) {
    const auto found = variables_.find(variable);
    if (found == variables_.end())
      return;
    kernel.preloaded_variables.push_back(found->second);
  }
  kernel.preloads = read_array<contract::Preload>(record(name + contract::preloads_suffix));
  for (const auto &[source, offset, size] : kernel.preloads)
    if (source == 0 || source >= kernel.parameter_uses.size() + kernel.preloaded_variables.size() ||
        size > sizeof(std::uint64_t))
      fail("the kernel {} describes a value that it cannot be given", name);
  if (!kernel.preloads.empty())
    kernel.preloaded = load_specialized(kernel, name + contract::preloaded_suffix);
}

} // namespace ferry
