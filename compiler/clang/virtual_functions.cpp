#include "compiler/clang/repairs.h"
#include "include/contract/annotations.h"

#include <clang/AST/Attr.h>

namespace ferry::front_end {

void compile_virtual_functions(clang::ASTContext &context, const DeviceCode &code,
                               clang::ASTConsumer &code_generator) {
  for (clang::CXXMethodDecl *method : code.virtual_functions()) {
    method->addAttr(clang::AnnotateAttr::CreateImplicit(context, annotation::virtual_function, nullptr, 0));
    compile_function(*method, code_generator);
  }
}

} // namespace ferry::front_end
