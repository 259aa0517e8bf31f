#include "compiler/compat/flang.h"

#include "compiler/compat/private_access.h"
#include "include/contract/jobs.h"
#include "support/hooks/imports.h"

#include <flang/Support/Flags.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Host.h>
#include <mlir/IR/BuiltinOps.h>

namespace ferry::compat {
namespace {

using TripleField = llvm::Triple llvm::TargetMachine::*;
FERRY_EXPOSE(triple_field, TripleField, llvm::TargetMachine::TargetTriple)

/// Flang's CompilerInstance has this too, but that header takes a minute to compile.
llvm::TargetMachine *made_gpu = nullptr;

const llvm::Target &find_target(const llvm::Triple &triple) {
  std::string problem;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr)
    llvm::report_fatal_error(problem.c_str());
  return *target;
}

template <class... Rest>
llvm::TargetMachine *make_gpu(const llvm::Target & /*host*/, const llvm::Triple & /*triple*/,
                              llvm::StringRef /*cpu*/, llvm::StringRef /*features*/, Rest... rest) {
  const llvm::Triple triple("nvptx64-nvidia-cuda");
  const auto [architecture, features] = llvm::StringRef(std::getenv(contract::flang_gpu_variable)).split(',');
  made_gpu = find_target(triple).createTargetMachine(triple, architecture, features, rest...);
  return made_gpu;
}

[[gnu::constructor]] void replace_machine() {
  if (std::getenv(contract::flang_gpu_variable) == nullptr)
    return;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): LLVM's targets are variables
  llvm::TargetRegistry::RegisterTargetMachine(
      const_cast<llvm::Target &>(find_target(llvm::Triple(llvm::sys::getProcessTriple()))), make_gpu);
}

std::function<void(mlir::ModuleOp)> lowering_hook;

/// Flang makes the module when it has analyzed the file and begins to lower it.
mlir::ModuleOp create_module(mlir::Location location, std::optional<llvm::StringRef> name) {
  enableDelayedPrivatizationStaging = true;
  const mlir::ModuleOp module = mlir::ModuleOp::create(location, name);
  lowering_hook(module);
  return module;
}

} // namespace

llvm::TargetMachine *gpu_machine() { return made_gpu; }

llvm::Triple exchange_triple(llvm::TargetMachine &machine, llvm::Triple triple) {
  return std::exchange(machine.*triple_field(), std::move(triple));
}

void allow_private_clauses() {
  enableDelayedPrivatizationStaging = false;
  const Import module_creation{"_ZN4mlir8ModuleOp6createENS_8LocationESt8optionalIN4llvm9StringRefEE",
                               reinterpret_cast<void *>(create_module)};
  redirect_others_imports({&module_creation, 1});
}

void before_lowering(std::function<void(mlir::ModuleOp)> hook) { lowering_hook = std::move(hook); }

bool are_private_clauses_allowed() { return enableDelayedPrivatizationStaging; }

} // namespace ferry::compat
