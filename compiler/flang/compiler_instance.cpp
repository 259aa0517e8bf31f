#include "compiler/flang/compiler_instance.h"

#include <flang/Evaluate/fold.h>
#include <flang/Evaluate/initial-image.h>
#include <flang/Frontend/CompilerInstance.h>
#include <flang/Lower/Mangler.h>

namespace ferry::fortran {
namespace {

namespace evaluate = Fortran::evaluate;
namespace semantics = Fortran::semantics;

std::optional<std::string> read_bytes(const semantics::Symbol &constant, std::size_t size) {
  const auto &value = constant.get<semantics::ObjectEntityDetails>().init();
  evaluate::FoldingContext &context = constant.owner().context().foldingContext();
  evaluate::InitialImage image(size);
  if (!value || image.Add(0, size, *value, context) != evaluate::InitialImage::Ok)
    return std::nullopt;
  const auto length = static_cast<std::int64_t>(size);
  return evaluate::GetScalarConstantValue<evaluate::Ascii>(
      image.AsConstant(context, evaluate::DynamicType(/*charKind=*/1, length), length, {}));
}

void read_scope(const semantics::Scope &scope, const llvm::StringMap<std::size_t> &sizes,
                llvm::StringMap<std::string> &values) {
  for (const auto &[name, symbol] : scope) {
    if (scope.kind() != semantics::Scope::Kind::Module || !symbol->has<semantics::ObjectEntityDetails>() ||
        !symbol->attrs().test(semantics::Attr::PARAMETER))
      continue;
    const auto wanted = sizes.find(Fortran::lower::mangle::mangleName(*symbol));
    if (wanted == sizes.end())
      continue;
    if (const std::optional<std::string> bytes = read_bytes(*symbol, wanted->second))
      values[wanted->first()] = *bytes;
  }
  for (const semantics::Scope &inner : scope.children())
    read_scope(inner, sizes, values);
}

} // namespace

const Fortran::parser::Parsing &parsing_of(CompilerInstance &compiler) { return compiler.getParsing(); }

bool defines_module(CompilerInstance &compiler, const std::string &name) {
  const semantics::Scope &units = compiler.getSemanticsContext().globalScope();
  const auto found = units.find(Fortran::parser::CharBlock(name));
  return found != units.end() && !found->second->test(semantics::Symbol::Flag::ModFile);
}

bool has_unified_module(CompilerInstance &compiler) {
  return llvm::any_of(
      compiler.getSemanticsContext().globalScope().children(), [](const semantics::Scope &scope) {
        const auto *module =
            scope.symbol() != nullptr ? scope.symbol()->detailsIf<semantics::ModuleDetails>() : nullptr;
        return module != nullptr && module->has_ompRequires() &&
               module->ompRequires()->test(llvm::omp::Clause::OMPC_unified_shared_memory);
      });
}

llvm::StringMap<std::string> read_constants(CompilerInstance &compiler,
                                            const llvm::StringMap<std::size_t> &sizes) {
  llvm::StringMap<std::string> values;
  read_scope(compiler.getSemanticsContext().globalScope(), sizes, values);
  return values;
}

} // namespace ferry::fortran
