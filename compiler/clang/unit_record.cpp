#include "compiler/clang/unit_record.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Regex.h>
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

namespace {

/// The host does not read all of the text: not the branches for a GPU, nor variants for it.
bool may_hide_device_code(const clang::SourceManager &sources) {
  const llvm::Regex directive("declare[[:space:]_\\]+target");
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile() || clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      continue;
    const llvm::StringRef text = entry.getFile().getContentCache().getBufferDataIfLoaded().value_or("");
    if (text.contains("__NVPTX__") || text.contains("__CUDA_ARCH__") || directive.match(text))
      return true;
  }
  return false;
}

/// Clang loses the offload entry of a variable whose initial value gives it another type, as `int a[9] = {1}`
/// does, unless some code has used the variable by then.
void use_listed_variables(clang::ASTContext &context, const DeviceCode &code, Builder &builder) {
  using Declared = clang::OMPDeclareTargetDeclAttr;
  for (clang::VarDecl *variable : code.variables())
    if (llvm::isa_and_present<clang::InitListExpr>(variable->getInit()) &&
        !variable->getType()->isReferenceType() && Declared::getDeviceType(variable) == Declared::DT_Any &&
        Declared::isDeclareTargetDeclaration(variable) != Declared::MT_Link)
      builder.keep(builder.address_of(
          clang::DeclRefExpr::Create(context, {}, {}, variable, /*RefersToEnclosingVariableOrCapture=*/false,
                                     variable->getLocation(), variable->getType(), clang::VK_LValue)));
}

} // namespace

void skip_source(clang::Preprocessor &preprocessor) {
  const clang::SourceManager &sources = preprocessor.getSourceManager();
  preprocessor.setPredefines("");
  preprocessor.setSkipMainFilePreamble(sources.getBufferData(sources.getMainFileID()).size(),
                                       /*StartOfLine=*/true);
  preprocessor.getDiagnostics().setIgnoreAllWarnings(true);
}

void describe_device_code(clang::ASTContext &context, const DeviceCode &code, Unit &unit) {
  const clang::SourceManager &sources = context.getSourceManager();
  unit.has_device_code = !code.is_empty();
  unit.is_for_host_alone = code.is_empty() && !may_hide_device_code(sources);
  for (const clang::OMPExecutableDirective *region : code.regions()) {
    // Clang follows a `#line` only if the file that it names exists.
    unit.region_lines.insert(sources.getPresumedLineNumber(region->getBeginLoc()));
    unit.region_lines.insert(sources.getExpansionLineNumber(region->getBeginLoc()));
  }
  clang::ASTNameGenerator symbols(context);
  for (const clang::VarDecl *variable : code.variables())
    if (lacks_offload_entry(*variable))
      unit.static_variables.push_back(symbols.getName(variable));
  for (const clang::VarDecl *variable : code.local_statics()) {
    const std::string function =
        llvm::cast<clang::FunctionDecl>(variable->getDeclContext())->getNameAsString();
    unit.static_variables.push_back((context.getLangOpts().CPlusPlus ? "" : function + ".") +
                                    symbols.getName(variable));
  }
}

void emit_unit_record(clang::ASTContext &context, const std::string &text, const DeviceCode &code,
                      llvm::ArrayRef<clang::QualType> object_types, clang::ASTConsumer &code_generator) {
  const clang::SourceManager &sources = context.getSourceManager();
  const clang::SourceLocation place = sources.getLocForStartOfFile(sources.getMainFileID());
  const clang::QualType type = context.getFunctionType(context.VoidTy, object_types, {});
  auto *carrier = clang::FunctionDecl::Create(context, context.getTranslationUnitDecl(), place, place,
                                              &context.Idents.get(Unit::carrier_name), type,
                                              context.getTrivialTypeSourceInfo(type), clang::SC_Static);
  carrier->setImplicit();
  carrier->setParams(llvm::map_to_vector(object_types, [&](clang::QualType object) {
    return clang::ParmVarDecl::Create(context, carrier, place, place, nullptr, object, nullptr,
                                      clang::SC_None, nullptr);
  }));
  Builder builder(context, *carrier, place);
  use_listed_variables(context, code, builder);
  const auto constants = context.getLangOpts().OpenMPIsTargetDevice ? copy_constants(code, *carrier)
                                                                    : llvm::SmallVector<clang::Stmt *>();
  carrier->setBody(builder.declare_before(clang::CompoundStmt::Create(context, constants, {}, place, place)));
  carrier->addAttr(clang::AsmLabelAttr::CreateImplicit(context, Unit::carrier_name));
  carrier->addAttr(clang::ErrorAttr::CreateImplicit(context, text));
  carrier->addAttr(clang::NoDebugAttr::CreateImplicit(context));
  carrier->addAttr(clang::NoProfileFunctionAttr::CreateImplicit(context));
  carrier->addAttr(clang::NoInstrumentFunctionAttr::CreateImplicit(context));
  // At this level clang generates it at once, and so before those variables.
  using Declared = clang::OMPDeclareTargetDeclAttr;
  carrier->addAttr(Declared::CreateImplicit(context, Declared::MT_To, Declared::DT_Any, nullptr,
                                            /*Indirect=*/false, /*Level=*/-1U));
  compile_function(*carrier, code_generator);
}

} // namespace ferry::front_end
