#include "compiler/clang/signatures.h"

#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>

namespace ferry::front_end {
namespace {

/// Adds a number to a name that is there already, as for the variables of a pack.
std::string make_unique_name(llvm::StringRef name, llvm::StringMap<unsigned> &counts) {
  const unsigned count = ++counts[name];
  return count == 1 ? name.str() : (name + " #" + llvm::Twine(count)).str();
}

/// A closure's fields have no names of their own.
std::string name_field(const clang::FieldDecl &field) {
  const auto *closure = llvm::dyn_cast<clang::CXXRecordDecl>(field.getParent());
  if (closure == nullptr || !closure->isLambda() || field.getFieldIndex() >= closure->capture_size())
    return field.getNameAsString();
  const clang::LambdaCapture &capture = closure->captures_begin()[field.getFieldIndex()];
  if (capture.capturesVariable())
    return capture.getCapturedVar()->getNameAsString();
  return capture.capturesThis() ? "this" : "";
}

llvm::ArrayRef<clang::CXXBaseSpecifier> bases_of(const clang::RecordDecl &record) {
  const auto *derived = llvm::dyn_cast<clang::CXXRecordDecl>(&record);
  if (derived == nullptr)
    return {};
  return {derived->bases_begin(), derived->bases_end()};
}

const char *kind_of(clang::QualType type) {
  if (type->isArrayType())
    return "array";
  if (type->isIncompleteType() || type->isFunctionType())
    return "incomplete";
  if (type->isPointerType() || type->isReferenceType())
    return "pointer";
  if (type->isIntegralOrEnumerationType())
    return "integer";
  return type->isRealFloatingType() ? "real" : "other";
}

class TypeTable {
public:
  TypeTable(clang::ASTContext &context, const DeviceCode &code, Identities &identities)
      : context_(context), code_(code), identities_(identities) {}

  std::int64_t add(clang::QualType given) {
    const clang::QualType type = given.getCanonicalType().getUnqualifiedType();
    const clang::RecordDecl *record = type->getAsRecordDecl();
    if (record != nullptr && record->getDefinition() != nullptr)
      return add(*record->getDefinition());
    const auto [place, is_new] = reserve(type.getTypePtr());
    if (!is_new)
      return place;
    TypeSignature signature{.kind = kind_of(type)};
    if (signature.kind != "incomplete" && !type->isVariablyModifiedType()) {
      signature.size = context_.getTypeSize(type);
      signature.alignment = context_.getTypeAlign(type);
    }
    if (signature.kind == "array") {
      signature.target = add(context_.getAsArrayType(type)->getElementType());
    } else if (signature.kind == "pointer") {
      signature.target = add(type->getPointeeType());
    } else if (signature.kind != "incomplete") {
      signature.name = type.getAsString(context_.getPrintingPolicy());
    }
    types[place] = std::move(signature);
    return place;
  }

  std::int64_t add(const clang::RecordDecl &record) {
    const auto [place, is_new] = reserve(&record);
    if (!is_new)
      return place;
    const clang::ASTRecordLayout &layout = context_.getASTRecordLayout(&record);
    const clang::NamedDecl *alias = record.getTypedefNameForAnonDecl();
    TypeSignature signature{
        .kind = "record",
        .name = record.isLambda() ? "lambda" : (alias != nullptr ? *alias : record).getNameAsString(),
        .size = static_cast<std::uint64_t>(context_.toBits(layout.getSize())),
        .alignment = static_cast<std::uint64_t>(context_.toBits(layout.getAlignment())),
        .identity = identities_.of(*record.getCanonicalDecl()),
        .declared_alignment = record.getMaxAlignment(),
        .is_used = code_.records().contains(&record),
        .is_closure = record.isLambda(),
        .members = list_members(record)};
    auto member = signature.members.begin();
    for (const clang::CXXBaseSpecifier &base : bases_of(record)) {
      const clang::CXXRecordDecl *part = base.getType()->getAsCXXRecordDecl();
      member->offset = context_.toBits(base.isVirtual() ? layout.getVBaseClassOffset(part)
                                                        : layout.getBaseClassOffset(part));
      member->type = add(base.getType());
      member->is_used = !part->isEmpty();
      ++member;
    }
    for (const clang::FieldDecl *field : record.fields()) {
      member->offset = layout.getFieldOffset(field->getFieldIndex());
      member->type = add(field->getType());
      member->is_used = record.isLambda() || code_.uses(*field);
      ++member;
    }
    types[place] = std::move(signature);
    return place;
  }

  std::vector<TypeSignature> types;

private:
  /// A type gets its place before its parts do, as they may point back at it.
  std::pair<std::int64_t, bool> reserve(const void *key) {
    const auto [entry, is_new] = places_.try_emplace(key, types.size());
    if (is_new)
      types.emplace_back();
    return {entry->second, is_new};
  }

  clang::ASTContext &context_;
  const DeviceCode &code_;
  Identities &identities_;
  llvm::DenseMap<const void *, std::int64_t> places_;
};

} // namespace

clang::CapturedStmt &kernel_region_of(clang::OMPExecutableDirective &target) {
  return *const_cast<clang::CapturedStmt *>(target.getCapturedStmt(llvm::omp::OMPD_target));
}

std::vector<std::string> name_captures(const clang::CapturedStmt &region) {
  std::vector<std::string> names;
  llvm::StringMap<unsigned> counts;
  for (const clang::CapturedStmt::Capture &capture : region.captures()) {
    std::string name = "this";
    if (capture.capturesVariableArrayType())
      name = "the length of an array";
    else if (!capture.capturesThis())
      name = capture.getCapturedVar()->getNameAsString();
    names.push_back(make_unique_name(name, counts));
  }
  return names;
}

std::vector<TypeSignature::Member> list_members(const clang::RecordDecl &record) {
  const clang::ASTContext &context = record.getASTContext();
  std::vector<TypeSignature::Member> members;
  llvm::StringMap<unsigned> counts;
  const auto add = [&](llvm::StringRef name, clang::QualType type) -> TypeSignature::Member & {
    return members.emplace_back(TypeSignature::Member{.name = make_unique_name(name, counts),
                                                      .size = context.getTypeSize(type),
                                                      .alignment = context.getTypeAlign(type)});
  };
  for (const clang::CXXBaseSpecifier &base : bases_of(record)) {
    const clang::CXXRecordDecl *part = base.getType()->getAsCXXRecordDecl();
    add(part->isEmpty() ? "an empty base" : "base " + part->getNameAsString(), base.getType());
  }
  for (const clang::FieldDecl *field : record.fields()) {
    TypeSignature::Member &member = add(name_field(*field), field->getType());
    member.declared_alignment = field->getMaxAlignment();
    if (field->isBitField())
      member.size = field->getBitWidth()->EvaluateKnownConstInt(context).getZExtValue();
  }
  return members;
}

Signatures make_signatures(clang::ASTContext &context, const DeviceCode &code, Identities &identities) {
  Signatures signatures;
  TypeTable table(context, code, identities);
  for (clang::OMPExecutableDirective *target : code.regions()) {
    const clang::CapturedStmt &region = kernel_region_of(*target);
    std::vector<VariableSignature> &captures = signatures.regions[identities.of(*target)];
    for (const auto &[name, field] :
         llvm::zip(name_captures(region), region.getCapturedRecordDecl()->fields()))
      captures.push_back({name, table.add(field->getType())});
  }
  for (const clang::VarDecl *variable : code.variables())
    signatures.variables[identities.of(*variable)] = {variable->getNameAsString(),
                                                      table.add(variable->getType())};
  for (const clang::QualType type : code.borrowed_types())
    if (!type->isDependentType())
      table.add(type);
  for (TypeSignature &type : table.types)
    type.is_shared = true;
  for (const clang::RecordDecl *record : code.records())
    table.add(*record);
  signatures.types = std::move(table.types);
  return signatures;
}

} // namespace ferry::front_end
