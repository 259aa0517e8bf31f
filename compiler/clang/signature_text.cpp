// The signatures as JSON.
#include "compiler/clang/signatures.h"

#include <nlohmann/json.hpp>

namespace ferry::front_end {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TypeSignature::Member, name, offset, size, alignment, declared_alignment,
                                   type, is_used)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TypeSignature, kind, name, size, alignment, target, identity,
                                   declared_alignment, is_used, is_shared, is_closure, members)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VariableSignature, name, type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signatures, types, regions, variables, processor_macros,
                                   macros_that_choose_code, uses_target_instructions)

std::string Signatures::format() const { return nlohmann::json(*this).dump(); }

std::optional<Signatures> Signatures::parse(llvm::StringRef text) try {
  return nlohmann::json::parse(text).get<Signatures>();
} catch (const nlohmann::json::exception &) {
  return std::nullopt;
}

} // namespace ferry::front_end
