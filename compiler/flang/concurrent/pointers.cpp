// A map of an array does not bring the targets of the pointers in its elements. Where all iterations use the
// same element, as in `fields(m)%values(i)`, the host reads that pointer, and its target becomes an input.
#include "compiler/flang/accesses.h"
#include "compiler/flang/concurrent/steps.h"
#include "compiler/flang/storage.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>

namespace ferry::fortran {
namespace {

/// The operations that lead from a variable to a pointer's descriptor, and load that.
using Steps = llvm::SmallVector<mlir::Operation *>;

bool is_same(Value left, Value right) {
  mlir::Operation *first = left.getDefiningOp();
  mlir::Operation *second = right.getDefiningOp();
  if (left == right || first == nullptr || second == nullptr)
    return left == right;
  return llvm::isa<hlfir::DesignateOp, fir::LoadOp, fir::BoxAddrOp, fir::ConvertOp, fir::ShapeOp,
                   fir::ShapeShiftOp, arith::ConstantOp, arith::AddIOp, arith::SubIOp, arith::MulIOp>(
             first) &&
         first->getName() == second->getName() && left.getType() == right.getType() &&
         first->getAttrDictionary() == second->getAttrDictionary() &&
         llvm::equal(first->getOperands(), second->getOperands(), is_same);
}

class PointerHoist {
public:
  explicit PointerHoist(fir::DoConcurrentOp loop) : loop_(loop), builder_(loop) {}

  Values run() {
    llvm::SmallVector<Steps> paths;
    loop_.walk([&](fir::LoadOp load) {
      if (Steps path = find_path(load); !path.empty())
        paths.push_back(std::move(path));
    });
    Values pointers;
    for (const Steps &path : paths) {
      const auto *first = llvm::find_if(paths, [&path](const Steps &other) {
        return is_same(other.back()->getResult(0), path.back()->getResult(0));
      });
      mlir::IRMapping copies;
      pointers.push_back(first == &path ? follow(path, copies) : pointers[first - paths.begin()]);
    }
    for (const auto &[path, pointer] : llvm::zip_equal(paths, pointers))
      path.back()->getResult(0).replaceAllUsesWith(pointer);
    // The loop is not to need the array for the sake of these.
    llvm::SetVector<mlir::Operation *> steps;
    for (const Steps &path : paths)
      steps.insert_range(path);
    for (mlir::Operation *step : llvm::reverse(steps))
      if (step->use_empty())
        step->erase();
    return pointers;
  }

private:
  /// A component, or a `declare target` variable, may be newer on the device.
  bool is_fixed(Value number) const {
    if (!is_inside(number, loop_))
      return true;
    if (auto load = number.getDefiningOp<fir::LoadOp>()) {
      auto scalar = load.getMemref().getDefiningOp<hlfir::DeclareOp>();
      return scalar && !loop_->isAncestor(scalar) && !as_variable(scalar).isOptional() &&
             number.getType().isInteger() && !is_declared_for_device(scalar.getBase()) &&
             llvm::all_of(list_accesses(scalar.getBase(), loop_),
                          [](const Access &access) { return access.kind == Access::read; });
    }
    mlir::Operation *source = number.getDefiningOp();
    return llvm::isa_and_present<arith::ConstantOp, arith::AddIOp, arith::SubIOp, arith::MulIOp,
                                 fir::ConvertOp, fir::ShapeOp, fir::ShapeShiftOp>(source) &&
           llvm::all_of(source->getOperands(), [this](Value operand) { return is_fixed(operand); });
  }

  /// Whether the loop leaves all descriptors within the variable as they are.
  bool keeps_descriptors(Value variable) const {
    return llvm::all_of(list_accesses(variable, loop_), [](const Access &access) {
      const mlir::Type type = access.address.getType();
      return access.kind == Access::read ||
             (access.kind != Access::redefinition && !has_mutable_descriptor(type) &&
              !fir::isa_derived(element_of(type)));
    });
  }

  /// Empty unless it loads a pointer that lies in an array, and that is the same in all iterations.
  Steps find_path(fir::LoadOp load) const {
    if (!llvm::isa<fir::BoxType>(load.getType()) || !fir::isPointerType(load.getType()))
      return {};
    Steps path;
    bool has_subscripts = false;
    Value address = load;
    for (; is_inside(address, loop_); address = path.front()->getOperand(0)) {
      mlir::Operation *step = address.getDefiningOp();
      if (!llvm::isa_and_present<hlfir::DesignateOp, fir::LoadOp, fir::BoxAddrOp>(step) ||
          !llvm::all_of(step->getOperands().drop_front(), [this](Value number) { return is_fixed(number); }))
        return {};
      if (auto part = llvm::dyn_cast<hlfir::DesignateOp>(step); part && !part.getIndices().empty()) {
        if (hlfir::Entity(part.getResult()).isArray())
          return {};
        has_subscripts = true;
      }
      path.insert(path.begin(), step);
    }
    return has_subscripts && keeps_descriptors(address) ? path : Steps();
  }

  Value test_bounds(hlfir::DesignateOp element, mlir::IRMapping &copies) {
    const hlfir::Entity array(copies.lookupOrDefault(element.getMemref()));
    Value is_within = builder_.createBool(builder_.place, true);
    for (const auto &[subscript, bounds] :
         llvm::zip_equal(element.getIndices(), hlfir::genBounds(builder_.place, builder_, array))) {
      const Value index = builder_.as_index(builder_.recompute(subscript, copies, loop_));
      for (const auto &[less, more] : {std::pair(bounds.first, index), std::pair(index, bounds.second)})
        is_within = builder_.make<arith::AndIOp>(
            is_within, builder_.make<arith::CmpIOp>(arith::CmpIPredicate::sle, less, more));
    }
    return is_within;
  }

  /// The loop may never reach the pointer, so the host checks each step before it takes it.
  Value follow(llvm::ArrayRef<mlir::Operation *> path, mlir::IRMapping &copies) {
    mlir::Operation *step = path.front();
    const mlir::Type type = path.back()->getResult(0).getType();
    const Value parent = copies.lookupOrDefault(step->getOperand(0));
    const Value address =
        llvm::isa<fir::LoadOp>(step) ? parent : take_apart(builder_, parent, /*may_be_absent=*/true).address;
    auto part = llvm::dyn_cast<hlfir::DesignateOp>(step);
    return builder_.absent_unless(builder_.genIsNotNullAddr(builder_.place, address), type, [&] {
      const Value is_within = part && !part.getIndices().empty() ? test_bounds(part, copies) : Value();
      return builder_.absent_unless(is_within, type, [&] {
        const Value result = builder_.recompute(step->getResult(0), copies, loop_);
        return path.size() == 1 ? result : follow(path.drop_front(), copies);
      });
    });
  }

  fir::DoConcurrentOp loop_;
  FirBuilder builder_;
};

} // namespace

Values move_pointers_out(fir::DoConcurrentOp loop) { return PointerHoist(loop).run(); }

} // namespace ferry::fortran
