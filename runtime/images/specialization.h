// Decides, for one launch, whether a kernel's specialized version may run.
#pragma once

#include "include/contract/specialization.h"
#include "runtime/images/kernel.h"

#include <absl/functional/function_ref.h>
#include <vector>

namespace ferry {

/// What a specialized version assumes. See include/contract/specialization.h.
class Assumptions {
public:
  /// The device memory that a kernel may reach through an argument, if that is known.
  using FindReach = absl::FunctionRef<std::optional<Range>(std::size_t argument)>;

  /// Reads the kernel's variable. Throws if it is not one that the passes could have written.
  explicit Assumptions(Bytes record);

  const contract::Specialization &header() const { return header_; }

  /// Whether the assumptions hold for a launch. If so, the specialized version's further arguments are added.
  bool are_met(const Grid &grid, std::vector<std::uint64_t> &arguments, FindReach find_reach) const;

private:
  bool are_distinct(FindReach find_reach) const;

  contract::Specialization header_{};
  std::vector<contract::Step> steps_;
  /// The steps that say which arguments' memory the kernel reads or writes, with the writes first.
  std::vector<contract::Step> accesses_;
};

struct SpecializedKernel {
  explicit SpecializedKernel(Bytes record) : assumptions(record) {}

  Assumptions assumptions;
  Kernel kernel;
};

} // namespace ferry
