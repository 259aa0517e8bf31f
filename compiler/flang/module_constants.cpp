// Flang defines a module's named constant only in the module's own file, which need not have GPU code. So
// each file that uses one on the GPU gets a copy of its own.
#include "compiler/flang/steps.h"

#include <flang/Evaluate/fold.h>
#include <flang/Evaluate/initial-image.h>
#include <flang/Lower/Mangler.h>
#include <flang/Semantics/semantics.h>
#include <mlir/Interfaces/DataLayoutInterfaces.h>

namespace ferry::fortran {
namespace {

namespace evaluate = Fortran::evaluate;
namespace semantics = Fortran::semantics;

using Declarations = llvm::StringMap<LLVM::GlobalOp>;

/// Empty if the value is no plain data.
std::optional<std::string> read_bytes(const semantics::Symbol &constant, std::size_t size) {
  const auto *object = constant.detailsIf<semantics::ObjectEntityDetails>();
  evaluate::FoldingContext &context = constant.owner().context().foldingContext();
  evaluate::InitialImage image(size);
  if (object == nullptr || !object->init() ||
      image.Add(0, size, *object->init(), context) != evaluate::InitialImage::Ok)
    return std::nullopt;
  const auto length = static_cast<std::int64_t>(size);
  return evaluate::GetScalarConstantValue<evaluate::Ascii>(
      image.AsConstant(context, evaluate::DynamicType(/*charKind=*/1, length), length, {}));
}

void define(LLVM::GlobalOp global, const semantics::Symbol &constant) {
  constexpr std::uint64_t widest_alignment = 16;
  Builder builder(global);
  const std::optional<std::string> bytes = read_bytes(constant, builder.size_of(global.getGlobalType()));
  if (!bytes)
    return;
  global.setGlobalType(LLVM::LLVMArrayType::get(builder.getI8Type(), bytes->size()));
  global.setValueAttr(builder.getStringAttr(*bytes));
  global.setLinkage(LLVM::Linkage::Internal);
  global.setAlignment(widest_alignment);
}

void define_in(const semantics::Scope &scope, const Declarations &declarations) {
  if (scope.kind() == semantics::Scope::Kind::Module)
    for (const auto &[name, symbol] : scope)
      if (symbol->has<semantics::ObjectEntityDetails>() && symbol->attrs().test(semantics::Attr::PARAMETER))
        if (const LLVM::GlobalOp global = declarations.lookup(Fortran::lower::mangle::mangleName(*symbol)))
          define(global, *symbol);
  for (const semantics::Scope &inner : scope.children())
    define_in(inner, declarations);
}

} // namespace

void define_module_constants(mlir::ModuleOp module, semantics::SemanticsContext &context) {
  Declarations declarations;
  for (LLVM::GlobalOp global : module.getOps<LLVM::GlobalOp>())
    if (global.getConstant() && !global.getValue() && global.getInitializerRegion().empty())
      declarations[global.getSymName()] = global;
  if (!declarations.empty())
    define_in(context.globalScope(), declarations);
}

} // namespace ferry::fortran
