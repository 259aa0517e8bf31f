// The plugin's entry. Clang hands each function to the plugin before it generates the function's code.
#include "compiler/clang/dependencies.h"
#include "compiler/clang/directive_tokens.h"
#include "compiler/clang/host_agreement.h"
#include "compiler/clang/processor_macros.h"
#include "compiler/clang/repairs.h"
#include "compiler/clang/unit_record.h"
#include "compiler/clang/visitor.h"
#include "include/contract/jobs.h"

#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/SemaConsumer.h>

namespace ferry::front_end {
namespace {

class Consumer final : public clang::SemaConsumer {
public:
  Consumer(clang::CompilerInstance &compiler, bool has_ferrys_runtime)
      : compilation_(compiler, has_ferrys_runtime) {
    // The passes put variable-length arrays on the device heap.
    if (compilation_.is_for_ferrys_gpu_runtime())
      compat::allow_variable_length_arrays(compiler.getTarget());
    // Clang would refuse even those that are only constants. The passes refuse what remains.
    if (compilation_.is_for_gpu)
      compat::allow_long_doubles(compiler.getTarget());
    ignore_false_errors(compiler.getDiagnostics());
    // There is no such file if clang only checks the syntax.
    if (compilation_.is_for_device && !compiler.getLangOpts().OMPHostIRFile.empty())
      read_host();
  }

  // The code generator reads OpenMP's CUDA mode as it starts, between these two calls. In that mode it leaves
  // variables on the stack, with their alignment, and the passes find those that threads share. The parser
  // must not see the mode, or it would forbid sharing them.
  void Initialize(clang::ASTContext & /*context*/) override { swap_cuda_mode(); }
  void InitializeSema(clang::Sema &sema) override {
    swap_cuda_mode();
    if (compilation_.is_for_gpu)
      sema.addExternalSource(compilation_.cuda_names.get());
    if (compilation_.compiler.getLangOpts().OpenMPForceUSM)
      compilation_.note_unified_memory();
    // The token is the one that the parser is about to get.
    sema.getPreprocessor().setTokenWatcher(
        [this](const clang::Token &token) { watch(const_cast<clang::Token &>(token)); });
    if (compilation_.is_for_device) {
      keep_earlier_dependencies(compilation_.compiler);
      impose_host_layouts(sema.getASTContext(), compilation_.host, compilation_.identities, unit_);
      return;
    }
    ignored_openacc_.watch(sema.getPreprocessor());
    processor_macros_.watch(sema.getPreprocessor());
  }

  clang::ASTMutationListener *GetASTMutationListener() override { return &declared_variables_; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group)
      visitor_.visit(*declaration);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl *variable) override { visitor_.visit(*variable); }

  void HandleTranslationUnit(clang::ASTContext &context) override {
    visitor_.finish();
    if (context.getDiagnostics().hasErrorOccurred())
      return;
    compilation_.device_code.complete();
    if (compilation_.is_for_gpu)
      for (const clang::OMPExecutableDirective *directive : compilation_.device_code.directives())
        refuse_private_reductions(context, *directive);
    std::string signatures;
    if (compilation_.is_for_device) {
      compare_signatures(context, compilation_.device_code, compilation_.identities, compilation_.host);
    } else {
      compilation_.host = make_signatures(context, compilation_.device_code, compilation_.identities);
      processor_macros_.describe(compilation_.device_code, compilation_.host);
      signatures = compilation_.host.format();
      unit_.id = unit_hash_.finish(context);
      describe_device_code(context, compilation_.device_code, unit_);
      if (!unit_.has_device_code)
        ignored_openacc_.report(context.getDiagnostics());
    }
    unit_.uses_llvm_runtime = !compilation_.has_ferrys_runtime;
    // Clang compiles these only where they are named, and a device may know them only by a host's pointer.
    for (clang::FunctionDecl *function : compilation_.device_code.indirect_functions())
      compile_function(*function, compilation_.compiler.getASTConsumer());
    if (compilation_.is_for_ferrys_gpu_runtime())
      compile_virtual_functions(context, compilation_.device_code, compilation_.compiler.getASTConsumer());
    emit_unit_record(context, unit_.format(signatures), compilation_.device_code,
                     compilation_.object_parameters.list_types(), compilation_.compiler.getASTConsumer());
  }

private:
  void watch(clang::Token &token) {
    clang::Sema &sema = compilation_.compiler.getSema();
    if (updates_.is_reading_ahead())
      return;
    if (!bindings_.is_writing()) {
      position_.advance(token);
      replace_taskgraph(compilation_.compiler.getPreprocessor(), position_, token);
      replace_initial_device(compilation_.compiler.getPreprocessor(), position_, token);
      rename_clause(compilation_.compiler.getPreprocessor(), position_, token);
      allow_variant_templates(compilation_.compiler.getPreprocessor(), position_, token);
      loop_bindings_.watch(compilation_.compiler.getPreprocessor(), position_, token);
      declared_variables_.watch(sema, position_);
      members_of_results_.watch(compilation_.compiler.getDiagnostics(), position_, token);
      if (compilation_.is_for_device) {
        metadirectives_.watch(sema, position_);
      } else {
        refuse_ignored_selector(compilation_.context(), position_, token);
        unit_hash_.add(token);
      }
    }
    updates_.watch(compilation_.compiler.getPreprocessor(), position_, token);
    replace_whole_this(compilation_.compiler.getPreprocessor(), position_, token);
    bindings_.watch(sema, token);
  }

  void read_host() {
    const std::optional<HostUnit> host = read_host_unit(compilation_.compiler.getLangOpts().OMPHostIRFile);
    std::optional<Signatures> signatures = host ? Signatures::parse(host->signatures) : std::nullopt;
    if (!signatures) {
      refuse(compilation_.context(), {},
             "Ferry's front-end plugin has not run on the host's version of this file");
      return;
    }
    unit_ = host->unit;
    compilation_.host = std::move(*signatures);
    define_processor_macros(compilation_.compiler.getPreprocessor(), compilation_.host,
                            compilation_.is_for_gpu);
    if (unit_.is_for_host_alone)
      skip_source(compilation_.compiler.getPreprocessor());
  }

  void swap_cuda_mode() {
    clang::LangOptions &language = compilation_.compiler.getLangOpts();
    if (compilation_.is_for_ferrys_gpu_runtime())
      language.OpenMPCUDAMode = std::exchange(other_cuda_mode_, language.OpenMPCUDAMode != 0);
  }

  Compilation compilation_;
  Visitor visitor_{compilation_};
  bool other_cuda_mode_ = true;
  DirectivePosition position_;
  DeclaredVariables declared_variables_;
  LoopBindings loop_bindings_;
  MembersOfResults members_of_results_;
  HostMetadirectives metadirectives_;
  StructuredBindings bindings_;
  SplitUpdates updates_;
  IgnoredOpenAcc ignored_openacc_;
  ProcessorMacros processor_macros_;
  UnitHash unit_hash_;
  /// A device's compilation starts with the host's, and the host's fills it in at its end.
  Unit unit_;
};

class Action final : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override {
    explain_crashes(file);
    if (compiler.getLangOpts().OpenMP == 0)
      return std::make_unique<clang::ASTConsumer>();
    stop_endless_errors(compiler.getDiagnostics());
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
