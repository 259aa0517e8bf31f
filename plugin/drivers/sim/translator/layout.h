// Where a program's variables lie, and which of its functions can run.
#pragma once

#include "plugin/drivers/sim/interface.h"
#include "support/ptx/linked_program.h"

#include <set>

namespace ferry::sim {

class Layout {
public:
  explicit Layout(const ptx::LinkedProgram &program);

  /// The kernels, and all the functions that they or a variable lead to.
  std::vector<ptx::Symbol> functions;
  /// The variables of global and constant memory.
  std::vector<ptx::Symbol> variables;
  u64 variable_bytes = 0;
  /// The size of the largest results that any function returns.
  u64 result_bytes = 0;

  /// The offset of a global or constant variable in their common block, or of a shared one in its state
  /// space. A shared variable that only kernels name has its own offset in each, so `user` names the kernel.
  u64 offset_of(const ptx::Variable &variable, const ptx::Function *user = nullptr) const;
  u64 shared_bytes(const ptx::Function &kernel) const { return shared_.at(&kernel).size; }

private:
  struct Area {
    std::unordered_map<const ptx::Variable *, u64> offsets;
    u64 size = 0;

    void add(const ptx::Variable &variable);
  };

  void reach(ptx::Symbol symbol);
  std::vector<const ptx::Variable *> shared_variables_of(ptx::Symbol function) const;
  void place_shared_variables();

  const ptx::LinkedProgram &program_;
  std::set<const ptx::Function *> reached_;
  Area global_;
  Area common_shared_;
  std::unordered_map<const ptx::Function *, Area> shared_;
};

/// Places values one after the other, as in the buffers of a `Routine`.
class Packing {
public:
  u64 add(const ptx::Variable &variable);
  u64 size() const { return size_; }

private:
  u64 size_ = 0;
};

u64 packed_size(const ptx::Function &function, std::span<const std::string_view> names);

} // namespace ferry::sim
