#include "compiler/flang/global_arguments.h"

#include "compiler/flang/accesses.h"

#include <flang/Optimizer/Support/InternalNames.h>

namespace ferry::fortran {
namespace {

/// Whether it is a saved local variable of the procedure that the declaration is in.
bool is_owners(hlfir::DeclareOp declaration, fir::GlobalOp global) {
  const auto scopes = fir::NameUniquer::deconstruct(global.getSymName()).second.procs;
  const llvm::StringRef procedure = declaration->getParentOfType<mlir::func::FuncOp>().getSymName();
  return !scopes.empty() && scopes.back() == fir::NameUniquer::deconstruct(procedure).second.name;
}

/// The procedure's own declaration if it has one, so that the variable has one name in the construct.
hlfir::DeclareOp declare_before(mlir::Operation *construct, hlfir::DeclareOp model) {
  for (hlfir::DeclareOp own :
       construct->getParentOfType<mlir::func::FuncOp>().front().getOps<hlfir::DeclareOp>())
    if (own.getUniqName() == model.getUniqName() &&
        own.getMemref().getType() == model.getMemref().getType() &&
        (own->getBlock() != construct->getBlock() || own->isBeforeInBlock(construct)))
      return own;
  // All that a global's declaration depends on is constant.
  mlir::IRMapping copies;
  return FirBuilder(construct).recompute(model.getBase(), copies).getDefiningOp<hlfir::DeclareOp>();
}

bool may_write(hlfir::DeclareOp declaration) {
  auto procedure = declaration->getParentOfType<mlir::func::FuncOp>();
  if (is_pure(procedure))
    return false;
  return llvm::any_of(list_accesses(declaration.getMemref(), procedure),
                      [](const Access &access) { return access.kind != Access::read; });
}

} // namespace

GlobalArguments::GlobalArguments(mlir::ModuleOp module) : symbols_(module) {
  for (mlir::func::FuncOp procedure : module.getOps<mlir::func::FuncOp>())
    procedure.walk([this](hlfir::DeclareOp declaration) { note_declaration(declaration); });
}

void GlobalArguments::note_declaration(hlfir::DeclareOp declaration) {
  fir::AddrOfOp address = find_global_address(declaration.getMemref());
  if (!address || declaration->use_empty() ||
      llvm::any_of(declaration->getUsers(), llvm::IsaPred<omp::ThreadprivateOp>))
    return;
  auto global = symbols_.lookup<fir::GlobalOp>(address.getSymbol().getRootReference());
  const mlir::Type element = fir::getFortranElementType(declaration.getMemref().getType());
  const bool is_data = fir::isa_trivial(element) || fir::isa_char(element) || fir::isa_derived(element);
  if (!global || !is_data || global.getConstant() || as_variable(declaration).isParameter() ||
      fir::NameUniquer::isSpecialSymbol(name_of(declaration.getBase())) ||
      llvm::cast<omp::DeclareTargetInterface>(*global).isDeclareTarget())
    return;
  // A module file does not say which variables are `declare target`, but such a procedure may use no others.
  auto procedure = declaration->getParentOfType<omp::DeclareTargetInterface>();
  if (!global.isInitialized() && procedure.isDeclareTarget())
    return;
  if (!is_owners(declaration, global))
    shared_.insert(declaration.getUniqName());
  if (may_write(declaration))
    written_.insert(declaration.getUniqName());
  used_[declaration->getParentOfType<mlir::func::FuncOp>()].push_back(declaration);
}

mlir::func::FuncOp GlobalArguments::find_callee(fir::CallOp call) const {
  return call.getCallee() ? symbols_.lookup<mlir::func::FuncOp>(call.getCallee()->getRootReference())
                          : nullptr;
}

GlobalArguments::Globals GlobalArguments::list_globals(mlir::func::FuncOp procedure) const {
  Globals globals;
  llvm::SetVector<mlir::Operation *> reached;
  reached.insert(procedure);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (hlfir::DeclareOp declaration : used_.lookup(reached[next]))
      if (shared_.contains(declaration.getUniqName()))
        globals.insert({declaration.getUniqName(), declaration});
    reached[next]->walk([&](fir::CallOp call) {
      if (const mlir::func::FuncOp callee = find_callee(call))
        reached.insert(callee);
    });
  }
  return globals;
}

mlir::func::FuncOp GlobalArguments::find_copy(mlir::func::FuncOp procedure) {
  if (const mlir::func::FuncOp known = copies_.lookup(procedure))
    return known;
  mlir::IRMapping parts;
  auto copy = llvm::cast<mlir::func::FuncOp>(procedure->clone(parts));
  copies_[procedure] = copy;
  FirBuilder builder(procedure);
  copy.setSymName((procedure.getSymName() + "_with_globals").str());
  copy.setPrivate();
  copy->setAttr("llvm.linkage", LLVM::LinkageAttr::get(builder.getContext(), LLVM::Linkage::Internal));
  copy->removeAttr("omp.declare_target");
  copy->removeAttr(fir::getSymbolAttrName());
  symbols_.insert(copy);

  builder.setInsertionPointToStart(&copy.front());
  llvm::DenseMap<mlir::StringAttr, Value> parameters;
  for (auto [name, declaration] : list_globals(procedure)) {
    const unsigned place = copy.getNumArguments();
    std::ignore = copy.insertArgument(place, declaration.getMemref().getType(), {}, builder.place);
    if (!written_.contains(name))
      copy.setArgAttr(place, read_only_mark, builder.getUnitAttr());
    parameters[name] = copy.getArgument(place);
  }
  for (hlfir::DeclareOp declaration : used_.lookup(procedure))
    if (const Value parameter = parameters.lookup(declaration.getUniqName())) {
      auto own = llvm::cast<hlfir::DeclareOp>(parts.lookup(declaration.getOperation()));
      own.getMemrefMutable().assign(parameter);
      own.getStorageMutable().clear();
      own.setStorageOffset(0);
    }
  copy.walk([&](fir::CallOp call) {
    if (!call->getParentOfType<omp::TargetOp>())
      redirect(call, [&](hlfir::DeclareOp global) { return parameters.lookup(global.getUniqName()); });
  });
  return copy;
}

void GlobalArguments::redirect(fir::CallOp call, llvm::function_ref<Value(hlfir::DeclareOp)> provide) {
  const mlir::func::FuncOp callee = find_callee(call);
  const Globals globals = callee ? list_globals(callee) : Globals();
  if (globals.empty())
    return;
  for (auto [name, declaration] : globals)
    call.getArgsMutable().append(provide(declaration));
  call.setCalleeAttr(mlir::SymbolRefAttr::get(find_copy(callee)));
  call.removeArgAttrsAttr();
}

void GlobalArguments::pass_in(mlir::Operation *construct, Provider provide) {
  llvm::DenseMap<mlir::StringAttr, Value> provided;
  llvm::SmallVector<fir::CallOp> calls;
  construct->walk([&calls](fir::CallOp call) { calls.push_back(call); });
  for (const fir::CallOp call : calls)
    redirect(call, [&](hlfir::DeclareOp model) {
      Value &address = provided[model.getUniqName()];
      if (!address)
        address = provide(declare_before(construct, model), written_.contains(model.getUniqName()));
      return address;
    });
}

void GlobalArguments::warn_of_declared_procedures(mlir::ModuleOp module) const {
  llvm::DenseSet<mlir::StringAttr> reported;
  for (mlir::func::FuncOp procedure : module.getOps<mlir::func::FuncOp>()) {
    // Flang also marks a unit that has the directive in an interface, but nothing calls a main program.
    if (!llvm::cast<omp::DeclareTargetInterface>(*procedure).isDeclareTarget() ||
        procedure.getName() == fir::NameUniquer::doProgramEntry())
      continue;
    for (auto [name, declaration] : list_globals(procedure))
      if (reported.insert(name).second)
        warn(procedure,
             "this 'declare target' procedure uses '" + name_of(declaration.getBase()) +
                 "', so other files' kernels that call it will not see the host's value",
             "name the variable in 'declare target', and copy it with 'target update'");
  }
}

} // namespace ferry::fortran
