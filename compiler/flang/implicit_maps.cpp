// Repairs the maps that flang gives to variables which no `map` clause names.
#include "compiler/flang/fir.h"
#include "compiler/flang/steps.h"

namespace ferry::fortran {
namespace {

using MapFlags = omp::ClauseMapFlags;

/// The caller may have passed a constant, which lies in memory that cannot be written.
void spare_read_only_variable(omp::MapInfoOp map) {
  mlir::Operation *declaration = map.getVarPtr().getDefiningOp();
  if (omp::bitEnumContainsAll(map.getMapType(), MapFlags::implicit) && map.getMembers().empty() &&
      has_any(declaration, VariableFlags::intent_in | VariableFlags::parameter) &&
      !has_any(declaration, VariableFlags::pointer | VariableFlags::target))
    map.setMapType(omp::bitEnumClear(map.getMapType(), MapFlags::from));
}

/// Flang takes the data of a `declare target` allocatable or pointer to be present. If it is not, it needs
/// copies like any other.
void copy_data_of_declared_variable(omp::MapInfoOp map) {
  mlir::Operation *declaration = map.getVarPtr().getDefiningOp();
  mlir::Operation *address =
      is_named(declaration, "hlfir.declare") ? declaration->getOperand(0).getDefiningOp() : nullptr;
  if (!map.getVarPtrPtr() || map.getMapType() != MapFlags::implicit || !is_named(address, "fir.address_of"))
    return;
  auto variable = mlir::SymbolTable::lookupNearestSymbolFrom<omp::DeclareTargetInterface>(
      map, address->getAttrOfType<mlir::SymbolRefAttr>("symbol"));
  if (variable && variable.isDeclareTarget())
    map.setMapType(MapFlags::implicit | MapFlags::to | MapFlags::from);
}

bool is_one_of(mlir::Operation *operation, std::initializer_list<llvm::StringRef> names) {
  return llvm::any_of(names, [operation](llvm::StringRef name) { return is_named(operation, name); });
}

/// These routines of flang's library only read the strings that a program gives them.
bool is_reading_call(mlir::Operation *call) {
  const auto callee = call->getAttrOfType<mlir::FlatSymbolRefAttr>("callee");
  llvm::StringRef name = callee ? callee.getValue() : "";
  const std::array readers{"ioOutput", "CharacterCompare", "Index",  "Scan",         "Verify",
                           "Trim",     "Adjust",           "Repeat", "StopStatement"};
  return is_named(call, "fir.call") && name.consume_front("_FortranA") &&
         llvm::any_of(readers, [name](const char *reader) { return name.starts_with(reader); });
}

/// Whether all uses of the string that the operation yields, and of its parts, are known only to read it.
bool is_only_read(mlir::Operation &string) {
  return llvm::all_of(string.getUses(), [](mlir::OpOperand &use) {
    mlir::Operation *user = use.getOwner();
    // An operation may yield the string's length too.
    if (use.get().getType().isIntOrIndex())
      return true;
    if (is_named(user, "hlfir.assign"))
      return use.getOperandNumber() == 0;
    if (is_named(user, "fir.convert") && user->getResult(0).getType().isIntOrIndex())
      return false;
    if (is_one_of(user, {"hlfir.declare", "hlfir.designate", "fir.emboxchar", "fir.unboxchar", "fir.embox",
                         "fir.convert", "fir.coordinate_of"}))
      return is_only_read(*user);
    return is_reading_call(user) ||
           is_one_of(user,
                     {"fir.load", "fir.select_case", "hlfir.as_expr", "hlfir.char_trim", "hlfir.cmpchar",
                      "hlfir.concat", "hlfir.index", "hlfir.set_length", "hlfir.char_extremum"});
  });
}

omp::PrivateClauseOp add_copying_recipe(mlir::SymbolTable &symbols, Value variable) {
  const mlir::Location location = variable.getLoc();
  const mlir::Type address = variable.getType();
  const mlir::Type type = fir::unwrapRefType(address);
  mlir::ImplicitLocOpBuilder builder(location, location.getContext());
  auto recipe = omp::PrivateClauseOp::create(builder, location, "ferry_firstprivate", type,
                                             omp::DataSharingClauseType::FirstPrivate);
  symbols.insert(recipe);
  mlir::Block *copy =
      builder.createBlock(&recipe.getCopyRegion(), {}, {address, address}, {location, location});
  const Value original = copy->getArgument(0);
  const Value own = copy->getArgument(1);
  make_named(builder, "fir.store", {make_named(builder, "fir.load", original, type), own});
  omp::YieldOp::create(builder, location, own);
  return recipe;
}

/// Without its own copy, the region would change the variable when it runs on the host.
void make_firstprivate(mlir::SymbolTable &symbols, omp::TargetOp target, unsigned map_position) {
  auto arguments = llvm::cast<omp::BlockArgOpenMPOpInterface>(*target);
  Value mapped = arguments.getMapBlockArgs()[map_position];
  const unsigned count = target.getPrivateVars().size();
  mapped.replaceAllUsesWith(target.getRegion().insertArgument(arguments.getPrivateBlockArgsStart() + count,
                                                              mapped.getType(), mapped.getLoc()));
  target.getPrivateVarsMutable().append(
      target.getMapVars()[map_position].getDefiningOp<omp::MapInfoOp>().getVarPtr());
  target.setPrivateSymsAttr(with_element(target.getPrivateSymsAttr(),
                                         mlir::SymbolRefAttr::get(add_copying_recipe(symbols, mapped))));

  // A private variable without a map has -1.
  llvm::SmallVector<std::int64_t> maps(target.getPrivateMaps().value_or(llvm::ArrayRef<std::int64_t>()));
  maps.resize(count, -1);
  maps.push_back(map_position);
  target.setPrivateMaps(maps);
}

/// Null for one of flang's own temporaries.
mlir::Operation *find_declaration(Value mapped) {
  for (mlir::Operation *user : mapped.getUsers()) {
    if (is_named(user, "hlfir.declare"))
      return user;
    if (is_named(user, "fir.volatile_cast"))
      return find_declaration(user->getResult(0));
  }
  return nullptr;
}

void repair_scalar(mlir::SymbolTable &symbols, omp::TargetOp target, unsigned position) {
  auto map = target.getMapVars()[position].getDefiningOp<omp::MapInfoOp>();
  const Value mapped = llvm::cast<omp::BlockArgOpenMPOpInterface>(*target).getMapBlockArgs()[position];
  mlir::Operation *declaration = find_declaration(mapped);
  if (declaration == nullptr || !omp::bitEnumContainsAll(map.getMapType(), MapFlags::implicit))
    return;

  // By default flang passes a scalar by value, with no direction, or maps it `to` if it is too large.
  constexpr MapFlags implicit_to = MapFlags::implicit | MapFlags::to;
  const bool is_by_value = map.getMapCaptureType() == omp::VariableCaptureKind::ByCopy;
  const bool is_default = map.getMapType() == (is_by_value ? MapFlags::implicit : implicit_to);
  const mlir::Type type = fir::unwrapRefType(mapped.getType());

  if (is_default && fir::isa_trivial(type)) {
    warn_of_lost_value(declaration);
    // An absent argument has no value to pass or to copy.
    const bool is_optional = has_any(declaration, VariableFlags::optional);
    if (is_optional) {
      take_optional_snapshot(map);
    } else {
      privatize_in_loops(declaration);
      make_firstprivate(symbols, target, position);
    }
    if (is_optional || !is_by_value)
      pass_copy_by_address(map);
    return;
  }
  // Flang gives these two derived types no direction.
  if (map.getMapType() == MapFlags::implicit && fir::isa_builtin_cptr_type(type))
    map.setMapType(implicit_to | MapFlags::from);
  // To OpenMP a string is no scalar. One that cannot change is not copied back, as it may be a constant.
  if (is_default && fir::isa_char(type))
    map.setMapType(is_only_read(*declaration) ? implicit_to : implicit_to | MapFlags::from);
  // Flang would pass even a long string by value, and any scalar under `defaultmap(to)`.
  map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
}

/// Flang passes a short firstprivate string by value, and LLVM then loses all but its first character.
void pass_string_by_address(omp::MapInfoOp map) {
  if (map.getMapCaptureType() == omp::VariableCaptureKind::ByCopy && fir::isa_char(map.getVarType()))
    pass_copy_by_address(map);
}

} // namespace

void pass_copy_by_address(omp::MapInfoOp map) {
  map.setMapType(MapFlags::to | MapFlags::priv);
  map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
}

void repair_implicit_maps(mlir::ModuleOp module) {
  mlir::SymbolTable symbols(module);
  module.walk([&](omp::TargetOp target) {
    if (target->hasAttr(concurrent_mark))
      return;
    for (unsigned position = 0; position < target.getMapVars().size(); ++position)
      repair_scalar(symbols, target, position);
  });
  module.walk(pass_string_by_address);
  module.walk(copy_data_of_declared_variable);
  module.walk(spare_read_only_variable);
  module.walk(spare_snapshot);
}

} // namespace ferry::fortran
