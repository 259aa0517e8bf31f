// Chooses how each kernel's threads share its work, from what its code does and not from the compiler's mode.
#include "compiler/passes/ir.h"
#include "compiler/passes/kernel_facts.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/sequential_code.h"
#include "runtime/device/pass_interface.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/AutoUpgrade.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ferry::passes {
namespace {

using contract::Mode;

constexpr unsigned warp_threads = 32, most_threads = 1024, solo_threads = 128;

/// The flags of the `distribute` loops in these functions.
llvm::SmallVector<unsigned> list_distribute_flags(const Functions &functions) {
  llvm::SmallVector<unsigned> flags;
  for (llvm::Function *function : functions)
    for (const llvm::CallInst *call : list_all<llvm::CallInst>(*function))
      if (call->getCalledOperand()->getName().starts_with("__kmpc_distribute_static_init_")) {
        const auto *schedule = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(2));
        flags.push_back(schedule != nullptr ? schedule->getZExtValue() : 0);
      } else if (call->getCalledOperand()->getName() == pass_interface::combined_loop_entry) {
        flags.push_back(pass_interface::combined_loop);
      }
  return flags;
}

bool takes_heap_variables(const llvm::Function &function) {
  return function.getName() == "__ferry_push_variable" ||
         function.getName() == "__ferry_push_thread_copies" ||
         function.getName() == pass_interface::private_allocation_entry;
}

/// Whether the function rules out solo mode, in which each thread is a team and a block has several teams.
bool needs_block_for_team(llvm::Function &function) {
  static constexpr std::array rule_out_solo{
      "omp_get_team_num",          "omp_get_num_teams",       "ompx_",
      "llvm.nvvm.read.ptx.sreg.",  "llvm.nvvm.bar",           "llvm_omp_",
      "__kmpc_get_dynamic_shared", "__ferry_begin_team_turn", "__kmpc_nvptx_teams_reduce"};
  // The heap would have to serve about a hundred times as many teams at once.
  static constexpr std::array allocating{"malloc",     "__ferry_malloc", "calloc",
                                         "realloc",    "aligned_alloc",  "omp_alloc",
                                         "omp_calloc", "omp_aligned_",   "_Zn"};
  const auto is_named = [&](const char *prefix) { return function.getName().starts_with(prefix); };
  if (takes_heap_variables(function) || llvm::any_of(rule_out_solo, is_named) ||
      llvm::any_of(allocating, is_named))
    return true;
  return !function.hasFnAttribute(attribute::runtime) &&
         (!list_shared_variables(function).empty() ||
          llvm::any_of(list_all<llvm::AllocaInst>(function), [](const llvm::AllocaInst *variable) {
            return size_of(*variable) > largest_stack_variable;
          }));
}

class KernelLowering {
public:
  KernelLowering(llvm::Function &kernel, const KernelEnvironment &environment, const SequentialCalls &calls)
      : kernel_(kernel), environment_(environment), calls_(calls),
        reached_(calls.graph().reachable_from(
            kernel,
            [](const llvm::Function &function) { return function.hasFnAttribute(attribute::runtime); })),
        loops_(list_distribute_flags(reached_)) {
    facts_.min_threads = environment.min_threads;
    facts_.max_threads = environment.max_threads;
    facts_.reduction_size = find_reduction_size();
    facts_.has_heap_variables = llvm::any_of(
        reached_, [](const llvm::Function *function) { return takes_heap_variables(*function); });
  }

  contract::KernelFacts lower() {
    if (kernel_.hasFnAttribute(attribute::fortran) || environment_.has_solo_mark)
      follow_flang();
    else if (!calls_.may_start_region(kernel_))
      run_without_regions();
    else if (llvm::any_of(list_all<llvm::CallBase>(kernel_), [this](const llvm::CallBase *call) {
               return calls_.hides_call_for_all_threads(*call);
             }))
      run_with_workers();
    else
      run_on_all_threads();
    return facts_;
  }

private:
  bool compiler_says_spmd() const {
    return (environment_.mode_bits & (KernelEnvironment::spmd_bit | KernelEnvironment::generic_bit)) ==
           KernelEnvironment::spmd_bit;
  }
  bool has_loop_with(unsigned flag) const {
    return llvm::any_of(loops_, [flag](unsigned flags) { return (flags & flag) != 0; });
  }

  unsigned find_reduction_size() const {
    unsigned size = 0;
    for (const llvm::Function *function : reached_) {
      size = std::max<unsigned>(size, function->getFnAttributeAsParsedInteger(attribute::reduction_size));
      if (function->getName() == "__kmpc_nvptx_teams_reduce_nowait_v2")
        size = std::max(size, environment_.reduction_size);
      // Teams that take turns need only the scratch's counters, but a size of 0 would get them no scratch.
      if (function->getName() == "__ferry_begin_team_turn") size = std::max(size, 1U);
    }
    return size;
  }

  /// Flang's own translation keeps a team's variables on the stack, and guards nothing. So unless all its
  /// threads may repeat the sequential code, a team has one thread.
  void follow_flang() {
    if (compiler_says_spmd()) {
      facts_.mode = Mode::spmd;
      facts_.has_combined_loop = 1;
    } else if ((environment_.mode_bits & KernelEnvironment::spmd_bit) != 0) {
      make_threads_teams();
    } else {
      give_teams_one_thread();
    }
  }

  void make_threads_teams() {
    facts_.mode = Mode::solo;
    facts_.min_threads = 1;
    facts_.max_threads = std::max(facts_.max_threads, solo_threads);
  }

  void give_teams_one_thread() {
    facts_.mode = Mode::spmd;
    facts_.min_threads = facts_.max_threads = 1;
  }

  void run_without_regions() {
    if (!loops_.empty() &&
        llvm::none_of(reached_, [](llvm::Function *function) { return needs_block_for_team(*function); })) {
      make_threads_teams();
      facts_.has_only_concurrent_loops =
          llvm::all_of(loops_, [](unsigned flags) { return (flags & pass_interface::concurrent_loop) != 0; });
      return;
    }
    give_teams_one_thread();
    for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(kernel_))
      if (size_of(*variable) > largest_stack_variable) make_team_variable(*variable);
  }

  void run_with_workers() {
    facts_.mode = Mode::generic;
    // The main thread has a warp of its own.
    if (facts_.max_threads != 0)
      facts_.max_threads = std::min(facts_.max_threads + warp_threads, most_threads);
  }

  void run_on_all_threads() {
    // Beyond a few words, a copy for each thread costs more than shared memory. A combined construct's
    // firstprivate variables are an exception: the optimiser replaces their copies with the originals.
    constexpr std::uint64_t few_words = 256;
    facts_.mode = Mode::spmd;
    if (has_loop_with(pass_interface::combined_loop)) kernel_.addFnAttr(attribute::has_chunks);
    facts_.has_combined_loop = has_loop_with(pass_interface::combined_loop) ||
                               (compiler_says_spmd() && !has_loop_with(pass_interface::concurrent_loop));
    guard_sequential_code(kernel_, calls_, compiler_says_spmd() ? largest_stack_variable : few_words);
  }

  llvm::Function &kernel_;
  const KernelEnvironment &environment_;
  const SequentialCalls &calls_;
  /// The functions that the kernel may call, up to and including the runtime's entry points.
  const Functions reached_;
  const llvm::SmallVector<unsigned> loops_;
  contract::KernelFacts facts_{};
};

/// The functions that a generic kernel's main thread may run, and that may start a region.
Functions list_main_threads_functions(llvm::Module &module, llvm::ArrayRef<llvm::Function *> generic_kernels,
                                      const SequentialCalls &calls) {
  llvm::SmallVector<llvm::Function *> roots(generic_kernels);
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !is_kernel(function) &&
        (!function.hasLocalLinkage() || (is_built_without_lto() && function.hasAddressTaken())))
      roots.push_back(&function);
  Functions functions;
  for (llvm::Function *root : roots) {
    if (!calls.may_start_region(*root)) continue;
    for (llvm::Function *function : calls.graph().reachable_from(*root, SequentialCalls::is_collective))
      if (calls.may_start_region(*function) && !function->isDeclaration() &&
          !function->hasFnAttribute(attribute::runtime) && !SequentialCalls::is_collective(*function))
        functions.insert(function);
  }
  return functions;
}

void begin_state(llvm::Function &function, Mode mode, llvm::Value *scratch) {
  llvm::IRBuilder<> builder(function.getContext());
  move_to_start(builder, function);
  call_runtime(builder, "__ferry_begin_kernel", nullptr,
               {builder.getInt32(static_cast<unsigned>(mode)),
                scratch != nullptr ? scratch : llvm::ConstantPointerNull::get(builder.getPtrTy())});
  function.addFnAttr(attribute::owns_state);
  function.removeFnAttr(llvm::Attribute::Memory);
}

/// The back end calls global constructors and destructors from kernels of its own.
void begin_state_in_constructors(llvm::Module &module) {
  for (const char *name : {"llvm.global_ctors", "llvm.global_dtors"})
    if (const llvm::GlobalVariable *list = module.getNamedGlobal(name))
      for (const llvm::Use &entry : list->getInitializer()->operands())
        if (auto *function =
                llvm::dyn_cast<llvm::Function>(llvm::cast<llvm::Constant>(entry)->getAggregateElement(1));
            function != nullptr && !function->isDeclaration())
          begin_state(*function, Mode::bare, nullptr);
}

void erase_if_unused(llvm::GlobalValue *global) {
  if (global == nullptr) return;
  global->removeDeadConstantUsers();
  if (global->use_empty()) global->eraseFromParent();
}

} // namespace

bool remove_worker_paths(llvm::Module &module) {
#if LLVM_VERSION_MAJOR >= 21
  // The linker leaves the marks of clang 19's kernels in their old form, which the back end no longer reads.
  llvm::UpgradeNVVMAnnotations(module);
#endif
  for (llvm::CallInst *end : calls_to(module, "__kmpc_target_deinit")) end->eraseFromParent();
  const auto starts = calls_to(module, "__kmpc_target_init");
  for (llvm::CallInst *start : starts) {
    llvm::Function &kernel = *start->getFunction();
    llvm::IRBuilder<> builder(start);
    call_runtime(builder, kernel_start, nullptr, {start->getArgOperand(0), start->getArgOperand(1)});
    llvm::replaceAndRecursivelySimplify(start, builder.getInt32(-1));
    llvm::removeUnreachableBlocks(kernel);
  }
  for (llvm::CallInst *start : calls_to(module, "__kmpc_target_init")) start->eraseFromParent();
  erase_if_unused(module.getFunction("__kmpc_target_init"));
  return !starts.empty();
}

bool choose_kernel_modes(llvm::Module &module) {
  struct Lowered {
    llvm::Function *kernel;
    llvm::Value *hidden_argument;
    contract::KernelFacts facts;
  };
  // The facts must not be all zeros, since an image does not store such a variable.
  contract::KernelFacts bare_facts{};
  bare_facts.min_threads = 1;
  const SequentialCalls calls(module);
  // Until it is inlined, a flush can be told from the fences that the runtime has for its own memory.
  const Functions flushing = calls.graph().reaching(
      [](const llvm::Function &function) { return function.getName() == "__kmpc_flush"; });
  llvm::SmallVector<Lowered> lowered;
  llvm::SmallVector<llvm::Function *> generic_kernels;
  for (llvm::Function *kernel : list_kernels(module)) {
    if (flushing.contains(kernel)) kernel->addFnAttr(attribute::flushes);
    Lowered &own = lowered.emplace_back(Lowered{kernel, nullptr, bare_facts});
    if (llvm::CallInst *start = find_kernel_start(*kernel)) {
      const KernelEnvironment environment(
          llvm::cast<llvm::GlobalVariable>(*start->getArgOperand(0)->stripPointerCasts()));
      own.hidden_argument = start->getArgOperand(1);
      start->eraseFromParent();
      own.facts = KernelLowering(*kernel, environment, calls).lower();
    }
    if (own.facts.mode == Mode::generic) generic_kernels.push_back(kernel);
  }

  for (llvm::Function *function : list_main_threads_functions(module, generic_kernels, calls))
    share_with_workers(*function, calls);
  for (llvm::Function *kernel : generic_kernels) start_generic_team(*kernel);
  for (const auto &[kernel, hidden_argument, facts] : lowered) {
    begin_state(*kernel, facts.mode, facts.reduction_size != 0 ? hidden_argument : nullptr);
    write_kernel_facts(*kernel, facts);
    for (const char *suffix : {"_kernel_environment", "_dynamic_environment"})
      erase_if_unused(module.getNamedGlobal(kernel->getName().str() + suffix));
  }
  begin_state_in_constructors(module);

  for (llvm::Function &function : module)
    if (SequentialCalls::is_collective(function) && !function.hasOptNone()) {
      function.removeFnAttr(llvm::Attribute::NoInline);
      if (function.hasOneUse()) function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  return true;
}

} // namespace ferry::passes
