// The plugin that `flang -fc1` loads. Its action is flang's own `-emit-llvm-bc`, with Ferry's steps run
// between flang's MLIR passes. The last step stamps the module, so the LLVM passes refuse one whose steps
// have not all run.
#include "compiler/compat/flang.h"
#include "compiler/flang/directive_texts.h"
#include "compiler/flang/steps.h"
#include "include/contract/jobs.h"
#include "support/os/files.h"

#include <flang/Frontend/FrontendActions.h>
#include <flang/Frontend/FrontendPluginRegistry.h>
#include <flang/Optimizer/Dialect/Support/FIRContext.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Signals.h>
#include <llvm/TargetParser/Host.h>
#include <mlir/Pass/Pass.h>

namespace ferry::fortran {
namespace {

namespace flang = Fortran::frontend;

class Compilation : public flang::EmitLLVMBitcodeAction {
public:
  void run(flang::CompilerInstance &compiler, const flang::FrontendInputFile &input) {
    file_ = input.getFile();
    if ((gpu_ != nullptr) != (std::getenv(contract::flang_gpu_variable) != nullptr))
      stop_compilation(file_ + ": flang has not taken the GPU that Ferry has given it");
    compat::allow_private_clauses();
    compat::before_lowering([this](mlir::ModuleOp module) {
      // The steps make modules too.
      if (directives_)
        return;
      directives_.emplace(parsing_of(getInstance()), rewritten_text_);
      refuse_misread_texts(*directives_);
      note_lowering(module);
      // The handler below has state, and MLIR would call it from several threads.
      module.getContext()->disableMultithreading();
      module.getContext()->registerActionHandler(
          [this](llvm::function_ref<void()> transform, const mlir::tracing::Action &step) {
            const auto *running = llvm::dyn_cast<mlir::PassExecutionAction>(&step);
            if (running == nullptr)
              return transform();
            note_subject(running->getOp());
            run_pass(running->getPass(), running->getOp(), transform);
            note_subject(nullptr);
          });
    });
    if (!(gpu_ != nullptr ? read_as_for_host(compiler, input) : read(compiler, input)))
      return;
    if (!compat::are_private_clauses_allowed())
      stop_compilation(file_ + ": flang has lowered it without Ferry's hook for private clauses");
    repair_implicit_maps(*mlirModule);
    block_unsafe_constructs(*mlirModule);
    if (gpu_ == nullptr)
      drop_copies_of_private_arrays(*mlirModule);

    if (llvm::Error error = execute())
      stop_compilation(file_ + ": " + toString(std::move(error)));
    endSourceFile();
  }

private:
  bool read(flang::CompilerInstance &compiler, const flang::FrontendInputFile &input) {
    const char *rewritten = std::getenv(contract::flang_text_variable);
    const Descriptor empty = anonymous_file("empty");
    const std::string empty_path = "/proc/self/fd/" + std::to_string(empty.get());
    if (host_.unit.is_for_host_alone)
      rewritten = empty_path.c_str();
    if (rewritten == nullptr)
      return beginSourceFile(compiler, input);
    rewritten_text_ = read_file(rewritten);
    if (!beginSourceFile(compiler, flang::FrontendInputFile(rewritten, input.getKind())))
      return false;
    // The object is not to have the name of a temporary file in it.
    setCurrentInput(input);
    mlirModule->getOperation()->setLoc(mlir::FileLineColLoc::get(mlirModule->getContext(), file_, 0, 0));
    return true;
  }

  bool read_as_for_host(flang::CompilerInstance &compiler, const flang::FrontendInputFile &input) {
    host_ = require_host_unit(file_);
    const llvm::Triple own = compat::exchange_triple(*gpu_, llvm::Triple(llvm::sys::getProcessTriple()));
    const bool is_read = read(compiler, input);
    compat::exchange_triple(*gpu_, own);
    if (!is_read)
      return false;
    fir::setTargetTriple(*mlirModule, own.str());
    llvm::cast<omp::OffloadModuleInterface>(mlirModule->getOperation()).setIsGPU(true);
    move_private_arrays_to_stack(*mlirModule);
    serialize_workshare(*mlirModule);
    find_free_loops(*mlirModule);
    return true;
  }

  static bool is_for_host_threads(const mlir::Pass &pass) {
    std::string options;
    llvm::raw_string_ostream stream(options);
    const_cast<mlir::Pass &>(pass).printAsTextualPipeline(stream);
    return llvm::StringRef(options).contains("=host");
  }

  void run_first_steps(mlir::ModuleOp module) const {
    refuse_misread_directives(module);
    apply_module_requirements(module, getInstance());
    repair_default_maps(module, directives_.value());
    separate_recipe_names(module);
    finish_rewrites(module, rewritten_text_);
    respect_lower_bounds(module);
    mark_initialized_blocks(module, directives_.value());
    enter_linked_descriptors(module);
    export_declared_variables(module);
    import_declared_variables(module);
    share_declared_scalars(module);
    map_unnamed_components(module);
    repair_data_constructs(module);
    complete_region_inputs(module);
    map_class_objects_by_address(module);
    separate_component_maps(module);
    size_equivalenced_copies(module);
    take_firstprivate_snapshots(module);
    restore_bounds_of_locals(module);
    localize_loop_temporaries(module);
    normalize_task_loops(module);
    offer_only_enabled_kinds(module);
  }

  void convert_concurrent_loops(mlir::ModuleOp module, bool uses_device) const {
    if (uses_device) {
      import_pure_procedures(module);
      export_pure_procedures(module, getInstance());
    }
    offload_concurrent_loops(module, uses_device);
  }

  void run_pass(const mlir::Pass &pass, mlir::Operation *subject, llvm::function_ref<void()> transform) {
    const llvm::StringRef name = pass.getArgument();
    const bool is_first = passes_.empty();
    passes_.insert(name);
    if (is_first)
      run_first_steps(llvm::cast<mlir::ModuleOp>(subject));
    if (name == "omp-map-info-finalization") {
      hide_components(llvm::cast<mlir::ModuleOp>(subject));
      transform();
      map_hidden_components(llvm::cast<mlir::ModuleOp>(subject));
      state_strides(llvm::cast<mlir::ModuleOp>(subject));
      return;
    }
    if (name == "simplify-hlfir-intrinsics") {
      transform();
      return allow_negative_shifts(subject);
    }
    if (name == "omp-do-concurrent-conversion")
      return convert_concurrent_loops(llvm::cast<mlir::ModuleOp>(subject), !is_for_host_threads(pass));
    if (name == "omp-mark-declare-target" && gpu_ != nullptr) {
      do
        transform();
      while (mark_passed_procedures(llvm::cast<mlir::ModuleOp>(subject)) ||
             mark_callees_of_recipes(llvm::cast<mlir::ModuleOp>(subject)) ||
             mark_dispatched_procedures(llvm::cast<mlir::ModuleOp>(subject)));
      lower_dispatches(llvm::cast<mlir::ModuleOp>(subject));
      return;
    }
    if (name == "omp-function-filtering") {
      transform();
      return hide_declarations(llvm::cast<mlir::ModuleOp>(subject));
    }
    if (name == "fir-polymorphic-op" && gpu_ != nullptr) {
      choose_library_versions(*mlirModule);
      translate_procedure_pointers(*mlirModule);
      transform();
      repair_type_tests(*mlirModule);
      return;
    }
    if (name == "target-rewrite" && gpu_ != nullptr) {
      // Flang has no convention for the GPU's complex arguments. PowerPC's passes each as two numbers.
      fir::setTargetTriple(*mlirModule, "powerpc64le-unknown-linux-gnu");
      transform();
      fir::setTargetTriple(*mlirModule, gpu_->getTargetTriple().str());
      return;
    }
    // This is flang's last pass, which must see the maps in their final form.
    if (name == "omp-offload-privatization-prepare")
      run_last_steps();
    transform();
  }

  void require_pass(llvm::StringRef name) const {
    if (!passes_.contains(name))
      stop_compilation(file_ + ": flang has not run its pass '" + name + "', which Ferry relies on");
  }

  void run_last_steps() {
    require_pass("omp-map-info-finalization");
    if (gpu_ != nullptr)
      for (const char *name : {"omp-mark-declare-target", "fir-polymorphic-op", "target-rewrite"})
        require_pass(name);
    drop_untranslatable_clauses(*mlirModule);
    order_data_constructs(*mlirModule);
    export_saved_variables(*mlirModule);
    hide_declared_variables(*mlirModule);
    repair_sections(*mlirModule);
    freeze_constant_addresses(*mlirModule);
    mark_indirect_procedures(*mlirModule, rewritten_text_);
    store_last_counters(*mlirModule);
    if (gpu_ == nullptr) {
      mark_named_devices(*mlirModule);
      locate_host_calls(*mlirModule);
      name_maps(*mlirModule);
      give_up_unknown_trip_counts(*mlirModule);
      repair_host_loops(*mlirModule);
      mark_task_values(*mlirModule);
      stamp_host_module(*mlirModule, file_);
      return;
    }
    define_module_constants(*mlirModule, getInstance());
    check_private_allocations(*mlirModule);
    lower_constructs(*mlirModule);
    stamp_gpu_module(*mlirModule, host_);
  }

  /// Null in the host's job.
  llvm::TargetMachine *const gpu_ = compat::gpu_machine();
  std::string file_;
  /// Empty in the host's job.
  HostUnit host_;
  std::string rewritten_text_;
  /// Empty until flang has parsed the file.
  std::optional<DirectiveTexts> directives_;
  /// Those that have begun.
  llvm::StringSet<> passes_;
};

class Plugin : public flang::PluginParseTreeAction {
  /// The compilation reads the file itself.
  bool beginSourceFileAction() override { return true; }
  void executeAction() override { Compilation().run(getInstance(), getCurrentInput()); }
};

const flang::FrontendPluginRegistry::Add<Plugin> registration("ferry", "Compile with Ferry's repairs");

} // namespace

bool is_for_device(mlir::ModuleOp module) {
  return llvm::cast<omp::OffloadModuleInterface>(*module).getIsTargetDevice();
}

void stop_compilation(const llvm::Twine &message) {
  if (!message.isTriviallyEmpty())
    llvm::errs() << "ferry: error: " << message << '\n';
  // This removes the unfinished output, and ends flang without a report of a crash.
  llvm::sys::RunInterruptHandlers();
  llvm::sys::Process::Exit(EXIT_FAILURE, /*NoCleanup=*/true);
}

} // namespace ferry::fortran
