#include "compiler/clang/captures.h"

#include "compiler/clang/host_agreement.h"

namespace ferry::front_end {
namespace {

enum class CaptureLevel : std::uint8_t { kernel, inner };

/// Returns what takes the region's place.
clang::CapturedStmt *with_capture(clang::CapturedStmt *region, clang::VarDecl &variable, CaptureLevel level) {
  clang::ASTContext &context = variable.getASTContext();
  if (auto *inner = llvm::dyn_cast<clang::CapturedStmt>(region->getCapturedStmt()))
    compat::set_body(*region, with_capture(inner, variable, CaptureLevel::inner));
  if (region->capturesVariable(&variable))
    return region;
  Captures captures(context);
  for (std::size_t place = 0; place < region->capture_size(); ++place)
    captures.copy(*region, place);
  clang::DeclRefExpr &name = *name_variable(variable, level != CaptureLevel::kernel, region->getBeginLoc());
  const clang::QualType type = name.getType();
  if (level == CaptureLevel::kernel && type->isScalarType() &&
      context.getTypeSize(type) <= context.getTypeSize(context.VoidPtrTy))
    captures.add_by_value(name);
  else
    captures.add_by_reference(name);
  return captures.replace_in(*region);
}

} // namespace

Captures::Captures(clang::ASTContext &context) : context_(context), record_(context.buildImplicitRecord("")) {
  record_->startDefinition();
  record_->setCapturedRecord();
}

void Captures::add_field(clang::QualType type, const clang::FieldDecl *model) {
  auto *field = clang::FieldDecl::Create(context_, record_, record_->getLocation(), record_->getLocation(),
                                         nullptr, type, context_.getTrivialTypeSourceInfo(type), nullptr,
                                         /*Mutable=*/false, clang::ICIS_NoInit);
  field->setImplicit();
  field->setAccess(clang::AS_private);
  if (model != nullptr && model->hasCapturedVLAType())
    field->setCapturedVLAType(model->getCapturedVLAType());
  if (model != nullptr && model->hasAttrs())
    field->setAttrs(model->getAttrs());
  record_->addDecl(field);
}

void Captures::copy(clang::CapturedStmt &region, std::size_t place) {
  captures_.push_back(region.capture_begin()[place]);
  values_.push_back(region.capture_init_begin()[place]);
  const clang::FieldDecl *field = *std::next(region.getCapturedRecordDecl()->field_begin(), place);
  add_field(field->getType(), field);
}

void Captures::add_by_value(clang::DeclRefExpr &variable) {
  captures_.emplace_back(variable.getLocation(), clang::CapturedStmt::VCK_ByCopy,
                         llvm::cast<clang::VarDecl>(variable.getDecl())->getCanonicalDecl());
  values_.push_back(&variable);
  add_field(variable.getType(), nullptr);
}

void Captures::add_by_reference(clang::DeclRefExpr &variable) {
  captures_.emplace_back(variable.getLocation(), clang::CapturedStmt::VCK_ByRef,
                         llvm::cast<clang::VarDecl>(variable.getDecl())->getCanonicalDecl());
  values_.push_back(&variable);
  add_field(context_.getLValueReferenceType(variable.getType()), nullptr);
}

clang::CapturedStmt *Captures::replace_in(clang::CapturedStmt &region) {
  record_->completeDefinition();
  return clang::CapturedStmt::Create(context_, region.getCapturedStmt(), region.getCapturedRegionKind(),
                                     captures_, values_, region.getCapturedDecl(), record_);
}

clang::DeclRefExpr *name_variable(clang::VarDecl &variable, bool is_captured, clang::SourceLocation place) {
  return clang::DeclRefExpr::Create(variable.getASTContext(), {}, {}, &variable, is_captured, place,
                                    variable.getType().getNonReferenceType(), clang::VK_LValue);
}

void add_capture(clang::OMPExecutableDirective &directive, clang::VarDecl &variable) {
  if (clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    set_kernel_region(directive, with_capture(&kernel_region_of(directive), variable, CaptureLevel::kernel));
  else
    compat::set_region(directive, with_capture(llvm::cast<clang::CapturedStmt>(directive.getAssociatedStmt()),
                                               variable, CaptureLevel::inner));
}

void set_kernel_region(clang::OMPExecutableDirective &target, clang::CapturedStmt *region) {
  // A task's region may be around the kernel's.
  auto *outer = llvm::cast<clang::CapturedStmt>(target.getAssociatedStmt());
  if (outer == &kernel_region_of(target))
    compat::set_region(target, region);
  else
    compat::set_body(*outer, region);
}

} // namespace ferry::front_end
