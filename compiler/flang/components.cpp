// A value of a derived type brings its allocatable components, to any depth, and not its pointers' targets.
// Flang's own mappers follow pointers, and cover only some maps. Here the host runtime does that job, from
// flang's tables of the types (runtime/abi/fortran_values.cpp).
#include "compiler/flang/storage.h"
#include "include/contract/fortran_values.h"

namespace ferry::fortran {
namespace {

using MapType = omp::ClauseMapFlags;

constexpr const char *disguise_mark = "ferry.disguise";

bool is_users(omp::DeclareMapperOp mapper) {
  return llvm::none_of(mapper.getDeclareMapperInfo().getMapVars(), [](Value item) {
    return omp::bitEnumContainsAll(item.getDefiningOp<omp::MapInfoOp>().getMapType(), MapType::implicit);
  });
}

omp::DeclareMapperOp find_mapper(omp::MapInfoOp map) {
  return map.getMapperId()
             ? mlir::SymbolTable::lookupNearestSymbolFrom<omp::DeclareMapperOp>(map, map.getMapperIdAttr())
             : omp::DeclareMapperOp();
}

/// Whether the program has written the mapper, or one that it uses for a component.
bool involves_users(omp::DeclareMapperOp mapper, llvm::SmallPtrSetImpl<mlir::Operation *> &seen) {
  if (!mapper || !seen.insert(mapper).second)
    return false;
  return is_users(mapper) ||
         llvm::any_of(mapper.getRegion().getOps<omp::MapInfoOp>(),
                      [&seen](omp::MapInfoOp part) { return involves_users(find_mapper(part), seen); });
}

/// LLVM takes a function of this name, if there is one, for the mapper's code.
void write_mapper_function(FirBuilder &builder, const std::string &name, mlir::Type record) {
  const mlir::Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
  llvm::SmallVector<mlir::Type> parameters{
      pointer, pointer, pointer, builder.getI64Type(), builder.getI64Type(), pointer};
  auto function =
      builder.make<mlir::func::FuncOp>(".omp_mapper." + name, builder.getFunctionType(parameters, {}));
  function->setAttr("llvm.linkage", LLVM::LinkageAttr::get(builder.getContext(), LLVM::Linkage::Internal));
  parameters.push_back(builder.getRefType(builder.getNoneType()));
  const mlir::func::FuncOp entry = builder.createFunction(builder.place, contract::fortran_mapper_entry,
                                                          builder.getFunctionType(parameters, {}));
  builder.setInsertionPointToStart(function.addEntryBlock());
  Values arguments(function.getArguments());
  arguments.push_back(
      record ? builder.cast(parameters.back(), builder.make<fir::TypeDescOp>(mlir::TypeAttr::get(record)))
             : builder.make<fir::ZeroOp>(parameters.back()));
  builder.make<fir::CallOp>(entry, arguments);
  builder.make<mlir::func::ReturnOp>();
}

/// With a null `record`, the runtime reads the type and the size from the descriptor.
void use_runtimes_mapper(omp::MapInfoOp map, fir::RecordType record) {
  FirBuilder builder(map);
  mlir::ModuleOp module = builder.getModule();
  if (is_for_device(module))
    return;
  const std::string name = "ferry_" + (record ? record.getName().str() : "described");
  map.setMapperId(name);
  if (module.lookupSymbol(name) != nullptr)
    return;
  builder.place = builder.getUnknownLoc();
  builder.setInsertionPointToEnd(module.getBody());
  auto mapper = builder.make<omp::DeclareMapperOp>(name, builder.getI8Type());
  write_mapper_function(builder, name, record);
  builder.createBlock(&mapper.getRegion(), {}, builder.getRefType(builder.getI8Type()), builder.place);
  builder.make<omp::DeclareMapperInfoOp>(mlir::ValueRange());
}

bool is_in_map_clause(omp::MapInfoOp map) {
  return llvm::any_of(map->getUsers(), [map](mlir::Operation *user) {
    auto construct = llvm::dyn_cast<omp::MapClauseOwningOpInterface>(user);
    return construct && llvm::is_contained(construct.getMapVars(), omp::MapInfoOp(map).getResult());
  });
}

/// Flang gives such data the size of its declared type, or of one character.
bool has_size_only_in_descriptor(omp::MapInfoOp map) {
  const mlir::Type variable = map.getVarPtr().getType();
  auto text = llvm::dyn_cast<fir::CharacterType>(element_of(variable));
  return map.getVarPtrPtr() && has_mutable_descriptor(variable) &&
         (fir::isPolymorphicType(variable) ||
          (text && text.hasDynamicLen() && fir::getBoxRank(fir::unwrapRefType(variable)) == 0));
}

bool is_whole_object_of_data_construct(omp::MapInfoOp map) {
  return find_class_object(map) && map.getMembers().empty() && !is_span(map) && !map.getMapperId() &&
         is_in_map_clause(map) && llvm::none_of(map->getUsers(), llvm::IsaPred<omp::TargetOp>);
}

/// For an optional array or an associate name, each of these directives would map a descriptor of its own on
/// the stack, so that the first stays mapped for ever.
bool would_leave_descriptor(omp::MapInfoOp map) {
  auto address = map.getVarPtr().getDefiningOp<fir::BoxAddrOp>();
  return address && !map.getBounds().empty() && !fir::isPolymorphicType(address.getVal().getType()) &&
         llvm::all_of(map->getUsers(), llvm::IsaPred<omp::TargetEnterDataOp, omp::TargetExitDataOp>);
}

/// A polymorphic argument's descriptor lies on the stack, where `enter data` would leave it mapped.
void map_object_without_descriptor(omp::MapInfoOp map) {
  FirBuilder builder(map);
  const Value object = find_class_object(map);
  const Value holder = builder.variable(object.getType());
  builder.store(object, holder);
  map.getVarPtrMutable().assign(builder.cast(builder.getRefType(builder.getI8Type()), holder));
  map.setVarType(builder.getI8Type());
  use_runtimes_mapper(map, {});
}

bool has_component(mlir::Type type, bool (*is_wanted)(mlir::Type)) {
  auto record = llvm::dyn_cast<fir::RecordType>(fir::unwrapSequenceType(type));
  return record && llvm::any_of(record.getTypeList(), [is_wanted](const auto &component) {
           return is_wanted(component.second) || has_component(component.second, is_wanted);
         });
}

} // namespace

bool has_allocatables(mlir::Type type) { return has_component(type, fir::isAllocatableType); }

bool has_pointers(mlir::Type type) {
  // A type may have allocatable components of its own type.
  llvm::SetVector<mlir::Type> reached;
  reached.insert(type);
  for (std::size_t next = 0; next < reached.size(); ++next)
    if (auto record = llvm::dyn_cast<fir::RecordType>(element_of(reached[next])))
      reached.insert_range(llvm::make_second_range(record.getTypeList()));
  return llvm::any_of(llvm::drop_begin(reached), fir::isPointerType);
}

void map_components(omp::MapInfoOp map, mlir::Type element, bool for_pointers_too) {
  if (has_allocatables(element) || (for_pointers_too && has_component(element, fir::isPointerType)))
    use_runtimes_mapper(map, llvm::cast<fir::RecordType>(fir::unwrapSequenceType(element)));
}

void map_described_values(omp::MapInfoOp map) { use_runtimes_mapper(map, {}); }

void hide_components(mlir::ModuleOp module) {
  llvm::SmallVector<omp::DeclareMapperOp> needless;
  for (const omp::DeclareMapperOp mapper : module.getOps<omp::DeclareMapperOp>())
    if (llvm::SmallPtrSet<mlir::Operation *, 4> seen;
        !involves_users(mapper, seen) &&
        !omp::DeclareMapperOp(mapper).getDeclareMapperInfo().getMapVars().empty())
      needless.push_back(mapper);
  module.walk([&needless](omp::MapInfoOp map) {
    if (llvm::is_contained(needless, find_mapper(map)))
      map.removeMapperIdAttr();
    if (is_whole_object_of_data_construct(map))
      return map_object_without_descriptor(map);
    // Under unified shared memory, flang would pass a device pointer's one component as a further argument.
    if (!fir::isRecordWithAllocatableMember(fir::unwrapRefType(map.getVarPtr().getType())) &&
        !omp::bitEnumContainsAny(map.getMapType(), MapType::is_device_ptr) && !would_leave_descriptor(map))
      return;
    FirBuilder builder(map);
    const mlir::Type bytes = builder.getRefType(builder.getI8Type());
    // The descriptor of a polymorphic argument must still be found.
    if (const Value object = find_class_object(map)) {
      map.getVarPtrMutable().assign(builder.make<fir::BoxAddrOp>(bytes, object));
      return;
    }
    auto disguise = builder.make<fir::ConvertOp>(bytes, map.getVarPtr());
    disguise->setDiscardableAttr(disguise_mark, builder.getUnitAttr());
    map.getVarPtrMutable().assign(disguise);
  });
  for (omp::DeclareMapperOp mapper : needless)
    mapper.erase();
}

void map_hidden_components(mlir::ModuleOp module) {
  llvm::SmallVector<omp::MapInfoOp> maps;
  module.walk([&maps](omp::MapInfoOp map) { maps.push_back(map); });
  for (omp::MapInfoOp map : maps) {
    if (auto disguise = map.getVarPtr().getDefiningOp<fir::ConvertOp>();
        disguise && disguise->hasAttr(disguise_mark))
      map.getVarPtrMutable().assign(disguise.getValue());
    if (is_span(map)) {
      map.setVarType(mlir::IntegerType::get(module.getContext(), CHAR_BIT));
      continue;
    }
    if (map.getMapperId() || map.getPartialMap() || !is_in_map_clause(map) ||
        omp::bitEnumContainsAny(map.getMapType(), MapType::priv | MapType::literal | MapType::return_param))
      continue;
    if (has_size_only_in_descriptor(map))
      map_described_values(map);
    else
      map_components(map, map.getVarType(), /*for_pointers_too=*/false);
  }
}

} // namespace ferry::fortran
