// The one version of all that this folder describes. Any change to what the compiler, GPU code and the host
// runtime expect of each other raises it. Whatever was built for another version is refused.
#pragma once

/// Programs link against this function, so that the loader refuses any other runtime. runtime/exports.map
/// names it too.
#define FERRY_CONTRACT_FUNCTION __ferry_launches_contract_3

namespace ferry::contract {

constexpr unsigned version = 3;
constexpr const char *version_function = "__ferry_launches_contract_3";
/// The name of that function's symbol version is this and the number.
constexpr const char *symbol_version_prefix = "FERRY_DEVICE_RUNTIME_";

} // namespace ferry::contract
