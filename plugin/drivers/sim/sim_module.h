#pragma once

#include "plugin/drivers/common/memory_library.h"
#include "plugin/drivers/sim/sim_device.h"

#include <filesystem>
#include <mutex>
#include <unordered_map>

namespace ferry::sim {

class SimModule;

/// What a `Function` of the simulator points at.
struct SimKernel : Description::Kernel {
  const SimModule *module;

  /// The largest block that the GPU's registers and the kernel's own bounds allow.
  unsigned most_threads() const;
  /// How many blocks one multiprocessor holds at once; at least 1.
  unsigned resident_blocks(unsigned threads, std::size_t dynamic_shared_bytes) const;
};

/// An image, translated for the host.
class SimModule final : public Module {
public:
  SimModule(SimDevice &device, const std::filesystem::path &translator, Bytes image);
  ~SimModule() override { device_.memory.release(variables_); }

  std::optional<Function> find_function(const std::string &name) override;
  std::optional<Range> find_variable(const std::string &name) override;

  /// Compiles a deferred kernel the first time.
  Routine entry_of(const SimKernel &kernel) const;
  u32 unbounded_stack() const { return unbounded_stack_; }
  std::string_view line_of(u64 site) const { return string_at(description_.sites.data[site]); }
  bool has_function_at(Address address) const { return std::ranges::binary_search(routines_, address); }
  /// The variable that holds the address or is nearest to it, and its name. Nothing if the address is not
  /// among the module's variables.
  std::optional<std::pair<Range, std::string_view>> nearest_variable(Address address) const;

private:
  struct CompiledKernel {
    std::unique_ptr<MemoryLibrary> library;
    Routine entry;
  };

  const char *string_at(u64 offset) const { return description_.strings.data + offset; }
  Range range_of(const Description::Variable &variable) const {
    return {variables_ + variable.offset, variable.size};
  }
  void initialize_variables();

  SimDevice &device_;
  const std::filesystem::path translator_;
  MemoryLibrary library_;
  const Description &description_;
  Address variables_;
  u32 unbounded_stack_;
  std::unordered_map<std::string_view, SimKernel> kernels_;
  std::unordered_map<std::string_view, Range> variables_by_name_;
  /// Sorted.
  std::vector<Address> routines_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<const SimKernel *, CompiledKernel> compiled_; // guarded by mutex_
};

} // namespace ferry::sim
