// An object's type and a procedure pointer hold the host's addresses. GPU code looks up what the device has
// in their place. See compiler/passes/analysis/vtable_keys.h.
#include "compiler/flang/storage.h"
#include "include/contract/fortran_types.h"

namespace ferry::fortran {
namespace {

Value call_library(FirBuilder &builder, llvm::StringRef name, mlir::ValueRange arguments) {
  const mlir::Type address = builder.getRefType(builder.getI8Type());
  const mlir::func::FuncOp routine =
      builder.createFunction(builder.place, name, builder.getFunctionType(arguments.getTypes(), address));
  mark_for_device(routine);
  return builder.make<fir::CallOp>(routine, arguments).getResult(0);
}

Value as_address(FirBuilder &builder, Value value) {
  return builder.cast(builder.getRefType(builder.getI8Type()), value);
}

fir::TypeInfoOp find_type_info(mlir::ModuleOp module, mlir::Type record) {
  return record ? module.lookupSymbol<fir::TypeInfoOp>(llvm::cast<fir::RecordType>(record).getName())
                : fir::TypeInfoOp();
}

/// The bindings in the order of the type's table, which an extension keeps.
llvm::SmallVector<fir::DTEntryOp> list_bindings(fir::TypeInfoOp type) {
  return llvm::to_vector(type.getDispatchTable().getOps<fir::DTEntryOp>());
}

bool extends(fir::TypeInfoOp type, mlir::Type ancestor) {
  auto module = type->getParentOfType<mlir::ModuleOp>();
  while (type && type.getType() != ancestor)
    type = find_type_info(module, type.getParentType().value_or(mlir::Type()));
  return type != nullptr;
}

void lower_dispatch(fir::DispatchOp call) {
  FirBuilder builder(call);
  const auto bindings =
      list_bindings(find_type_info(builder.getModule(), element_of(call.getObject().getType())));
  const auto *binding = llvm::find_if(
      bindings, [&call](fir::DTEntryOp entry) { return entry.getMethod() == call.getMethod(); });
  if (binding == bindings.end())
    refuse(call, "flang's table of this type lacks '" + call.getMethod() + "'",
           "call it inside 'select type'");
  const Value table =
      builder.make<fir::BoxTypeDescOp>(fir::TypeDescType::get(builder.getNoneType()), call.getObject());
  const Value place =
      builder.createIntegerConstant(builder.place, builder.getI32Type(), binding - bindings.begin());
  Values operands{builder.cast(
      builder.getFunctionType(call.getArgs().getTypes(), call.getResultTypes()),
      call_library(builder, contract::binding_lookup_entry, {as_address(builder, table), place}))};
  llvm::append_range(operands, call.getArgs());
  auto direct =
      builder.make<fir::CallOp>(mlir::SymbolRefAttr(), llvm::to_vector(call.getResultTypes()), operands);
  direct.setArgAttrsAttr(call.getArgAttrsAttr());
  direct.setResAttrsAttr(call.getResAttrsAttr());
  call->replaceAllUsesWith(direct);
  call.erase();
}

void translate_procedure_pointer(fir::LoadOp load) {
  const auto pointer = llvm::dyn_cast<fir::BoxProcType>(load.getType());
  if (!pointer)
    return;
  FirBuilder builder(load->getNextNode());
  auto of_host = builder.make<fir::BoxAddrOp>(pointer.getEleTy(), load);
  const Value found = call_library(builder, "__ferry_find_vtable_word", as_address(builder, of_host));
  load.getResult().replaceAllUsesExcept(
      builder.make<fir::EmboxProcOp>(pointer, builder.cast(pointer.getEleTy(), found)), of_host);
}

bool is_objects_type(Value number) { return without_conversions(number).getDefiningOp<fir::BoxTypeDescOp>(); }

} // namespace

bool mark_dispatched_procedures(mlir::ModuleOp module) {
  bool has_marked = false;
  module.walk([&](fir::DispatchOp call) {
    if (!is_device_code(call))
      return;
    for (fir::TypeInfoOp type : module.getOps<fir::TypeInfoOp>())
      for (fir::DTEntryOp binding : list_bindings(type)) {
        if (binding.getMethod() != call.getMethod() || !extends(type, element_of(call.getObject().getType())))
          continue;
        auto procedure = module.lookupSymbol<mlir::func::FuncOp>(binding.getProc());
        if (procedure && !procedure.isDeclaration())
          has_marked |= mark_for_device(procedure);
      }
  });
  return has_marked;
}

void lower_dispatches(mlir::ModuleOp module) { module.walk(lower_dispatch); }

void translate_procedure_pointers(mlir::ModuleOp module) { module.walk(translate_procedure_pointer); }

void repair_type_tests(mlir::ModuleOp module) {
  module.walk([](arith::CmpIOp test) {
    if (llvm::none_of(test->getOperands(), is_objects_type))
      return;
    FirBuilder builder(test);
    for (mlir::OpOperand &side : test->getOpOperands())
      side.set(builder.cast(side.get().getType(),
                            call_library(builder, "__ferry_find_type", as_address(builder, side.get()))));
  });
}

} // namespace ferry::fortran
