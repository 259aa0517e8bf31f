// Decides what a `do concurrent` takes from outside.
#include "compiler/flang/accesses.h"
#include "compiler/flang/concurrent/steps.h"
#include "compiler/flang/storage.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>

namespace ferry::fortran {
namespace {

/// Flang selects an array component and its elements in one operation.
void separate_subscripts(hlfir::DesignateOp part) {
  if (!part.getComponent() || part.getIndices().empty() || hlfir::Entity(part.getMemref()).isArray())
    return;
  FirBuilder builder(part);
  const Value shape = part.getComponentShape();
  const mlir::Type array =
      llvm::cast<fir::RecordType>(element_of(part.getMemref().getType())).getType(*part.getComponent());
  Values lengths;
  if (const auto text = llvm::dyn_cast<fir::CharacterType>(element_of(array)))
    lengths.push_back(builder.index(text.getLen()));
  const mlir::Type type =
      llvm::isa<fir::ShapeShiftType>(shape.getType()) ? fir::BoxType::get(array) : builder.getRefType(array);
  part.getMemrefMutable().assign(builder.make<hlfir::DesignateOp>(
      type, part.getMemref(), *part.getComponent(), shape, hlfir::DesignateOp::Subscripts(), Values(),
      std::nullopt, shape, lengths, fir::FortranVariableFlagsAttr()));
  part.removeComponentAttr();
  part.getComponentShapeMutable().clear();
}

/// An allocatable scalar that the loop reads first is allocated, so an assignment need not change its
/// descriptor.
void assign_in_place(Value variable, fir::DoConcurrentOp loop) {
  const mlir::Type type = variable.getType();
  if (!has_mutable_descriptor(type) || fir::getBoxRank(fir::unwrapRefType(type)) != 0 ||
      fir::isPolymorphicType(type) || fir::hasDynamicSize(element_of(type)))
    return;
  const llvm::SmallVector<Access> accesses = list_accesses(variable, loop);
  if (accesses.empty() || accesses.front().kind != Access::read)
    return;
  for (const Access &access : accesses)
    if (auto assignment = llvm::dyn_cast<hlfir::AssignOp>(access.operation);
        assignment && assignment.getLhs() == variable) {
      FirBuilder builder(assignment);
      assignment.getLhsMutable().assign(builder.make<fir::BoxAddrOp>(builder.load(variable)));
      assignment.setRealloc(false);
      assignment.setKeepLhsLengthIfRealloc(false);
    }
}

class Isolation {
public:
  explicit Isolation(fir::DoConcurrentOp loop) : loop_(loop), nest_(nest_of(loop)) {}

  LoopInputs run() {
    const llvm::SmallVector<std::pair<Value, Operator>> reductions = take_reductions();
    copy_host_tuple(loop_);
    loop_.walk([this](fir::IsPresentOp test) {
      if (!is_inside(test.getVal(), loop_))
        test->moveBefore(loop_);
    });
    while (
        llvm::any_of(list_inputs(), [this](Value input) { return move_in(input) || use_one_name(input); })) {
    }
    for (const Value input : list_inputs())
      if (auto declaration = input.getDefiningOp<hlfir::DeclareOp>();
          declaration && as_variable(declaration).isOptional())
        inputs_.may_be_absent.insert(input);
    loop_.walk(separate_subscripts);
    inputs_.may_be_absent.insert_range(move_pointers_out(loop_));
    for (const Value input : list_inputs())
      assign_in_place(input, loop_);
    while (llvm::any_of(list_inputs(), [this](Value input) { return move_parts_out(input); })) {
    }
    inputs_.values = list_inputs();
    for (const Value input : inputs_.may_be_absent)
      for (mlir::OpOperand *use : list_uses_in(input, loop_))
        if (!llvm::isa<hlfir::DesignateOp, hlfir::AssignOp, fir::LoadOp, fir::BoxDimsOp>(use->getOwner()))
          inputs_.must_seem_absent.insert(input);
    for (const auto &[variable, combiner] : reductions)
      for (const Value input : inputs_.values)
        if (find_declaration(input) == variable)
          inputs_.reductions[input] = combiner;
    return std::move(inputs_);
  }

private:
  /// The bounds are the loop's own operands, and not its body's.
  llvm::SetVector<Value> list_inputs() {
    llvm::SetVector<Value> inputs;
    loop_.walk([&](mlir::Operation *user) {
      for (const Value operand :
           user->getOperands().drop_front(user == nest_ ? nest_.getNumControlOperands() : 0))
        if (!is_inside(operand, loop_))
          inputs.insert(operand);
    });
    return inputs;
  }

  /// Follows a clause's operand back through the descriptor that flang has made for it.
  static Value find_declaration(Value variable) {
    mlir::Operation *source = variable.getDefiningOp();
    if (llvm::isa_and_present<hlfir::DeclareOp>(source))
      return source->getResult(0);
    if (llvm::isa_and_present<fir::AllocaOp>(source))
      for (mlir::Operation *user : variable.getUsers())
        if (llvm::isa<fir::StoreOp>(user))
          return find_declaration(user->getOperand(0));
    return llvm::isa_and_present<fir::EmboxOp, fir::ReboxOp, fir::ConvertOp, fir::LoadOp, fir::BoxAddrOp>(
               source)
               ? find_declaration(source->getOperand(0))
               : variable;
  }

  llvm::SmallVector<std::pair<Value, Operator>> take_reductions() {
    llvm::SmallVector<std::pair<Value, Operator>> reductions;
    for (const auto &[index, variable] : llvm::enumerate(nest_.getReduceVars()))
      reductions.emplace_back(
          find_declaration(variable),
          llvm::cast<fir::ReduceAttr>(nest_.getReduceAttrsAttr()[index]).getReduceOperation());
    loop_.walk(drop_reduce_clauses);
    return reductions;
  }

  void replace_inside(Value old, Value replacement) {
    for (mlir::OpOperand *use : list_uses_in(old, loop_))
      if (use->getOwner() != nest_ || use->getOperandNumber() >= nest_.getNumControlOperands())
        use->set(replacement);
  }

  FirBuilder builder_at_start() {
    FirBuilder builder(loop_);
    builder.setInsertionPointToStart(&loop_.getRegion().front());
    return builder;
  }

  /// Flang's own temporaries, and operations that only describe a variable, become part of each iteration.
  bool move_in(Value input) {
    mlir::Operation *source = input.getDefiningOp();
    auto temporary = llvm::dyn_cast_if_present<fir::AllocaOp>(source);
    const bool is_temporary = temporary && !temporary.getUniqName();
    const bool is_description =
        llvm::isa_and_present<arith::ConstantOp, fir::EmboxOp, fir::ReboxOp, fir::EmboxCharOp, fir::AbsentOp,
                              fir::ZeroOp, fir::UndefOp, fir::AddrOfOp, fir::ShapeOp, fir::ShapeShiftOp,
                              fir::ShiftOp, fir::DummyScopeOp>(source) ||
        (llvm::isa_and_present<fir::ConvertOp>(source) && is_variable(source->getOperand(0)) &&
         is_variable(input));
    if (!is_temporary && !is_description)
      return false;
    FirBuilder builder = builder_at_start();
    mlir::IRMapping copies;
    builder.clone(*source, copies);
    if (is_temporary)
      copy_initialization(builder, input, copies);
    replace_inside(input, copies.lookup(input));
    return true;
  }

  /// A temporary may hold a clause's descriptor, or the addresses that an internal procedure needs.
  void copy_initialization(FirBuilder &builder, Value address, mlir::IRMapping &copies) {
    for (mlir::Operation *user : llvm::to_vector(address.getUsers())) {
      auto store = llvm::dyn_cast<fir::StoreOp>(user);
      if (loop_->isAncestor(user) ||
          !(llvm::isa<fir::CoordinateOp>(user) || (store && is_variable(store.getValue()))))
        continue;
      builder.clone(*user, copies);
      if (!store)
        copy_initialization(builder, user->getResult(0), copies);
    }
  }

  /// A declaration has a second result, for the variable as it was passed or allocated.
  bool use_one_name(Value input) {
    auto declaration = input.getDefiningOp<hlfir::DeclareOp>();
    if (!declaration || input == declaration.getBase())
      return false;
    FirBuilder builder = builder_at_start();
    const Value variable = declaration.getBase();
    const mlir::Type type = input.getType();
    const Value is_present = as_variable(declaration).isOptional()
                                 ? builder.make<fir::IsPresentOp>(builder.getI1Type(), variable)
                                 : Value();
    replace_inside(input,
                   type == variable.getType() ? variable : builder.absent_unless(is_present, type, [&] {
                     return builder.cast(
                         type, fir::isa_ref_type(type) ? builder.make<fir::BoxAddrOp>(variable) : variable);
                   }));
    return true;
  }

  static bool is_part(mlir::Operation *user) {
    if (auto part = llvm::dyn_cast<hlfir::DesignateOp>(user))
      return part.getComponent() && part.getIndices().empty() && part.getSubstring().empty() &&
             !part.getComplexPart() && !fir::isa_complex(element_of(part.getMemref().getType())) &&
             !hlfir::Entity(part.getMemref()).isArray() &&
             llvm::all_of(user->getOperands().drop_front(), is_constant);
    if (llvm::isa<fir::LoadOp>(user))
      return has_mutable_descriptor(user->getOperand(0).getType());
    return llvm::isa<fir::BoxAddrOp>(user) &&
           fir::isa_derived(fir::unwrapRefType(user->getResult(0).getType()));
  }

  static bool is_constant(Value value) {
    mlir::Operation *source = value.getDefiningOp();
    return llvm::isa_and_present<arith::ConstantOp, fir::ConvertOp, fir::ShapeOp, fir::ShapeShiftOp>(
               source) &&
           llvm::all_of(source->getOperands(), is_constant);
  }

  /// Null if the host can always compute the variable's parts.
  Value test_existence(FirBuilder &builder, Value variable, mlir::Operation *user) {
    const bool may_be_absent = inputs_.may_be_absent.contains(variable);
    const bool may_be_null = !llvm::isa<fir::LoadOp>(user) && (fir::isPointerType(variable.getType()) ||
                                                               fir::isAllocatableType(variable.getType()));
    if (!may_be_absent && !may_be_null)
      return {};
    return builder.genIsNotNullAddr(
        builder.place,
        llvm::isa<fir::LoadOp>(user) ? variable : take_apart(builder, variable, may_be_absent).address);
  }

  /// If the loop uses only a variable's components, or only reads its descriptor, those become the inputs.
  /// The kernel then has nothing to follow, and the rest of the variable stays where it is.
  bool move_parts_out(Value input) {
    const auto users =
        llvm::map_to_vector(list_uses_in(input, loop_), std::mem_fn(&mlir::OpOperand::getOwner));
    if (!is_variable(input) || !llvm::all_of(users, is_part))
      return false;
    FirBuilder builder(loop_);
    llvm::StringMap<Value> parts;
    for (mlir::Operation *user : users) {
      auto component = llvm::dyn_cast<hlfir::DesignateOp>(user);
      Value &part = parts[component ? component.getComponent()->getValue() : ""];
      Value old = user->getResult(0);
      if (!part) {
        mlir::IRMapping copies;
        copies.map(input, input);
        const Value exists = test_existence(builder, input, user);
        part = builder.absent_unless(exists, old.getType(), [&] { return builder.recompute(old, copies); });
        if (exists)
          inputs_.may_be_absent.insert(part);
      }
      old.replaceAllUsesWith(part);
      user->erase();
    }
    return true;
  }

  fir::DoConcurrentOp loop_;
  fir::DoConcurrentLoopOp nest_;
  LoopInputs inputs_;
};

} // namespace

void drop_reduce_clauses(fir::DoConcurrentLoopOp nest) {
  for (auto [own, variable] : llvm::zip_equal(nest.getRegionReduceArgs(), nest.getReduceVars()))
    Value(own).replaceAllUsesWith(variable);
  nest.getBody()->eraseArguments(nest.getReduceOperandsStart(), nest.getNumReduceOperands());
  nest.getReduceVarsMutable().clear();
  nest.removeReduceByrefAttr();
  nest.removeReduceSymsAttr();
  nest.removeReduceAttrsAttr();
}

LoopInputs isolate_loop(fir::DoConcurrentOp loop) { return Isolation(loop).run(); }

} // namespace ferry::fortran
