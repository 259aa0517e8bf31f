#include "compiler/passes/analysis/annotations.h"

#include "compiler/passes/ir.h"

#include <llvm/Analysis/ValueTracking.h>

namespace ferry::passes {

AnnotationNumbers read_annotation(const llvm::CallInst &call, llvm::StringRef annotation) {
  AnnotationNumbers numbers;
  llvm::StringRef text;
  if (call.getIntrinsicID() == llvm::Intrinsic::var_annotation &&
      llvm::getConstantStringInfo(call.getArgOperand(1), text) && text.consume_front(annotation))
    while (text.consume_front(" "))
      require(!text.consumeInteger(10, numbers.emplace_back()));
  return numbers;
}

} // namespace ferry::passes
