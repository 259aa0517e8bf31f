// In its inline code for `cshift` and `eoshift`, flang 22 says that sums of shifts and bounds do not wrap as
// unsigned numbers. Those may be negative, and LLVM then drops the copy of the elements that come round.
#include "compiler/flang/fir_builder.h"

namespace ferry::fortran {

void allow_negative_shifts(mlir::Operation *subject) {
  subject->walk([](arith::ArithIntegerOverflowFlagsInterface operation) {
    const arith::IntegerOverflowFlags flags =
        arith::bitEnumClear(operation.getOverflowAttr().getValue(), arith::IntegerOverflowFlags::nuw);
    operation->setAttr(operation.getIntegerOverflowAttrName(),
                       arith::IntegerOverflowFlagsAttr::get(operation.getContext(), flags));
  });
}

} // namespace ferry::fortran
