// The plugin's entry. Clang hands each function to the plugin before it generates the function's code.
#include "compiler/front_end/cuda_names.h"
#include "compiler/front_end/repairs.h"
#include "compiler/front_end/virtual_functions.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/SemaConsumer.h>

namespace ferry::front_end {
namespace {

class Consumer final : public clang::SemaConsumer {
public:
  explicit Consumer(clang::CompilerInstance &compiler)
      : compiler_(compiler), is_for_device_(compiler.getLangOpts().OpenMPIsTargetDevice),
        is_for_gpu_(is_for_device_ && compiler.getTarget().getTriple().isNVPTX()) {
    // The passes put variable-length arrays on the device heap.
    if (is_for_gpu_) compiler.getTarget().VLASupported = true;
  }

  // The code generator reads OpenMP's CUDA mode as it starts, between these two calls. In that mode it leaves
  // variables on the stack, with their alignment, and the passes find those that threads share. The parser
  // must not see the mode, or it would forbid sharing them.
  void Initialize(clang::ASTContext & /*context*/) override { swap_cuda_mode(); }
  void InitializeSema(clang::Sema &sema) override {
    swap_cuda_mode();
    if (is_for_gpu_) sema.addExternalSource(cuda_names_.get());
    if (!is_for_device_) refuse_ignored_selectors(sema.getASTContext(), sema.getPreprocessor());
    if (compiler_.getLangOpts().OpenMPForceUSM) allow_any_mapped_type();
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group) visit(*declaration);
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext &context) override {
    if (is_for_gpu_ && !context.getDiagnostics().hasErrorOccurred())
      virtual_functions_.compile(context, compiler_.getASTConsumer());
  }

private:
  void swap_cuda_mode() {
    clang::LangOptions &language = compiler_.getLangOpts();
    if (is_for_gpu_) language.OpenMPCUDAMode = std::exchange(other_cuda_mode_, language.OpenMPCUDAMode != 0);
  }

  /// Under unified shared memory nothing is copied, so a type need not be trivially copyable.
  void allow_any_mapped_type() {
    compiler_.getDiagnostics().setSeverityForGroup(clang::diag::Flavor::WarningOrError, "openmp-mapping",
                                                   clang::diag::Severity::Ignored);
  }

  void visit(clang::Decl &declaration) {
    if (declaration.isTemplated() || compiler_.getDiagnostics().hasErrorOccurred()) return;
    if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration))
      visit_function(*function);
    else if (auto *variable = llvm::dyn_cast<clang::VarDecl>(&declaration))
      inspect(variable->getInit(), [this](clang::Stmt &statement) { visit_local_class(statement); });
    else if (const auto *mapper = llvm::dyn_cast<clang::OMPDeclareMapperDecl>(&declaration))
      refuse_miscompiled(compiler_.getASTContext(), *mapper);
    else if (const auto *requirements = llvm::dyn_cast<clang::OMPRequiresDecl>(&declaration);
             requirements != nullptr &&
             llvm::any_of(requirements->clauselists(), llvm::IsaPred<clang::OMPUnifiedSharedMemoryClause>))
      allow_any_mapped_type();
    else if (const auto *with_friend = llvm::dyn_cast<clang::FriendDecl>(&declaration);
             with_friend != nullptr && with_friend->getFriendDecl() != nullptr)
      visit(*with_friend->getFriendDecl());
    else if (const auto *scope = llvm::dyn_cast<clang::DeclContext>(&declaration))
      for (clang::Decl *member : llvm::to_vector(scope->decls())) visit(*member);
  }

  void visit_local_class(clang::Stmt &statement) {
    if (const auto *lambda = llvm::dyn_cast<clang::LambdaExpr>(&statement)) visit(*lambda->getCallOperator());
    if (auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&statement))
      for (clang::Decl *local : declarations->decls())
        if (llvm::isa<clang::CXXRecordDecl, clang::OMPDeclareMapperDecl>(local)) visit(*local);
  }

  void visit_function(clang::FunctionDecl &function) {
    if (!function.doesThisDeclarationHaveABody() || !seen_.insert(&function).second) return;
    if (is_for_gpu_) {
      cuda_names_->hide(compiler_.getSema(), function);
      leave_allocation_to_runtime(function);
      virtual_functions_.note_function(function);
    }
    if (is_for_device_) define_outer_statics(compiler_.getASTContext(), function);
    clang::Stmt *body = function.getBody();
    walk(body, [&](clang::Stmt *&statement) {
      visit_local_class(*statement);
      if (auto *declarations = llvm::dyn_cast<clang::DeclStmt>(statement);
          declarations != nullptr && is_for_gpu_)
        drop_allocators(compiler_.getASTContext(), *declarations);
      auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(statement);
      if (directive != nullptr && seen_.insert(directive).second) statement = repair(*directive, function);
    });
    if (!is_for_device_ && clang::isLambdaCallOperator(&function))
      repair_lambda(llvm::cast<clang::CXXMethodDecl>(function));
  }

  /// An inner lambda is repaired before the one around it.
  void repair_lambda(clang::CXXMethodDecl &lambda) {
    clang::Stmt *body = lambda.getBody();
    walk(body, [&](clang::Stmt *&statement) {
      auto *region = llvm::dyn_cast<clang::OMPTargetDataDirective>(statement);
      if (region != nullptr && seen_.insert(region->getAssociatedStmt()).second)
        seen_.insert(statement = wrap_data_regions(compiler_.getASTContext(), *region, lambda));
    });
  }

  /// Returns what takes the directive's place.
  clang::Stmt *repair(clang::OMPExecutableDirective &directive, clang::FunctionDecl &function) {
    clang::ASTContext &context = compiler_.getASTContext();
    map_scalars(context, directive);
    share_captured_variables(context, directive);
    if (is_for_gpu_) {
      drop_allocators(context, directive);
      mark_concurrent_loops(context, directive);
      mark_object_reductions(context, directive);
      if (clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
        virtual_functions_.note_target_region(directive);
    }
    if (is_for_device_) {
      correct_last_counters(context, directive);
      run_loop_in_order(context, directive);
      return &directive;
    }

    refuse_miscompiled(context, directive);
    refuse_nested_mappers(context, directive);
    refuse_own_allocators(context, directive);
    Builder builder(context, function, directive.getBeginLoc());
    describe_strided_items(context, directive, builder);
    map_captured_variables(context, directive, builder);
    return builder.declare_before(&directive);
  }

  clang::CompilerInstance &compiler_;
  const bool is_for_device_, is_for_gpu_;
  bool other_cuda_mode_ = true;
  /// The functions and directives already visited. A lambda's body is reached twice, as it is also part of
  /// the function around it.
  llvm::DenseSet<const void *> seen_;
  const llvm::IntrusiveRefCntPtr<CudaNames> cuda_names_ = new CudaNames;
  VirtualFunctions virtual_functions_;
};

class Action final : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef /*file*/) override {
    if (compiler.getLangOpts().OpenMP == 0) return std::make_unique<clang::ASTConsumer>();
    return std::make_unique<Consumer>(compiler);
  }
  bool ParseArgs(const clang::CompilerInstance & /*compiler*/,
                 const std::vector<std::string> & /*arguments*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<Action>
    registration("ferry", "Repairs OpenMP offload code, and states facts about it");

} // namespace
} // namespace ferry::front_end
