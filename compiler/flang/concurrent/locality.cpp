// Decides how the iterations of a `do concurrent` share each variable that has no stated locality.
#include "compiler/flang/concurrent/dependences.h"
#include "compiler/flang/concurrent/steps.h"
#include "compiler/flang/storage.h"
#include "include/contract/attributes.h"

#include <bit>

namespace ferry::fortran {
namespace {

/// Fortran lets each iteration use a variable as its own, if it defines what it reads. So a variable that is
/// written at places which do not tell the iterations apart needs a copy for each.
class LocalityAnalysis {
public:
  LocalityAnalysis(fir::DoConcurrentOp loop, const LoopInputs &inputs)
      : loop_(loop), inputs_(inputs), dependences_(loop, nest_of(loop).getInductionVars()),
        all_indices_((std::uint64_t{1} << nest_of(loop).getNumInductionVars()) - 1) {}

  Locality decide(Value variable) const {
    if (const auto found = inputs_.reductions.find(variable); found != inputs_.reductions.end())
      return {Locality::reduced, found->second};
    const llvm::SmallVector<Access> accesses = list_accesses(variable, loop_);
    const auto has = [&accesses](Access::Kind kind) {
      return llvm::is_contained(llvm::map_range(accesses, std::mem_fn(&Access::kind)), kind);
    };
    if (accesses.empty())
      return {Locality::unused};
    const bool is_redefined = llvm::any_of(accesses, [variable](const Access &access) {
      return access.kind == Access::redefinition && !is_in_component(access.address, variable);
    });
    if (fir::isAllocatableType(variable.getType()) && is_redefined && accesses.front().kind == Access::read)
      return {.kind = Locality::carried, .is_kept = true};
    if (has_mutable_descriptor(variable.getType()) && is_redefined) {
      const bool is_pointer = fir::isPointerType(variable.getType());
      const bool is_needed_later = is_read_later(variable);
      // A write through a pointer reads the pointer.
      const bool is_read = has(Access::read) || has(Access::unknown) || has(Access::atomic) ||
                           (is_pointer && has(Access::write));
      return {.kind = Locality::redefined,
              .starts_undefined = is_pointer && accesses.front().kind == Access::redefinition,
              .is_kept = !is_pointer && is_needed_later,
              .is_result = !is_read && is_needed_later};
    }
    if (has(Access::atomic))
      return {Locality::shared};
    if (!has(Access::write) && !has(Access::unknown) && !has(Access::redefinition))
      return {Locality::read};
    if (!has(Access::read) && !has(Access::unknown))
      return {is_scalar(variable) && !is_read_later(variable) ? Locality::copied : Locality::shared};
    if (const std::optional<Operator> combiner = infer_reduction(loop_, variable);
        combiner && !llvm::all_of(accesses, [this](const Access &access) {
          return has_subscript_for_each_index(access);
        })) {
      const auto size = find_size(variable);
      if (size && *size <= passes::largest_stack_variable)
        return {Locality::reduced, *combiner};
      if (loop_->hasAttr(restored_mark))
        return {Locality::carried};
    }
    return {decide_copies(variable, accesses)};
  }

  llvm::SmallVector<unsigned> order_indices() const {
    fir::DoConcurrentOp loop = loop_;
    const unsigned count = nest_of(loop).getNumInductionVars();
    // An index weighs less with each subscript that comes before it.
    llvm::SmallVector<double> weights(count);
    loop.walk([&](hlfir::DesignateOp element) {
      for (const auto &[axis, subscript] : llvm::enumerate(element.getIndices()))
        for (unsigned index = 0; index < count; ++index)
          if ((dependences_.of(subscript).direct >> index & 1) != 0)
            weights[index] += std::ldexp(1, -4 * static_cast<int>(axis));
    });
    auto order = llvm::to_vector(llvm::seq(count));
    llvm::stable_sort(order,
                      [&weights](unsigned left, unsigned right) { return weights[left] < weights[right]; });
    return order;
  }

private:
  static bool is_scalar(Value variable) { return fir::isa_trivial(fir::unwrapRefType(variable.getType())); }

  std::optional<std::uint64_t> find_size(Value variable) const {
    return find_fixed_size(loop_->getParentOfType<mlir::ModuleOp>(),
                           hlfir::getFortranElementOrSequenceType(variable.getType()));
  }

  /// Whether no two iterations can access the same element.
  bool has_subscript_for_each_index(const Access &access) const {
    std::uint64_t indices = 0;
    if (auto element = access.address.getDefiningOp<hlfir::DesignateOp>())
      for (const Value subscript : element.getIndices())
        if (const Dependence on = dependences_.of(subscript);
            on.direct == on.any && std::has_single_bit(on.direct))
          indices |= on.direct;
    return indices == all_indices_;
  }

  /// The indices for which the condition holds at one value at most.
  std::uint64_t find_fixed_indices(Value condition) const {
    condition = without_conversions(condition);
    if (auto both = condition.getDefiningOp<arith::AndIOp>())
      return find_fixed_indices(both.getLhs()) | find_fixed_indices(both.getRhs());
    auto test = condition.getDefiningOp<arith::CmpIOp>();
    if (!test || test.getPredicate() != arith::CmpIPredicate::eq)
      return 0;
    std::uint64_t fixed = 0;
    for (const Value side : test->getOperands())
      if (without_conversions(side).getDefiningOp<fir::LoadOp>())
        fixed |= dependences_.of(side).direct;
    return fixed;
  }

  /// Which indices tell apart the iterations that make the access at one place.
  Dependence tell_apart(const Access &access) const {
    Dependence told = dependences_.of_place(access);
    for (mlir::Region *region = access.operation->getParentRegion(); region->getParentOp() != loop_;
         region = region->getParentRegion())
      if (auto choice = llvm::dyn_cast<fir::IfOp>(region->getParentOp());
          choice && region == &choice.getThenRegion()) {
        const std::uint64_t fixed = find_fixed_indices(choice.getCondition());
        told |= {fixed, fixed};
      }
    return told;
  }

  bool is_workspace_of_call(const Access &access, Dependence told) const {
    return llvm::any_of(list_write_sources(access), [&](std::int64_t arguments) {
      return (told.any | dependences_.of_places(llvm::cast<fir::CallOp>(access.operation), arguments)) !=
             all_indices_;
    });
  }

  bool is_read_later(Value variable) const {
    // Another such loop that starts by writing the variable does not use what this one has left.
    const auto is_own_to_loop = [variable](const Access &access) {
      auto other = access.operation->getParentOfType<fir::DoConcurrentOp>();
      return other && list_accesses(variable, other).front().kind == Access::write && is_scalar(variable);
    };
    return !is_plain_local(variable) || find_later_read(variable, loop_, is_own_to_loop) != nullptr;
  }

  Locality::Kind decide_copies(Value variable, llvm::ArrayRef<Access> accesses) const {
    bool has_own_places = false;
    bool has_common_write = false;
    bool has_doubtful_write = false;
    bool has_doubtful_call = false;
    for (const Access &access : accesses) {
      const Dependence told = tell_apart(access);
      if (access.kind == Access::read)
        continue;
      if (told.direct == all_indices_)
        has_own_places |= dependences_.of(access.address).direct == all_indices_;
      else if (is_workspace_of_call(access, told))
        has_common_write = true;
      else if (access.kind == Access::unknown)
        has_doubtful_call = true;
      else if (told.any == all_indices_)
        has_doubtful_write = true;
      else
        has_common_write = true;
    }
    if (!has_common_write && !has_doubtful_write && !has_doubtful_call)
      return Locality::shared;
    const auto size = find_size(variable);
    const bool is_written_first = accesses.front().kind != Access::read;
    const bool can_copy = !fir::isPolymorphicType(variable.getType()) &&
                          !fir::isRecordWithAllocatableMember(element_of(variable.getType()));
    const Locality::Kind copies = is_read_later(variable) ? Locality::merged : Locality::copied;
    if (has_common_write && (!is_written_first || !can_copy))
      return Locality::carried;
    const bool is_small =
        size && *size <= (has_common_write || has_doubtful_write ? passes::largest_stack_variable
                                                                 : largest_copied_argument);
    if (has_common_write)
      return has_own_places && !is_small ? Locality::carried : copies;
    // Copies are never wrong, but a large array that the program keeps is taken to be a result.
    if (!can_copy || !is_written_first)
      return Locality::shared;
    if (is_small || (copies == Locality::copied && !has_own_places && is_only_used_here(variable)))
      return copies;
    return size || has_own_places ? Locality::shared : Locality::merged_if_small;
  }

  bool is_only_used_here(Value variable) const {
    return list_accesses(variable, variable.getParentBlock()->getParentOp()).size() ==
           list_accesses(variable, loop_).size();
  }

  fir::DoConcurrentOp loop_;
  const LoopInputs &inputs_;
  const Dependences dependences_;
  const std::uint64_t all_indices_;
};

} // namespace

LoopFacts analyze_loop(fir::DoConcurrentOp loop, const LoopInputs &inputs) {
  const LocalityAnalysis analysis(loop, inputs);
  LoopFacts facts;
  facts.order = analysis.order_indices();
  for (const Value input : llvm::make_filter_range(inputs.values, is_variable)) {
    Locality &locality = facts.localities[input] = analysis.decide(input);
    if (locality.kind == Locality::shared)
      locality.reallocation = find_reallocation(loop, input);
    locality.follows_pointers = may_follow_pointers(loop, input);
  }
  return facts;
}

} // namespace ferry::fortran
