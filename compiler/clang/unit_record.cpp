#include "compiler/clang/unit_record.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/xxhash.h>

namespace ferry::front_end {

void UnitHash::add(llvm::StringRef text) {
  hash_ = llvm::rotl(hash_, 5) * 0x9e3779b97f4a7c15 + llvm::xxh3_64bits(text);
}

void UnitHash::add(const clang::Token &token) {
  if (token.isLiteral() && token.getLiteralData() != nullptr)
    add({token.getLiteralData(), token.getLength()});
  else if (token.is(clang::tok::identifier))
    add(token.getIdentifierInfo()->getName());
  else
    add(token.getName());
}

std::uint64_t UnitHash::finish(const clang::ASTContext &context) {
  const clang::SourceManager &sources = context.getSourceManager();
  llvm::SmallString<256> file(sources.getBufferName(sources.getLocForStartOfFile(sources.getMainFileID())));
  context.getLangOpts().remapPathPrefix(file);
  add(file);
  return hash_;
}

void describe_device_code(clang::ASTContext &context, const DeviceCode &code, Unit &unit) {
  unit.has_device_code = !code.is_empty();
  const clang::SourceManager &sources = context.getSourceManager();
  for (const clang::OMPExecutableDirective *region : code.regions()) {
    // Clang follows a `#line` only if the file that it names exists.
    unit.region_lines.insert(sources.getPresumedLineNumber(region->getBeginLoc()));
    unit.region_lines.insert(sources.getExpansionLineNumber(region->getBeginLoc()));
  }
  clang::ASTNameGenerator symbols(context);
  for (const clang::VarDecl *variable : code.variables())
    if (!variable->isExternallyVisible())
      unit.static_variables.push_back(symbols.getName(variable));
}

void emit_unit_record(clang::ASTContext &context, const std::string &text,
                      clang::ASTConsumer &code_generator) {
  const clang::SourceManager &sources = context.getSourceManager();
  const clang::SourceLocation place = sources.getLocForStartOfFile(sources.getMainFileID());
  const clang::QualType type = context.getFunctionType(context.VoidTy, {}, {});
  auto *carrier = clang::FunctionDecl::Create(context, context.getTranslationUnitDecl(), place, place,
                                              &context.Idents.get(Unit::carrier_name), type,
                                              context.getTrivialTypeSourceInfo(type), clang::SC_Static);
  carrier->setImplicit();
  carrier->setBody(clang::CompoundStmt::Create(context, {}, {}, place, place));
  carrier->addAttr(clang::AsmLabelAttr::CreateImplicit(context, Unit::carrier_name));
  carrier->addAttr(clang::ErrorAttr::CreateImplicit(context, text));
  carrier->addAttr(clang::NoDebugAttr::CreateImplicit(context));
  carrier->addAttr(clang::NoProfileFunctionAttr::CreateImplicit(context));
  carrier->addAttr(clang::NoInstrumentFunctionAttr::CreateImplicit(context));
  compile_function(*carrier, code_generator);
}

} // namespace ferry::front_end
