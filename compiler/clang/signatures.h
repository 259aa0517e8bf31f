// What the host and a device must agree on. Clang reads a file once for each, with different macros, and
// pairs a kernel's arguments by their positions alone. The host's compilation leaves its signatures in its
// bitcode, where each device's finds them.
#pragma once

#include "compiler/clang/device_code.h"
#include "compiler/clang/identities.h"

#include <set>

namespace ferry::front_end {

/// Sizes, offsets and alignments are in bits.
struct TypeSignature {
  static constexpr std::int64_t none = -1;

  /// A field or a direct base.
  struct Member {
    std::string name;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    /// Of its type, and what an attribute of the member asks for.
    std::uint64_t alignment = 0;
    std::uint64_t declared_alignment = 0;
    /// A place in `Signatures::types`.
    std::int64_t type = none;
    /// Device code names it, or may.
    bool is_used = false;

    bool operator==(const Member &) const = default;
  };

  /// "integer", "real", "pointer", "array", "record", "incomplete" or "other". A reference is a pointer.
  std::string kind;
  /// For messages.
  std::string name;
  /// 0 for an array without a constant length.
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;
  /// The place of a pointer's target, or of an array's element.
  std::int64_t target = none;

  // These are for records.
  std::uint64_t identity = 0;
  std::uint64_t declared_alignment = 0;
  /// Device code depends on the layout.
  bool is_used = false;
  /// It may pass between the host and a device in this unit.
  bool is_shared = false;
  bool is_closure = false;
  std::vector<Member> members;
};

/// A `declare target` variable, or what a region captures.
struct VariableSignature {
  std::string name;
  std::int64_t type = TypeSignature::none;
};

struct Signatures {
  std::vector<TypeSignature> types;
  /// By the region's identity, in the order of its kernel's arguments.
  std::map<std::uint64_t, std::vector<VariableSignature>> regions;
  /// By their identities.
  std::map<std::uint64_t, VariableSignature> variables;
  // These are for processor_macros.h.
  std::map<std::string, std::string> processor_macros;
  std::set<std::string> macros_that_choose_code;
  bool uses_target_instructions = false;

  std::string format() const;
  static std::optional<Signatures> parse(llvm::StringRef text);
};

Signatures make_signatures(clang::ASTContext &context, const DeviceCode &code, Identities &identities);

/// The region whose captures are the kernel's arguments.
clang::CapturedStmt &kernel_region_of(clang::OMPExecutableDirective &target);
/// A name for each of its captures. No two are equal.
std::vector<std::string> name_captures(const clang::CapturedStmt &region);

/// The record's direct bases and then its fields, without their offsets and types. It does not lay the record
/// out.
std::vector<TypeSignature::Member> list_members(const clang::RecordDecl &record);

} // namespace ferry::front_end
