// In a `do concurrent` that has jumps, flang's `local` copy of an assumed-shape array loses its lower bounds.
#include "compiler/flang/fir_builder.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

namespace ferry::fortran {
namespace {

/// Flang has already replaced such an inquiry, or a bound that a section leaves out, with its wrong value.
void refuse_inquiries(hlfir::DeclareOp copy) {
  const auto start = copy->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  const auto text = llvm::MemoryBuffer::getFile(start ? start.getFilename().getValue() : "");
  const std::string name = name_of(copy.getBase());
  const llvm::Regex inquiry("[lu]bound *\\( *(array *= *)?" + name + " *[,)]", llvm::Regex::IgnoreCase);
  const llvm::Regex open_section("(^|[^a-z0-9_%])" + name + " *\\((([^()]*,)? *:|[^()]*: *[,):])",
                                 llvm::Regex::IgnoreCase);
  const llvm::Regex end("^ *end *(subroutine|function|procedure|$)", llvm::Regex::IgnoreCase);
  if (!text)
    return;
  for (const llvm::StringRef line :
       llvm::drop_begin(llvm::split((*text)->getBuffer(), '\n'), start.getLine())) {
    if (end.match(line))
      return;
    if (inquiry.match(line) || open_section.match(line))
      refuse(copy, "flang gets the bounds of '" + name + "' wrong in a 'do concurrent' that has jumps",
             "store them in variables before the loop, and use those in sections too");
  }
}

void restore_lower_bounds(hlfir::DeclareOp copy) {
  auto memory = copy.getMemref().getDefiningOp<fir::AllocaOp>();
  auto shape = copy.getShape() ? copy.getShape().getDefiningOp<fir::ShapeOp>() : fir::ShapeOp();
  if (!memory || !memory.getPinned() || !shape || !llvm::isa<fir::BaseBoxType>(copy.getBase().getType()))
    return;
  for (hlfir::DeclareOp original :
       copy->getParentOfType<mlir::func::FuncOp>().getBody().getOps<hlfir::DeclareOp>()) {
    auto shift = original.getShape() ? original.getShape().getDefiningOp<fir::ShiftOp>() : fir::ShiftOp();
    if (!shift || original.getUniqName() != copy.getUniqName() || copy->getParentOfType<omp::TargetOp>())
      continue;
    refuse_inquiries(copy);
    FirBuilder builder(copy);
    copy.getShapeMutable().assign(
        builder.genShape(builder.place, Values(shift.getOrigins()), Values(shape.getExtents())));
  }
}

} // namespace

void restore_bounds_of_locals(mlir::ModuleOp module) { module.walk(restore_lower_bounds); }

} // namespace ferry::fortran
