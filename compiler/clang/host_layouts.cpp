// A source may choose an alignment by the host's instruction set, as Eigen does, or have members for the host
// alone. Clang lets an external source lay a record out, which debuggers use too.
#include "compiler/clang/host_agreement.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/MultiplexExternalSemaSource.h>

namespace ferry::front_end {
namespace {

using Member = TypeSignature::Member;

/// With the same members and alignments, clang's own layout is the host's.
bool is_declared_alike(const clang::RecordDecl &record, llvm::ArrayRef<Member> members,
                       const TypeSignature &host) {
  const auto is_same = [](const Member &own, Member other) {
    other.offset = own.offset;
    other.type = own.type;
    other.is_used = own.is_used;
    return own == other;
  };
  return record.getMaxAlignment() == host.declared_alignment &&
         std::ranges::equal(members, host.members, is_same);
}

/// Empty unless the host has each member, in the same order, with room for it and at a place that suits its
/// type on the device.
std::optional<std::vector<std::uint64_t>> find_host_offsets(llvm::ArrayRef<Member> members,
                                                            const TypeSignature &host) {
  std::vector<std::uint64_t> offsets;
  auto other = host.members.begin();
  for (const Member &own : members) {
    other = std::ranges::find(other, host.members.end(), own.name, &Member::name);
    if (other == host.members.end() || other->size < own.size)
      return std::nullopt;
    const bool is_aligned_as_on_host = own.alignment <= other->alignment;
    if (!is_aligned_as_on_host && (other->offset % own.alignment != 0 || host.alignment < own.alignment))
      return std::nullopt;
    offsets.push_back(other->offset);
  }
  return offsets;
}

class HostLayouts final : public clang::ExternalSemaSource {
public:
  HostLayouts(const Signatures &host, Identities &identities, Unit &unit)
      : identities_(identities), unit_(unit) {
    for (const TypeSignature &type : host.types) {
      if (type.kind != "record")
        continue;
      const auto [entry, is_new] = records_.try_emplace(type.identity, &type);
      if (!is_new)
        entry->second = nullptr;
    }
  }

  bool layoutRecordType(
      const clang::RecordDecl *record, std::uint64_t &size, std::uint64_t &alignment,
      llvm::DenseMap<const clang::FieldDecl *, std::uint64_t> &field_offsets,
      llvm::DenseMap<const clang::CXXRecordDecl *, clang::CharUnits> &base_offsets,
      llvm::DenseMap<const clang::CXXRecordDecl *, clang::CharUnits> & /*virtual_bases*/) override {
    const auto *derived = llvm::dyn_cast<clang::CXXRecordDecl>(record);
    if (record->isInvalidDecl() || (derived != nullptr && derived->getNumVBases() != 0))
      return false;
    const auto found = records_.find(identities_.of(*record->getCanonicalDecl()));
    if (found == records_.end() || found->second == nullptr)
      return false;
    const TypeSignature &host = *found->second;
    const std::vector<Member> members = list_members(*record);
    if (is_declared_alike(*record, members, host))
      return false;
    const auto offsets = find_host_offsets(members, host);
    // A record that never leaves the device may lack the host's members on purpose.
    const bool is_imposed = offsets && (host.is_shared || members.size() == host.members.size());
    if (record->isExternallyVisible())
      note_layout(host, is_imposed);
    if (!is_imposed)
      return false;

    size = host.size;
    alignment = host.alignment;
    auto offset = offsets->begin();
    if (derived != nullptr)
      for (const clang::CXXBaseSpecifier &base : derived->bases())
        base_offsets[base.getType()->getAsCXXRecordDecl()] =
            record->getASTContext().toCharUnitsFromBits(*offset++);
    for (const clang::FieldDecl *field : record->fields())
      field_offsets[field] = *offset++;
    return true;
  }

private:
  void note_layout(const TypeSignature &host, bool is_imposed) {
    if (host.is_used)
      (is_imposed ? unit_.host_layouts : unit_.own_layouts)
          .push_back(host.name + " " + std::to_string(host.identity));
  }

  Identities &identities_;
  Unit &unit_;
  /// By identity. Null if several records have it.
  std::map<std::uint64_t, const TypeSignature *> records_;
};

} // namespace

void impose_host_layouts(clang::ASTContext &context, const Signatures &host, Identities &identities,
                         Unit &unit) {
  if (host.types.empty())
    return;
  llvm::IntrusiveRefCntPtr<clang::ExternalSemaSource> source = new HostLayouts(host, identities, unit);
  // In C++20 the reader of modules is there already.
  if (auto *reader = llvm::dyn_cast_or_null<clang::ExternalSemaSource>(context.getExternalSource()))
    source = new clang::MultiplexExternalSemaSource(reader, source.get());
  context.setExternalSource(source);
  // The device's `alignas` may ask for less than the host's has given the record.
  context.getDiagnostics().setSeverity(clang::diag::err_alignas_underaligned, clang::diag::Severity::Ignored,
                                       {});
}

} // namespace ferry::front_end
