#include "compiler/clang/identities.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

namespace ferry::front_end {
namespace {

llvm::ArrayRef<clang::TemplateArgument> template_arguments_of(const clang::Decl &declaration) {
  const clang::TemplateArgumentList *arguments = nullptr;
  if (const auto *record = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration))
    arguments = &record->getTemplateArgs();
  if (const auto *variable = llvm::dyn_cast<clang::VarTemplateSpecializationDecl>(&declaration))
    arguments = &variable->getTemplateArgs();
  if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration))
    arguments = function->getTemplateSpecializationArgs();
  return arguments != nullptr ? arguments->asArray() : llvm::ArrayRef<clang::TemplateArgument>();
}

/// Other declarations may be in different branches of an `#if`, or be declared first by different headers.
bool is_known_by_place(const clang::NamedDecl &declaration) {
  const auto *record = llvm::dyn_cast<clang::RecordDecl>(&declaration);
  if (record == nullptr)
    return llvm::isa<clang::FunctionDecl>(declaration);
  return !record->hasNameForLinkage() || record->getParentFunctionOrMethod() != nullptr;
}

} // namespace

std::uint64_t Identities::of(const clang::Decl &declaration) {
  if (const auto known = known_.find(&declaration); known != known_.end())
    return known->second;
  const clang::DeclContext *scope = declaration.getDeclContext();
  const std::uint64_t parent = scope != nullptr ? of(*clang::Decl::castFromDeclContext(scope)) : 0;
  const auto *named = llvm::dyn_cast<clang::NamedDecl>(&declaration);
  if (named == nullptr)
    return parent;

  std::string text;
  llvm::raw_string_ostream out(text);
  out << parent << ' ' << named->getDeclName();
  const auto *record = llvm::dyn_cast<clang::RecordDecl>(named);
  if (record != nullptr && record->getTypedefNameForAnonDecl() != nullptr)
    out << record->getTypedefNameForAnonDecl()->getDeclName();
  const clang::SourceManager &sources = declaration.getASTContext().getSourceManager();
  if (is_known_by_place(*named))
    out << ' ' << sources.getPresumedLineNumber(named->getLocation()) << ':'
        << sources.getPresumedColumnNumber(named->getLocation());
  // One macro may write several lambdas. A pasted name has no spelling that is the same in each compilation.
  if (record != nullptr && record->isLambda())
    out << ' ' << sources.getSpellingLineNumber(named->getLocation()) << ':'
        << sources.getSpellingColumnNumber(named->getLocation());
  for (const clang::TemplateArgument &argument : template_arguments_of(declaration))
    describe(argument, out);
  return known_[&declaration] = llvm::xxh3_64bits(text);
}

std::uint64_t Identities::of(const clang::OMPExecutableDirective &region) {
  if (const auto known = known_.find(&region); known != known_.end())
    return known->second;
  const clang::CapturedDecl &body = *region.getInnermostCapturedStmt()->getCapturedDecl();
  const std::uint64_t function = of(body);
  const unsigned line = body.getASTContext().getSourceManager().getPresumedLineNumber(region.getBeginLoc());
  const unsigned count = region_counts_[{function, line}]++;
  return known_[&region] = llvm::xxh3_64bits(llvm::formatv("{0} {1} {2}", function, line, count).str());
}

void Identities::describe(const clang::TemplateArgument &argument, llvm::raw_ostream &out) {
  out << ',';
  if (argument.getKind() == clang::TemplateArgument::Pack) {
    for (const clang::TemplateArgument &element : argument.pack_elements())
      describe(element, out);
    return;
  }
  const clang::QualType type = argument.getKind() == clang::TemplateArgument::Type
                                   ? argument.getAsType().getCanonicalType()
                                   : clang::QualType();
  if (!type.isNull() && type->isRecordType()) {
    out << type.getCVRQualifiers() << ' ' << of(*type->getAsRecordDecl()->getCanonicalDecl());
  } else if (!type.isNull() && (type->isPointerType() || type->isReferenceType())) {
    out << type.getCVRQualifiers() << type->getTypeClassName();
    describe(type->getPointeeType(), out);
  } else {
    argument.print(clang::PrintingPolicy(clang::LangOptions()), out, /*IncludeType=*/false);
  }
}

} // namespace ferry::front_end
