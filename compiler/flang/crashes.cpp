// Tells the wrapper where in the source flang was when it crashed.
#include "compiler/flang/steps.h"
#include "include/contract/jobs.h"

#include <llvm/Support/Signals.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace ferry::fortran {
namespace {

mlir::Operation *current_subject = nullptr;
bool is_lowering = false;

/// Flang declares all procedures first, and then fills them in, in order. So the highest line is the latest.
mlir::FileLineColLoc find_latest_place(mlir::Operation *module) {
  mlir::FileLineColLoc latest;
  for (mlir::func::FuncOp function : llvm::cast<mlir::ModuleOp>(module).getOps<mlir::func::FuncOp>())
    function.getBody().walk([&latest](mlir::Operation *operation) {
      const auto place = operation->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
      if (place && (!latest || place.getLine() > latest.getLine()))
        latest = place;
    });
  return latest;
}

void report_crash_place(void * /*cookie*/) {
  if (current_subject == nullptr)
    return;
  const auto place = is_lowering ? find_latest_place(current_subject)
                                 : current_subject->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  if (place && place.getLine() != 0)
    llvm::errs() << '\n'
                 << contract::flang_crash_prefix << place.getFilename().getValue() << ':' << place.getLine()
                 << '\n';
}

} // namespace

void note_lowering(mlir::ModuleOp module) {
  llvm::sys::AddSignalHandler(report_crash_place, nullptr);
  current_subject = module;
  is_lowering = true;
}

void note_subject(mlir::Operation *subject) {
  current_subject = subject;
  is_lowering = false;
}

} // namespace ferry::fortran
