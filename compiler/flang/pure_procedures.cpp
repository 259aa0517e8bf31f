// Another file's `do concurrent` may call any pure procedure, so those get GPU code. One that uses globals
// has a copy that takes them as arguments. Its module file gets a *stub*: the procedure as a call of that
// copy. Users take the stub for the definition, and so map those globals as for a procedure of their own. Any
// other subroutine has the summary of its writes in that place.
#include "compiler/flang/concurrent/dependences.h"
#include "compiler/flang/global_arguments.h"
#include "compiler/flang/storage.h"
#include "include/contract/jobs.h"

#include <flang/Optimizer/Support/InternalNames.h>
#include <llvm/Support/xxhash.h>
#include <mlir/Parser/Parser.h>

namespace ferry::fortran {
namespace {

using mlir::func::FuncOp;

/// A user's file may lack the table of a type that needs one.
bool can_describe(hlfir::DeclareOp global) {
  const mlir::Type type = fir::unwrapRefType(global.getMemref().getType());
  return !fir::isa_derived(element_of(global.getMemref().getType())) ||
         (fir::isa_derived(type) && !fir::isRecordWithDescriptorMember(type));
}

bool can_pass_on(mlir::Type result) {
  const mlir::Type element = fir::unwrapSequenceType(result);
  return !fir::hasDynamicSize(result) &&
         (fir::isa_trivial(element) ||
          (fir::isa_derived(element) && !fir::isRecordWithDescriptorMember(element)));
}

bool is_in_own_module(FuncOp procedure, CompilerInstance &compiler) {
  const auto name = fir::NameUniquer::deconstruct(procedure.getSymName()).second;
  return name.modules.size() == 1 && defines_module(compiler, name.modules.front());
}

bool can_have_stub(FuncOp procedure, llvm::ArrayRef<hlfir::DeclareOp> globals, CompilerInstance &compiler) {
  return is_in_own_module(procedure, compiler) && llvm::all_of(globals, can_describe) &&
         llvm::all_of(procedure.getResultTypes(), can_pass_on) &&
         !llvm::cast<omp::DeclareTargetInterface>(*procedure).isDeclareTarget();
}

/// Flang returns an array or a derived type only through a variable.
Value pass_on(FirBuilder &builder, Value result) {
  if (fir::isa_trivial(result.getType()))
    return result;
  const Value variable = builder.make<fir::AllocaOp>(result.getType());
  Value shape;
  if (const auto array = llvm::dyn_cast<fir::SequenceType>(result.getType()))
    shape = builder.genShape(builder.place,
                             llvm::map_to_vector(array.getShape(), [&builder](std::int64_t extent) {
                               return builder.index(extent);
                             }));
  builder.make<fir::SaveResultOp>(result, variable, shape, Values());
  return builder.load(variable);
}

std::string print_on_one_line(mlir::Operation *operation) {
  std::string text;
  llvm::raw_string_ostream out(text);
  operation->print(out, mlir::OpPrintingFlags().useLocalScope().assumeVerified());
  std::ranges::replace(text, '\n', ' ');
  return text;
}

/// The stub, with the declarations that it needs.
std::string write_stub(FuncOp procedure, FuncOp copy, llvm::ArrayRef<hlfir::DeclareOp> globals) {
  FirBuilder builder(procedure);
  auto module = procedure->getParentOfType<mlir::ModuleOp>();
  const mlir::OwningOpRef<mlir::ModuleOp> parts = mlir::ModuleOp::create(builder.place);
  builder.setInsertionPointToStart(parts.get().getBody());
  llvm::cast<FuncOp>(builder.cloneWithoutRegions(*copy)).setPrivate();
  for (hlfir::DeclareOp global : globals) {
    const mlir::StringAttr symbol = find_global_address(global.getMemref()).getSymbol().getRootReference();
    if (parts.get().lookupSymbol(symbol) != nullptr)
      continue;
    auto declaration = llvm::cast<fir::GlobalOp>(builder.cloneWithoutRegions(*module.lookupSymbol(symbol)));
    declaration.removeInitValAttr();
    declaration.removeLinkNameAttr();
  }
  auto stub = llvm::cast<FuncOp>(builder.cloneWithoutRegions(*procedure));
  stub.setPrivate();
  stub->setAttr("llvm.linkage", LLVM::LinkageAttr::get(builder.getContext(), LLVM::Linkage::Internal));
  builder.setInsertionPointToStart(stub.addEntryBlock());
  Values arguments(stub.getArguments());
  mlir::IRMapping copies;
  for (hlfir::DeclareOp global : globals)
    arguments.push_back(builder.recompute(global.getOriginalBase(), copies));
  auto call = builder.make<fir::CallOp>(copy, arguments);
  builder.make<mlir::func::ReturnOp>(call.getNumResults() != 0 ? Values{pass_on(builder, call.getResult(0))}
                                                               : Values());
  return print_on_one_line(parts.get());
}

/// The copy's name depends on its globals, so that a user with an outdated stub does not link.
void publish(FuncOp copy, llvm::ArrayRef<hlfir::DeclareOp> globals) {
  std::string names;
  llvm::raw_string_ostream out(names);
  for (hlfir::DeclareOp global : globals)
    out << global.getUniqName() << global.getMemref().getType();
  const auto name = mlir::StringAttr::get(copy.getContext(),
                                          copy.getSymName() + "_" + std::to_string(llvm::xxh3_64bits(names)));
  std::ignore = mlir::SymbolTable::replaceAllSymbolUses(copy, name, copy->getParentOp());
  copy.setSymNameAttr(name);
  copy.setPublic();
  copy->removeAttr("llvm.linkage");
}

void import_stub(mlir::SymbolTable &symbols, FuncOp declaration, llvm::StringRef text) {
  const mlir::OwningOpRef<mlir::ModuleOp> parts =
      mlir::parseSourceString<mlir::ModuleOp>(text, declaration.getContext());
  if (!parts)
    stop_compilation("a module file has a damaged note on '" + declaration.getSymName() +
                     "'; build it again");
  const mlir::Location place = declaration.getLoc();
  symbols.erase(declaration);
  for (mlir::Operation &part : parts.get().getOps())
    if (symbols.lookup(mlir::SymbolTable::getSymbolName(&part)) == nullptr) {
      mlir::Operation *own = part.clone();
      own->walk([place](mlir::Operation *operation) { operation->setLoc(place); });
      symbols.insert(own);
    }
}

} // namespace

void import_pure_procedures(mlir::ModuleOp module) {
  mlir::SymbolTable symbols(module);
  for (FuncOp procedure : llvm::to_vector(module.getOps<FuncOp>()))
    if (procedure.isDeclaration() && is_pure(procedure))
      if (const std::string text = find_stub(procedure.getSymName());
          !text.empty() && !read_write_summary(procedure, text))
        import_stub(symbols, procedure, text);
}

void export_pure_procedures(mlir::ModuleOp module, CompilerInstance &compiler) {
  summarize_writes(module);
  GlobalArguments arguments(module);
  llvm::SmallVector<Stub> stubs;
  for (FuncOp procedure : llvm::to_vector(module.getOps<FuncOp>())) {
    if (!is_pure(procedure) || procedure.isDeclaration() || procedure->hasAttr("llvm.linkage"))
      continue;
    const GlobalArguments::Globals used = arguments.list_globals(procedure);
    const auto globals = llvm::to_vector_of<hlfir::DeclareOp>(llvm::make_second_range(used));
    FuncOp compiled = procedure;
    if (!globals.empty()) {
      if (!can_have_stub(procedure, globals, compiler))
        continue;
      compiled = arguments.find_copy(procedure);
      publish(compiled, globals);
      stubs.push_back({procedure.getSymName(), write_stub(procedure, compiled, globals)});
    } else if (procedure.getNumResults() == 0 && is_in_own_module(procedure, compiler)) {
      stubs.push_back({procedure.getSymName(), format_write_summary(procedure)});
    }
    if (std::getenv(contract::flang_named_only_variable) == nullptr)
      mark_for_device(compiled);
  }
  record_stubs(stubs);
}

} // namespace ferry::fortran
