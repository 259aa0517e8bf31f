#include "compiler/flang/accesses.h"

#include "compiler/flang/storage.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <mlir/IR/Dominance.h>

namespace ferry::fortran {
namespace {

bool is_view(mlir::Operation *operation) {
  if (llvm::isa_and_present<fir::LoadOp>(operation))
    return has_mutable_descriptor(operation->getOperand(0).getType()) || is_variable(operation->getResult(0));
  return llvm::isa_and_present<hlfir::DeclareOp, hlfir::DesignateOp, hlfir::ParentComponentOp, fir::ConvertOp,
                               fir::BoxAddrOp, fir::EmboxOp, fir::ReboxOp, fir::EmboxCharOp, fir::UnboxCharOp,
                               fir::CoordinateOp, fir::ArrayCoorOp, fir::VolatileCastOp>(operation) &&
         is_variable(operation->getResult(0));
}

/// A pure function changes none of its arguments.
Access::Kind classify_dispatch(fir::DispatchOp call, mlir::OpOperand &use) {
  const auto attributes = call.getProcedureAttrs();
  const bool is_pure =
      attributes && fir::bitEnumContainsAny(*attributes, fir::FortranProcedureFlagsEnum::pure);
  return &use == &call.getObjectMutable() || (is_pure && call.getNumResults() != 0) ? Access::read
                                                                                    : Access::unknown;
}

/// Empty if it is no access to the data.
std::optional<Access::Kind> classify_use(mlir::OpOperand &use) {
  mlir::Operation *user = use.getOwner();
  if (llvm::isa<fir::BoxDimsOp, fir::BoxEleSizeOp, fir::IsPresentOp, fir::UnboxCharOp, hlfir::ShapeOfOp,
                hlfir::GetLengthOp>(user))
    return std::nullopt;
  if (auto assignment = llvm::dyn_cast<hlfir::AssignOp>(user)) {
    if (&use == &assignment.getRhsMutable())
      return Access::read;
    const bool keeps_shape = !assignment.getRealloc() || (hlfir::Entity(assignment.getLhs()).isArray() &&
                                                          !hlfir::Entity(assignment.getRhs()).isArray());
    return keeps_shape ? Access::write : Access::redefinition;
  }
  if (auto store = llvm::dyn_cast<fir::StoreOp>(user); store && &use == &store.getMemrefMutable())
    return has_mutable_descriptor(use.get().getType()) ? Access::redefinition : Access::write;
  if (llvm::isa<fir::FreeMemOp>(user))
    return Access::redefinition;
  if (auto call = llvm::dyn_cast<fir::CallOp>(user))
    return classify_argument(call, use);
  if (auto call = llvm::dyn_cast<fir::DispatchOp>(user))
    return classify_dispatch(call, use);
  if (llvm::isa<omp::AtomicUpdateOp, omp::AtomicWriteOp>(user) ||
      (llvm::isa<omp::AtomicReadOp>(user) && use.getOperandNumber() == 0))
    return Access::atomic;
  if (llvm::isa<hlfir::YieldOp>(user)) {
    // Under a vector subscript, the element's address is yielded in a region of its own.
    auto assignment = user->getParentOfType<hlfir::RegionAssignOp>();
    return assignment && assignment.getLhsRegion().isAncestor(user->getParentRegion()) ? Access::write
                                                                                       : Access::read;
  }
  // A conversion to a number is a test for null, or `loc`.
  if (llvm::isa<fir::ConvertOp>(user))
    return llvm::all_of(user->getUsers(), llvm::IsaPred<arith::CmpIOp>) ? std::nullopt
                                                                        : std::optional(Access::unknown);
  const bool only_reads =
      llvm::isa<fir::LoadOp, fir::SelectCaseOp, hlfir::AsExprOp, hlfir::CmpCharOp, hlfir::ConcatOp,
                hlfir::SetLengthOp, hlfir::CharTrimOp, hlfir::IndexOp, hlfir::SumOp, hlfir::ProductOp,
                hlfir::MaxvalOp, hlfir::MinvalOp, hlfir::MaxlocOp, hlfir::MinlocOp, hlfir::AnyOp,
                hlfir::AllOp, hlfir::CountOp, hlfir::DotProductOp, hlfir::MatmulOp, hlfir::TransposeOp,
                hlfir::ReshapeOp, hlfir::CShiftOp, hlfir::EOShiftOp>(user);
  return only_reads ? Access::read : Access::unknown;
}

class AccessFinder {
public:
  explicit AccessFinder(mlir::Operation *scope) : scope_(scope) {}

  void follow(Value address) {
    if (!seen_.insert(address).second)
      return;
    for (mlir::OpOperand *use : list_uses_in(address, scope_))
      if (!follow_user(*use))
        if (const std::optional<Access::Kind> kind = classify_use(*use))
          found[use->getOwner()].push_back({use->getOwner(), address, *kind});
  }

  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<Access, 1>> found;

private:
  /// False unless the user only hands the address on.
  bool follow_user(mlir::OpOperand &use) {
    mlir::Operation *user = use.getOwner();
    if (is_view(user) || llvm::isa<arith::SelectOp, hlfir::CopyInOp>(user)) {
      for (const Value result : llvm::make_filter_range(user->getResults(), is_variable))
        follow(result);
      return true;
    }
    if (llvm::isa<fir::ResultOp>(user) && llvm::isa<fir::IfOp>(user->getParentOp())) {
      follow(user->getParentOp()->getResult(use.getOperandNumber()));
      return true;
    }
    if (auto nest = llvm::dyn_cast<fir::DoConcurrentLoopOp>(user))
      return follow_clause(nest, use);
    auto store = llvm::dyn_cast<fir::StoreOp>(user);
    auto holder = store ? find_whole(store.getMemref()).getDefiningOp<fir::AllocaOp>() : fir::AllocaOp();
    if (!holder || holder.getUniqName() || !is_variable(store.getValue()))
      return false;
    // The procedure that gets such a list is pure, and so cannot change its host's variables.
    if (llvm::isa<mlir::TupleType>(holder.getInType())) {
      for (mlir::Operation *call : llvm::make_filter_range(holder->getUsers(), llvm::IsaPred<fir::CallOp>))
        found[call].push_back({call, use.get(), Access::read});
      return true;
    }
    follow(holder);
    return true;
  }

  bool follow_clause(fir::DoConcurrentLoopOp nest, mlir::OpOperand &use) {
    const unsigned place = use.getOperandNumber() - nest.getNumControlOperands();
    if (place >= nest.getNumLocalOperands()) {
      follow(nest.getRegionReduceArgs()[place - nest.getNumLocalOperands()]);
      return true;
    }
    auto recipe = mlir::SymbolTable::lookupNearestSymbolFrom<fir::LocalitySpecifierOp>(
        nest, llvm::cast<mlir::SymbolRefAttr>(nest.getLocalSymsAttr()[place]));
    if (!recipe.getCopyRegion().empty())
      found[nest].push_back({nest, use.get(), Access::read});
    return true;
  }

  mlir::Operation *scope_;
  llvm::DenseSet<Value> seen_;
};

/// Whether a run of `construct` can come between the two.
bool may_come_between(mlir::Operation *write, mlir::Operation *construct,
                      const mlir::DominanceInfo &dominance) {
  mlir::Region *region = write->getParentRegion();
  mlir::Operation *beside = region->findAncestorOpInRegion(*construct);
  return beside != nullptr && !dominance.properlyDominates(beside, write);
}

} // namespace

bool is_only_read(Value argument) {
  return llvm::any_of(argument.getUsers(), [argument](mlir::Operation *user) {
    auto dummy = llvm::dyn_cast<hlfir::DeclareOp>(user);
    return dummy && dummy.getMemref() == argument && as_variable(dummy).isIntentIn() &&
           !as_variable(dummy).isPointer();
  });
}

Access::Kind classify_argument(fir::CallOp call, mlir::OpOperand &use) {
  const llvm::StringRef name = call.getCallee() ? call.getCallee()->getRootReference().getValue() : "";
  const bool is_first = use.getOperandNumber() == 0;
  if (name.starts_with("_FortranAAllocatable") || name.starts_with("_FortranAPointer"))
    return is_first && !name.contains("IsAssociated") ? Access::redefinition : Access::read;
  if (name.starts_with("_FortranAioOutput"))
    return Access::read;
  const auto attributes = call.getProcedureAttrs();
  const bool is_pure =
      attributes && fir::bitEnumContainsAny(*attributes, fir::FortranProcedureFlagsEnum::pure);
  if (is_pure && call.getNumResults() != 0 && !is_variable(call.getResult(0)))
    return Access::read;
  auto callee = call->getParentOfType<mlir::ModuleOp>().lookupSymbol<mlir::func::FuncOp>(name);
  if (!callee || use.getOperandNumber() >= callee.getNumArguments())
    return Access::unknown;
  if (callee.getArgAttr(use.getOperandNumber(), read_only_mark))
    return Access::read;
  return !callee.isDeclaration() && is_only_read(callee.getArgument(use.getOperandNumber()))
             ? Access::read
             : Access::unknown;
}

llvm::SmallVector<Access> list_accesses(Value variable, mlir::Operation *scope) {
  AccessFinder finder(scope);
  if (auto declaration = variable.getDefiningOp<hlfir::DeclareOp>())
    finder.follow(declaration.getOriginalBase());
  finder.follow(variable);
  llvm::SmallVector<Access> accesses;
  scope->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *operation) {
    if (const auto found = finder.found.find(operation); found != finder.found.end()) {
      // An assignment reads before it writes.
      llvm::stable_sort(found->second,
                        [](const Access &left, const Access &right) { return left.kind < right.kind; });
      llvm::append_range(accesses, found->second);
    }
  });
  return accesses;
}

bool is_in_component(Value address, Value variable) {
  for (; address != variable && is_view(address.getDefiningOp());
       address = address.getDefiningOp()->getOperand(0))
    if (auto part = address.getDefiningOp<hlfir::DesignateOp>(); part && part.getComponent())
      return true;
  return false;
}

Value find_whole(Value address) {
  while (is_view(address.getDefiningOp()))
    address = address.getDefiningOp()->getOperand(0);
  return address;
}

bool is_plain_local(Value variable) {
  auto declaration = variable.getDefiningOp<hlfir::DeclareOp>();
  auto memory = declaration ? declaration.getMemref().getDefiningOp<fir::AllocaOp>() : fir::AllocaOp();
  return memory && memory->hasOneUse() && !as_variable(declaration).isTarget() &&
         !as_variable(declaration).isCapturedInInternalProcedure();
}

mlir::Operation *find_later_read(Value variable, mlir::Operation *construct,
                                 llvm::function_ref<bool(const Access &)> ignores) {
  llvm::SmallVector<Access> accesses = list_accesses(variable, variable.getParentBlock()->getParentOp());
  llvm::erase_if(accesses,
                 [construct](const Access &access) { return construct->isAncestor(access.operation); });
  const mlir::DominanceInfo dominance;
  const auto is_covered = [&](const Access &read) {
    return llvm::any_of(accesses, [&](const Access &write) {
      return write.kind == Access::write && write.address == variable &&
             fir::isa_trivial(fir::unwrapRefType(variable.getType())) &&
             dominance.properlyDominates(write.operation, read.operation) &&
             !may_come_between(write.operation, construct, dominance);
    });
  };
  for (const Access &access : accesses)
    if (access.kind != Access::write && !ignores(access) && !is_covered(access))
      return access.operation;
  return nullptr;
}

} // namespace ferry::fortran
