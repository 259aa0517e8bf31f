#include "compiler/passes/options.h"

#include "include/contract/jobs.h"
#include "support/base/text.h"
#include "support/base/values.h"

#include <llvm/Support/CommandLine.h>

namespace ferry::passes {
namespace {

llvm::cl::opt<bool> no_lto_option("ferry-no-lto", llvm::cl::desc("The module is one translation unit"));
llvm::cl::opt<bool> llvm_runtime_option("ferry-llvm-runtime", llvm::cl::desc("Leave OpenMP to LLVM"));

bool read_switch(const char *variable) {
  const char *value = std::getenv(variable);
  if (value == nullptr || *value == '\0')
    return false;
  const std::optional<bool> wanted = parse_switch(value);
  if (!wanted)
    llvm::errs() << "ferry: warning: ignoring " << variable << "='" << value << "'; use on or off\n";
  return wanted.value_or(false);
}

} // namespace

bool is_built_without_lto() { return no_lto_option; }
bool uses_llvm_runtime() { return llvm_runtime_option; }

bool has_unseen_code() {
  return is_built_without_lto() || std::getenv(contract::unseen_code_variable) != nullptr;
}

bool is_only_image() {
  return !is_built_without_lto() && std::getenv(contract::only_image_variable) != nullptr;
}

std::vector<std::string> list_library_symbols() {
  const char *names = std::getenv(contract::library_symbols_variable);
  return split(names != nullptr ? names : "", " ");
}

const std::vector<std::string> &disabled_passes() {
  const char *value = std::getenv("FERRY_DISABLE_PASSES");
  static const std::vector<std::string> names = split(normalized(value != nullptr ? value : ""), ",; \t\r\n");
  return names;
}

bool prints_ir() {
  static const bool is_on = read_switch("FERRY_PRINT_IR");
  return is_on;
}

bool reports_kernels() {
  static const bool is_on = read_switch("FERRY_REPORT_KERNELS");
  return is_on;
}

} // namespace ferry::passes
