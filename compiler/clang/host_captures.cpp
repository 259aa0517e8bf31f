// A region's arguments are the variables that it uses, in the order of their first use. An `#if` in the
// region can so give the host and a device different lists.
#include "compiler/clang/host_agreement.h"
#include <llvm/Support/FormatVariadic.h>

namespace ferry::front_end {
namespace {

clang::FieldDecl *add_field(clang::RecordDecl &record, clang::QualType type, const clang::FieldDecl *model) {
  clang::ASTContext &context = record.getASTContext();
  auto *field = clang::FieldDecl::Create(context, &record, record.getLocation(), record.getLocation(),
                                         nullptr, type, context.getTrivialTypeSourceInfo(type), nullptr,
                                         /*Mutable=*/false, clang::ICIS_NoInit);
  field->setImplicit();
  field->setAccess(clang::AS_private);
  if (model != nullptr && model->hasCapturedVLAType())
    field->setCapturedVLAType(model->getCapturedVLAType());
  if (model != nullptr && model->hasAttrs())
    field->setAttrs(model->getAttrs());
  record.addDecl(field);
  return field;
}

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
  const auto fields = llvm::to_vector(region.getCapturedRecordDecl()->fields());
  clang::RecordDecl *record = context.buildImplicitRecord("");
  record->startDefinition();
  record->setCapturedRecord();
  llvm::SmallVector<clang::CapturedStmt::Capture> captures;
  llvm::SmallVector<clang::Expr *> values;
  for (const VariableSignature &capture : wanted) {
    const std::size_t place = llvm::find(names, capture.name) - names.begin();
    if (place < names.size()) {
      captures.push_back(region.capture_begin()[place]);
      values.push_back(region.capture_init_begin()[place]);
      add_field(*record, fields[place]->getType(), fields[place]);
      continue;
    }
    clang::DeclRefExpr *unused = make_unused_variable(context, region);
    captures.emplace_back(region.getBeginLoc(), clang::CapturedStmt::VCK_ByCopy,
                          llvm::cast<clang::VarDecl>(unused->getDecl()));
    values.push_back(unused);
    add_field(*record, unused->getType(), nullptr);
  }
  record->completeDefinition();
  return clang::CapturedStmt::Create(context, region.getCapturedStmt(), region.getCapturedRegionKind(),
                                     captures, values, region.getCapturedDecl(), record);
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
  // A task's region may be around the kernel's.
  auto *outer = llvm::cast<clang::CapturedStmt>(target.getAssociatedStmt());
  if (outer == &region)
    compat::set_region(target, with_captures(context, region, of_host));
  else
    compat::set_body(*outer, with_captures(context, region, of_host));
}

} // namespace ferry::front_end
