// Keeps a reduction's variables in pinned memory, so that they need no copy before or after their kernel.
#pragma once

#include "plugin/streams/work_stream.h"
#include "runtime/constructs/kernel_call.h"
#include "runtime/mapping/planner.h"

namespace ferry {

/// A variable qualifies if the construct alone maps it, and the kernel reaches it only through a parameter
/// that the compiler has listed. Its entry is withdrawn, and the parameter points into the work stream's
/// result space.
class ReductionResults {
public:
  ReductionResults(Planner &planner, const Plan &plan) : planner_(planner), plan_(plan) {}

  void clear() { results_.clear(); }
  bool empty() const { return results_.empty(); }
  /// Once the call has its version. No unfinished work may write the host's variables.
  void stage(const Kernel &kernel, KernelCall &call, WorkStream &work_stream);
  /// Once the kernel has finished.
  void deliver() const;

private:
  struct Result {
    Range host;
    Address staged = 0;
  };

  bool qualifies(std::size_t item) const;

  Planner &planner_;
  const Plan &plan_;
  std::vector<Result> results_;
};

} // namespace ferry
