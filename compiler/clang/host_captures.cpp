// A region's arguments are the variables that it uses, in the order of their first use. An `#if` in the
// region can so give the host and a device different lists.
#include "compiler/clang/captures.h"
#include "compiler/clang/host_agreement.h"

#include <llvm/Support/FormatVariadic.h>

namespace ferry::front_end {
namespace {

/// Stands for an argument that the device does not use.
clang::DeclRefExpr *make_unused_variable(clang::ASTContext &context, clang::CapturedStmt &region) {
  const clang::SourceLocation place = region.getBeginLoc();
  auto *variable = clang::VarDecl::Create(
      context, region.getCapturedDecl()->getParent(), place, place, &context.Idents.get(".unused"),
      context.VoidPtrTy, context.getTrivialTypeSourceInfo(context.VoidPtrTy), clang::SC_Auto);
  variable->setImplicit();
  return clang::DeclRefExpr::Create(context, {}, {}, variable, /*RefersToEnclosingVariableOrCapture=*/false,
                                    place, context.VoidPtrTy, clang::VK_LValue);
}

clang::CapturedStmt *with_captures(clang::ASTContext &context, clang::CapturedStmt &region,
                                   llvm::ArrayRef<VariableSignature> wanted) {
  const std::vector<std::string> names = name_captures(region);
  Captures captures(context);
  for (const VariableSignature &capture : wanted) {
    const std::size_t place = llvm::find(names, capture.name) - names.begin();
    if (place < names.size())
      captures.copy(region, place);
    else
      captures.add_by_value(*make_unused_variable(context, region));
  }
  return captures.replace_in(region);
}

} // namespace

void match_host_captures(clang::ASTContext &context, clang::OMPExecutableDirective &target,
                         llvm::ArrayRef<VariableSignature> of_host) {
  clang::CapturedStmt &region = kernel_region_of(target);
  const std::vector<std::string> names = name_captures(region);
  if (std::ranges::equal(names, of_host, {}, {}, &VariableSignature::name))
    return;
  for (const auto &[name, capture] : llvm::zip(names, region.captures())) {
    if (std::ranges::find(of_host, name, &VariableSignature::name) != of_host.end())
      continue;
    refuse(context, capture.getLocation().isValid() ? capture.getLocation() : target.getBeginLoc(),
           llvm::formatv("only the device's version of this target region uses '{0}', so the host would not "
                         "pass it; use it in the host's version too, as by '(void){0};'",
                         name)
               .str());
    return;
  }
  set_kernel_region(target, with_captures(context, region, of_host));
}

} // namespace ferry::front_end
