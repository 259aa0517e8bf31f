// Clang 22's device linker prints an error, of a pass or of the back end, and then succeeds with code that
// lacks the statement. Here the first error ends the link.
#include "compiler/passes/passes.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>

namespace ferry::passes {
namespace {

class StoppingHandler final : public llvm::DiagnosticHandler {
public:
  explicit StoppingHandler(std::unique_ptr<llvm::DiagnosticHandler> original)
      : original_(std::move(original)) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
    const bool is_handled = original_->handleDiagnostics(diagnostic);
    if (is_handled && diagnostic.getSeverity() == llvm::DS_Error)
      llvm::report_fatal_error("Ferry has stopped the build", /*gen_crash_diag=*/false);
    return is_handled;
  }

private:
  std::unique_ptr<llvm::DiagnosticHandler> original_;
};

} // namespace

bool stop_at_link_errors(llvm::Module &module) {
  llvm::LLVMContext &context = module.getContext();
  context.setDiagnosticHandler(std::make_unique<StoppingHandler>(context.getDiagnosticHandler()),
                               /*RespectFilters=*/true);
  return false;
}

} // namespace ferry::passes
