// Gives a target region what flang has failed to pass it.
#include "compiler/flang/global_arguments.h"
#include "compiler/flang/kernel_arguments.h"

#include <flang/Optimizer/Builder/MutableBox.h>
#include <mlir/Transforms/RegionUtils.h>

namespace ferry::fortran {
namespace {

Value copy_constant(FirBuilder &builder, Value value, mlir::IRMapping &copies) {
  mlir::Operation *source = value.getDefiningOp();
  if (copies.contains(value))
    return copies.lookup(value);
  if (!llvm::isa_and_present<hlfir::DeclareOp, fir::AddrOfOp, fir::ShapeOp, fir::ShapeShiftOp, fir::ConvertOp,
                             arith::ConstantOp>(source))
    refuse(builder.getBlock()->getParentOp(),
           "flang has not passed '" + name_of(value) + "' to this target construct",
           "name it in a 'map' clause, or copy it to a variable and use that");
  for (const Value operand : source->getOperands())
    copy_constant(builder, operand, copies);
  builder.clone(*source, copies);
  return copies.lookup(value);
}

/// Flang leaves a region to use its procedure's declaration of a named constant.
void copy_constants(omp::TargetOp target) {
  FirBuilder builder(target);
  builder.setInsertionPointToStart(&target.getRegion().front());
  llvm::SetVector<Value> outside;
  mlir::getUsedValuesDefinedAbove(target.getRegion(), outside);
  mlir::IRMapping copies;
  for (const Value value : outside)
    mlir::replaceAllUsesInRegionWith(value, copy_constant(builder, value, copies), target.getRegion());
}

/// The region's descriptor of an absent array is a stand-in, which would make the array seem present.
void pass_presence(omp::TargetOp target) {
  KernelArguments arguments(target);
  for (hlfir::DeclareOp own : llvm::to_vector(target.getRegion().front().getOps<hlfir::DeclareOp>())) {
    const Value variable = own.getMemref();
    const hlfir::DeclareOp original = find_original(own);
    if (!original || !as_variable(own).isOptional() ||
        !llvm::isa<fir::BaseBoxType>(fir::unwrapRefType(variable.getType())))
      continue;
    FirBuilder outside(target);
    FirBuilder inside(own);
    const Value is_present =
        outside.make<fir::IsPresentOp>(outside.getI1Type(), hlfir::DeclareOp(original).getOriginalBase());
    own.getMemrefMutable().assign(inside.make<arith::SelectOp>(
        arguments.pass(inside, is_present), variable, inside.make<fir::AbsentOp>(variable.getType())));
  }
}

/// It is no variable of the stack, since `enter data` may leave it mapped.
fir::GlobalOp declare_empty(FirBuilder &builder, mlir::Type descriptor) {
  const std::string name = fir::getTypeAsString(descriptor, builder.getKindMap(), "_QQabsent");
  return builder.createGlobal(
      builder.place, descriptor, name, /*isConst=*/false, /*isTarget=*/false,
      [descriptor, place = builder.place](fir::FirOpBuilder &inside) {
        fir::HasValueOp::create(inside, place,
                                fir::factory::createUnallocatedBox(inside, place, descriptor, {}));
      },
      builder.createInternalLinkage());
}

/// Whether flang has loaded the descriptor for its bounds alone. The program may ask for those only if it is
/// present.
bool reads_only_bounds(mlir::Operation *user) {
  return llvm::isa<fir::LoadOp>(user) && llvm::all_of(user->getUsers(), llvm::IsaPred<fir::BoxDimsOp>);
}

/// For a clause, flang would read an absent allocatable or pointer, and map whatever its own stand-in happens
/// to hold. The clause gets an empty one.
void replace_absent_descriptor(hlfir::DeclareOp declaration) {
  const Value variable = declaration.getOriginalBase();
  if (!as_variable(declaration).isOptional() || !has_mutable_descriptor(variable.getType()))
    return;
  const auto is_in_clause = [](mlir::OpOperand &use) {
    auto target = llvm::dyn_cast<omp::TargetOp>(use.getOwner());
    return llvm::isa<omp::MapInfoOp>(use.getOwner()) ||
           (target && llvm::is_contained(target.getPrivateVars(), use.get()));
  };
  if (llvm::none_of(declaration->getUses(), is_in_clause))
    return;
  FirBuilder builder(declaration->getNextNode());
  const mlir::Type descriptor = fir::unwrapRefType(variable.getType());
  const Value empty =
      builder.make<fir::AddrOfOp>(variable.getType(), declare_empty(builder, descriptor).getSymbol());
  const Value readable = builder.make<arith::SelectOp>(
      builder.make<fir::IsPresentOp>(builder.getI1Type(), variable), variable, empty);
  for (Value name : declaration->getResults())
    name.replaceUsesWithIf(readable, [&](mlir::OpOperand &use) {
      return is_in_clause(use) || reads_only_bounds(use.getOwner());
    });
}

/// Adds the operations in `teams` that make a reduction's descriptor. False if it describes a team's own
/// variable.
bool collect_description(Value value, omp::TeamsOp teams, llvm::DenseSet<mlir::Operation *> &found) {
  mlir::Operation *source = value.getDefiningOp();
  if (!is_inside(value, teams) || found.contains(source))
    return true;
  auto holder = llvm::dyn_cast_if_present<fir::AllocaOp>(source);
  if (source == nullptr || (holder ? holder.getUniqName().has_value() : !mlir::isMemoryEffectFree(source)))
    return false;
  found.insert(source);
  Values inputs(source->getOperands());
  for (mlir::Operation *user : source->getUsers())
    if (auto store = llvm::dyn_cast<fir::StoreOp>(user); holder && store) {
      found.insert(store);
      inputs.push_back(store.getValue());
    }
  return llvm::all_of(inputs, [&](Value input) { return collect_description(input, teams, found); });
}

/// Flang goes on to give `teams` the reductions of its `loop`, whose descriptors it has made inside `teams`.
void describe_reductions_before_teams(omp::LoopOp loop) {
  auto teams = llvm::dyn_cast<omp::TeamsOp>(loop->getParentOp());
  if (!teams)
    return;
  for (const Value item : loop.getReductionVars()) {
    llvm::DenseSet<mlir::Operation *> description;
    if (!collect_description(item, teams, description))
      continue;
    for (mlir::Operation &operation : llvm::make_early_inc_range(*loop->getBlock()))
      if (description.contains(&operation))
        operation.moveBefore(teams);
  }
}

/// A region indexes a variable from its start, whatever section `has_device_addr` names.
void drop_sections_of_addresses(omp::TargetOp target) {
  for (const Value item : target.getHasDeviceAddrVars())
    if (auto map = item.getDefiningOp<omp::MapInfoOp>();
        !llvm::isa<fir::BaseBoxType>(fir::unwrapRefType(map.getVarPtr().getType())))
      map.getBoundsMutable().clear();
}

/// Flang maps the first element or column of such an array. That hides a section which is mapped, and lets a
/// kernel run off the copy if none is. An empty item only looks the array up.
void look_up_assumed_size_array(omp::MapInfoOp map) {
  if (!is_assumed_size(map.getVarPtr().getDefiningOp<hlfir::DeclareOp>()) ||
      !omp::bitEnumContainsAny(map.getMapType(), omp::ClauseMapFlags::implicit))
    return;
  FirBuilder builder(map);
  map.getBoundsMutable().assign(bound_bytes(builder, builder.index(0), builder.index(0)));
  map.setVarType(builder.getI8Type());
}

void pass_callees_globals(omp::TargetOp target, GlobalArguments &globals) {
  KernelArguments arguments(target);
  globals.pass_in(target, [&](hlfir::DeclareOp global, bool is_written) {
    using Flags = omp::ClauseMapFlags;
    const Value variable = global.getMemref();
    FirBuilder outside(target);
    const Storage storage = take_apart(outside, variable, /*may_be_absent=*/false);
    const Value address =
        arguments.map(storage, variable.getType(), is_written ? Flags::to | Flags::from : Flags::to,
                      name_of(global.getBase()));
    FirBuilder inside(target);
    inside.setInsertionPointToStart(&target.getRegion().front());
    return put_together(inside, variable.getType(), arguments.pass(inside, storage, address));
  });
}

} // namespace

void complete_region_inputs(mlir::ModuleOp module) {
  llvm::SmallVector<omp::TargetOp> targets;
  module.walk([&targets](omp::TargetOp target) { targets.push_back(target); });
  for (const omp::TargetOp target : targets) {
    pass_host_variables(target);
    copy_constants(target);
    pass_presence(target);
    drop_sections_of_addresses(target);
  }
  GlobalArguments globals(module);
  globals.warn_of_declared_procedures(module);
  for (const omp::TargetOp target : targets)
    pass_callees_globals(target, globals);
  module.walk(replace_absent_descriptor);
  module.walk(look_up_assumed_size_array);
  module.walk(describe_reductions_before_teams);
}

} // namespace ferry::fortran
