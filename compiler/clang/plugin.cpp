// The plugin's entry. Clang hands each function to the plugin before it generates the function's code.
#include "compiler/clang/cuda_names.h"
#include "compiler/clang/dependencies.h"
#include "compiler/clang/directive_tokens.h"
#include "compiler/clang/generic_lambdas.h"
#include "compiler/clang/host_agreement.h"
#include "compiler/clang/member_mappers.h"
#include "compiler/clang/processor_macros.h"
#include "compiler/clang/repairs.h"
#include "compiler/clang/unit_record.h"
#include "compiler/clang/unnamed_types.h"
#include "include/contract/jobs.h"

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
  Consumer(clang::CompilerInstance &compiler, bool has_ferrys_runtime)
      : compiler_(compiler), is_for_device_(compiler.getLangOpts().OpenMPIsTargetDevice),
        is_for_gpu_(is_for_device_ && compiler.getTarget().getTriple().isNVPTX()),
        has_ferrys_runtime_(has_ferrys_runtime) {
    // The passes put variable-length arrays on the device heap.
    if (is_for_ferrys_gpu_runtime())
      compat::allow_variable_length_arrays(compiler.getTarget());
    // There is no such file if clang only checks the syntax.
    if (is_for_device_ && !compiler.getLangOpts().OMPHostIRFile.empty())
      read_host();
  }

  // The code generator reads OpenMP's CUDA mode as it starts, between these two calls. In that mode it leaves
  // variables on the stack, with their alignment, and the passes find those that threads share. The parser
  // must not see the mode, or it would forbid sharing them.
  void Initialize(clang::ASTContext & /*context*/) override { swap_cuda_mode(); }
  void InitializeSema(clang::Sema &sema) override {
    swap_cuda_mode();
    if (is_for_gpu_)
      sema.addExternalSource(cuda_names_.get());
    if (compiler_.getLangOpts().OpenMPForceUSM)
      allow_any_mapped_type();
    // The token is the one that the parser is about to get.
    sema.getPreprocessor().setTokenWatcher(
        [this](const clang::Token &token) { watch(const_cast<clang::Token &>(token)); });
    if (is_for_device_) {
      keep_earlier_dependencies(compiler_);
      impose_host_layouts(sema.getASTContext(), host_, identities_, unit_);
      return;
    }
    ignored_openacc_.watch(sema.getPreprocessor());
    processor_macros_.watch(sema.getPreprocessor());
  }

  clang::ASTMutationListener *GetASTMutationListener() override { return &declared_variables_; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group)
      visit(*declaration);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *variable) override { visit(*variable); }

  void HandleTranslationUnit(clang::ASTContext &context) override {
    if (context.getDiagnostics().hasErrorOccurred())
      return;
    device_code_.complete();
    std::string signatures;
    if (is_for_device_) {
      compare_signatures(context, device_code_, identities_, host_);
    } else {
      host_ = make_signatures(context, device_code_, identities_);
      processor_macros_.describe(device_code_, host_);
      signatures = host_.format();
      unit_.id = unit_hash_.finish(context);
      describe_device_code(context, device_code_, unit_);
      if (!unit_.has_device_code)
        ignored_openacc_.report(context.getDiagnostics());
    }
    unit_.uses_llvm_runtime = !has_ferrys_runtime_;
    // Clang compiles these only where they are named, and a device may know them only by a host's pointer.
    for (clang::FunctionDecl *function : device_code_.indirect_functions())
      compile_function(*function, compiler_.getASTConsumer());
    if (is_for_ferrys_gpu_runtime())
      compile_virtual_functions(context, device_code_, compiler_.getASTConsumer());
    emit_unit_record(context, unit_.format(signatures), device_code_, compiler_.getASTConsumer());
  }

private:
  bool is_for_ferrys_gpu_runtime() const { return is_for_gpu_ && has_ferrys_runtime_; }

  void watch(clang::Token &token) {
    clang::Sema &sema = compiler_.getSema();
    if (updates_.is_reading_ahead())
      return;
    if (!bindings_.is_writing()) {
      position_.advance(token);
      replace_taskgraph(compiler_.getPreprocessor(), position_, token);
      replace_initial_device(compiler_.getPreprocessor(), position_, token);
      rename_clause(compiler_.getPreprocessor(), position_, token);
      declared_variables_.watch(sema, position_);
      members_of_results_.watch(compiler_.getDiagnostics(), position_, token);
      if (is_for_device_) {
        metadirectives_.watch(sema, position_);
      } else {
        refuse_ignored_selector(compiler_.getASTContext(), position_, token);
        unit_hash_.add(token);
      }
    }
    updates_.watch(compiler_.getPreprocessor(), position_, token);
    replace_whole_this(compiler_.getPreprocessor(), position_, token);
    bindings_.watch(sema, token);
  }

  void read_host() {
    const std::optional<HostUnit> host = read_host_unit(compiler_.getLangOpts().OMPHostIRFile);
    std::optional<Signatures> signatures = host ? Signatures::parse(host->signatures) : std::nullopt;
    if (!signatures) {
      refuse(compiler_.getASTContext(), {},
             "Ferry's front-end plugin has not run on the host's version of this file");
      return;
    }
    unit_ = host->unit;
    host_ = std::move(*signatures);
    define_processor_macros(compiler_.getPreprocessor(), host_, is_for_gpu_);
    if (unit_.is_for_host_alone)
      skip_source(compiler_.getPreprocessor());
  }

  void swap_cuda_mode() {
    clang::LangOptions &language = compiler_.getLangOpts();
    if (is_for_ferrys_gpu_runtime())
      language.OpenMPCUDAMode = std::exchange(other_cuda_mode_, language.OpenMPCUDAMode != 0);
  }

  /// Under unified shared memory nothing is copied, so a type need not be trivially copyable.
  void allow_any_mapped_type() {
    compiler_.getDiagnostics().setSeverityForGroup(clang::diag::Flavor::WarningOrError, "openmp-mapping",
                                                   clang::diag::Severity::Ignored);
  }

  void visit(clang::Decl &declaration) {
    if (declaration.isTemplated() || compiler_.getDiagnostics().hasErrorOccurred())
      return;
    refuse_groupprivate(compiler_.getASTContext(), declaration);
    if (auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(&declaration))
      unnamed_types_.give_name(*record, identities_);
    if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(&declaration))
      visit_function(*function);
    else if (auto *variable = llvm::dyn_cast<clang::VarDecl>(&declaration))
      visit_variable(*variable);
    else if (auto *mapper = llvm::dyn_cast<clang::OMPDeclareMapperDecl>(&declaration))
      visit_mapper(*mapper);
    else if (auto *requirements = llvm::dyn_cast<clang::OMPRequiresDecl>(&declaration))
      visit_requirements(*requirements);
    else if (const auto *with_friend = llvm::dyn_cast<clang::FriendDecl>(&declaration);
             with_friend != nullptr && with_friend->getFriendDecl() != nullptr)
      visit(*with_friend->getFriendDecl());
    else if (const auto *scope = llvm::dyn_cast<clang::DeclContext>(&declaration))
      for (clang::Decl *member : llvm::to_vector(scope->decls()))
        visit(*member);
  }

  void visit_mapper(clang::OMPDeclareMapperDecl &mapper) {
    refuse_miscompiled(compiler_.getASTContext(), mapper);
    member_mappers_.note(compiler_.getASTContext(), mapper);
  }

  void visit_requirements(clang::OMPRequiresDecl &requirements) {
    implement_self_maps(compiler_.getASTContext(), requirements);
    if (llvm::any_of(requirements.clauselists(), llvm::IsaPred<clang::OMPUnifiedSharedMemoryClause>))
      allow_any_mapped_type();
  }

  void visit_variable(clang::VarDecl &variable) {
    if (variable.hasGlobalStorage())
      device_code_.note_variable(variable);
    visit_initializer(variable.getInit());
  }

  void visit_initializer(clang::Expr *value) {
    inspect(value, [this](clang::Stmt &statement) { visit_local_class(statement); });
  }

  void visit_local_class(clang::Stmt &statement) {
    if (auto *argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(&statement))
      visit_initializer(argument->getExpr());
    if (auto *member = llvm::dyn_cast<clang::CXXDefaultInitExpr>(&statement))
      visit_initializer(member->getExpr());
    if (auto *lambda = llvm::dyn_cast<clang::LambdaExpr>(&statement)) {
      generic_lambdas_.expose_instance(compiler_.getASTContext(), *lambda);
      unnamed_types_.give_name(*lambda->getLambdaClass(), identities_);
      visit(*lambda->getCallOperator());
    }
    if (auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&statement))
      for (clang::Decl *local : declarations->decls()) {
        refuse_groupprivate(compiler_.getASTContext(), *local);
        if (llvm::isa<clang::CXXRecordDecl, clang::OMPDeclareMapperDecl>(local))
          visit(*local);
      }
  }

  void visit_function(clang::FunctionDecl &function) {
    if (!function.doesThisDeclarationHaveABody() || !seen_.insert(&function).second)
      return;
    generic_lambdas_.check_instance(compiler_.getASTContext(), function);
    device_code_.note_function(function);
    if (is_for_gpu_)
      cuda_names_->hide(compiler_.getSema(), function);
    if (is_for_ferrys_gpu_runtime())
      leave_allocation_to_runtime(function);
    if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function))
      for (const clang::CXXCtorInitializer *member : constructor->inits())
        visit_initializer(member->getInit());
    if (is_for_device_)
      define_outer_statics(compiler_.getASTContext(), function);
    clang::Stmt *body = function.getBody();
    walk(body, [&](clang::Stmt *&statement) {
      visit_local_class(*statement);
      if (auto *declarations = llvm::dyn_cast<clang::DeclStmt>(statement))
        drop_allocators(compiler_.getASTContext(), *declarations, is_for_gpu_);
      auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(statement);
      if (directive == nullptr || !seen_.insert(directive).second)
        return;
      statement = repair(*directive, function);
      if (clang::isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
        locate_at_functor(compiler_.getASTContext(), *directive, function);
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

  void note_region(clang::OMPExecutableDirective &target) {
    // A generic lambda's template is part of the function around it.
    if (kernel_region_of(target).getCapturedDecl()->isDependentContext())
      return;
    device_code_.note_region(target);
    const auto on_host = host_.regions.find(identities_.of(target));
    if (on_host != host_.regions.end())
      match_host_captures(compiler_.getASTContext(), target, on_host->second);
  }

  /// Returns what takes the directive's place.
  clang::Stmt *repair(clang::OMPExecutableDirective &directive, clang::FunctionDecl &function) {
    clang::ASTContext &context = compiler_.getASTContext();
    mark_element_reductions(context, directive);
    repair_dependent_loops(context, directive);
    capture_reduction_globals(directive);
    capture_pointers_by_value(directive);
    map_scalars(context, directive);
    share_captured_variables(context, directive);
    if (clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
      note_region(directive);
    if (is_for_gpu_)
      drop_allocators(context, directive);
    if (is_for_ferrys_gpu_runtime()) {
      mark_concurrent_loops(context, directive);
      mark_free_loops(context, directive);
      mark_object_reductions(context, directive);
    }
    if (is_for_device_) {
      use_captured_reduction_globals(directive);
      correct_last_counters(context, directive);
      run_loop_in_order(context, directive);
      return &directive;
    }

    bound_trip_count(context, directive);
    refuse_miscompiled(context, directive);
    warn_of_lost_values(context, directive, function);
    refuse_nested_mappers(context, directive);
    member_mappers_.check(context, directive);
    refuse_own_allocators(context, directive);
    refuse_wrong_device_addresses(context, directive);
    block_with_private_vla(context, directive);
    drop_repeated_members(context, directive);
    Builder builder(context, function, directive.getBeginLoc());
    if (has_ferrys_runtime_)
      describe_strided_items(context, directive, builder);
    else
      refuse_misdescribed_sections(context, directive);
    member_mappers_.apply_to_this(context, directive, builder);
    // Further items' texts are only names, so this comes before they are added.
    if (has_ferrys_runtime_)
      add_member_spans(context, directive, builder);
    map_captured_variables(context, directive, builder);
    if (has_ferrys_runtime_) {
      attach_member_pointers(context, directive, builder);
      separate_overlapping_items(context, directive, builder);
      locate_reference_members(context, directive, builder);
      locate_loose_pointers(context, directive, builder);
      mark_named_device(directive, builder);
      choose_device_by_condition(context, directive, builder);
    }
    return builder.declare_before(&directive);
  }

  clang::CompilerInstance &compiler_;
  const bool is_for_device_;
  const bool is_for_gpu_;
  /// Otherwise the program may run on LLVM's runtimes, and only repairs that need neither of Ferry's apply.
  const bool has_ferrys_runtime_;
  bool other_cuda_mode_ = true;
  /// The functions and directives already visited. A lambda's body is reached twice, as it is also part of
  /// the function around it.
  llvm::DenseSet<const void *> seen_;
  const llvm::IntrusiveRefCntPtr<CudaNames> cuda_names_ = new CudaNames;
  DirectivePosition position_;
  DeclaredVariables declared_variables_;
  MembersOfResults members_of_results_;
  HostMetadirectives metadirectives_;
  StructuredBindings bindings_;
  SplitUpdates updates_;
  GenericLambdas generic_lambdas_;
  IgnoredOpenAcc ignored_openacc_;
  MemberMappers member_mappers_;
  DeviceCode device_code_;
  Identities identities_;
  UnnamedTypes unnamed_types_;
  ProcessorMacros processor_macros_;
  UnitHash unit_hash_;
  /// A device's compilation starts with the host's, and the host's fills them in at its end.
  Unit unit_;
  Signatures host_;
};

class Action final : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef /*file*/) override {
    if (compiler.getLangOpts().OpenMP == 0)
      return std::make_unique<clang::ASTConsumer>();
    return std::make_unique<Consumer>(compiler, has_ferrys_runtime_);
  }
  bool ParseArgs(const clang::CompilerInstance & /*compiler*/,
                 const std::vector<std::string> &arguments) override {
    has_ferrys_runtime_ = !llvm::is_contained(arguments, contract::llvm_runtime_argument);
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool has_ferrys_runtime_ = true;
};

const clang::FrontendPluginRegistry::Add<Action>
    registration("ferry", "Repairs OpenMP offload code, and states facts about it");

} // namespace
} // namespace ferry::front_end
