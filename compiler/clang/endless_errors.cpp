// At a clause that it knows by name and cannot parse, such as `safesync`, clang's parser reports an error and
// then starts on the same token again, for ever.
#include "compiler/clang/compilation.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>

namespace ferry::front_end {
namespace {

class RepetitionGuard final : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level /*level*/,
                        const clang::Diagnostic &message) override {
    if (message.getID() != clang::diag::err_omp_unexpected_clause ||
        std::exchange(latest_, message.getLocation()) != message.getLocation())
      return;
    // This removes the unfinished output.
    llvm::sys::RunInterruptHandlers();
    llvm::sys::Process::Exit(EXIT_FAILURE, /*NoCleanup=*/true);
  }

private:
  clang::SourceLocation latest_;
};

} // namespace

void stop_endless_errors(clang::DiagnosticsEngine &diagnostics) {
  if (diagnostics.ownsClient())
    diagnostics.setClient(
        new clang::ChainedDiagnosticConsumer(diagnostics.takeClient(), std::make_unique<RepetitionGuard>()));
}

} // namespace ferry::front_end
