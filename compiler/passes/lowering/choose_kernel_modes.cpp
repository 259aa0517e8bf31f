// Chooses how each kernel's threads share its work, from what its code does and not from the compiler's mode.
#include "compiler/passes/analysis/kernel_facts.h"
#include "compiler/passes/analysis/sequential_calls.h"
#include "compiler/passes/analysis/solo_mode.h"
#include "compiler/passes/analysis/team_variables.h"
#include "compiler/passes/analysis/thread_use.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/lowering/generic_mode.h"
#include "compiler/passes/lowering/spmdization.h"
#include "compiler/passes/lowering/stacks.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::passes {
namespace {

using contract::Mode;

constexpr unsigned warp_threads = 32;
constexpr unsigned most_threads = 1024;
constexpr unsigned solo_threads = 128;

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
    facts_.has_heap_variables = llvm::any_of(llvm::make_pointee_range(reached_), takes_heap_variables) ||
                                (reaches(stack_entry) && reaches("__ferry_begin_team_turn"));
    facts_.reads_team_number = reaches("omp_get_team_num");
    facts_.lanes = static_cast<contract::Lanes>(kernel.getFnAttributeAsParsedInteger(attribute::lanes));
    facts_.lane_obstacle =
        static_cast<contract::LaneObstacle>(kernel.getFnAttributeAsParsedInteger(attribute::lane_obstacle));
    facts_.lane_share = kernel.getFnAttributeAsParsedInteger(attribute::lane_share);
  }

  contract::KernelFacts lower() {
    if (facts_.lanes != contract::Lanes::none)
      run_with_lanes();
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

  bool reaches(llvm::StringRef start) const {
    return llvm::any_of(
        reached_, [start](const llvm::Function *function) { return function->getName().starts_with(start); });
  }

  void run_with_lanes() {
    facts_.mode = Mode::solo;
    facts_.min_threads = 1;
    facts_.max_threads = facts_.lanes == contract::Lanes::flat ? solo_threads : contract::most_lanes;
    facts_.has_combined_loop = has_loop_with(pass_interface::combined_loop);
    facts_.has_only_concurrent_loops = has_loop_with(pass_interface::concurrent_loop);
    facts_.ignores_counts = 1;
  }

  /// The kernel is one combined loop, whose iterations the runtime shares out as it likes.
  void take_counts_as_hints() {
    const auto is_region = [](const llvm::Function *function) {
      return function->hasFnAttribute(attribute::region);
    };
    const auto regions = llvm::to_vector(llvm::make_filter_range(reached_, is_region));
    if (loops_.size() != 1 || regions.size() != 1 ||
        !regions[0]->hasFnAttribute(attribute::specializable_chunk) || reaches(stack_entry) ||
        !ignores_threads(kernel_, calls_.graph(), /*allows_loops=*/true))
      return;
    facts_.ignores_counts = 1;
    if (facts_.max_threads > 1 && facts_.max_threads < contract::least_useful_threads)
      facts_.max_threads = solo_threads;
    constexpr unsigned threads_argument = 2;
    for (llvm::CallInst *start : calls_in(*regions[0], "__ferry_begin_chunk")) {
      llvm::IRBuilder<> builder(start);
      llvm::Value *threads = start->getArgOperand(threads_argument);
      llvm::Value *is_few = builder.CreateICmpULT(builder.CreateSub(threads, builder.getInt32(2)),
                                                  builder.getInt32(contract::least_useful_threads - 2));
      start->setArgOperand(threads_argument, builder.CreateSelect(is_few, builder.getInt32(-1), threads));
    }
  }

  unsigned find_reduction_size() const {
    unsigned size = 0;
    for (const llvm::Function *function : reached_) {
      size = std::max<unsigned>(size, function->getFnAttributeAsParsedInteger(attribute::reduction_size));
      // Teams that take turns need only the scratch's counters, but a size of 0 would get them no scratch.
      if (function->getName() == "__ferry_begin_team_turn")
        size = std::max(size, 1U);
    }
    return size;
  }

  void run_without_regions() {
    if (!loops_.empty() && allows_solo_mode(kernel_, calls_.graph())) {
      facts_.mode = Mode::solo;
      facts_.min_threads = 1;
      facts_.max_threads = std::max(facts_.max_threads, solo_threads);
      facts_.has_only_concurrent_loops =
          llvm::all_of(loops_, [](unsigned flags) { return (flags & pass_interface::concurrent_loop) != 0; });
      return;
    }
    facts_.mode = Mode::spmd;
    facts_.min_threads = 1;
    facts_.max_threads = 1;
    for (llvm::AllocaInst *variable : list_all<llvm::AllocaInst>(kernel_))
      if (size_of(*variable) > largest_stack_variable)
        make_team_variable(*variable);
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
    take_counts_as_hints();
    if (has_loop_with(pass_interface::combined_loop))
      kernel_.addFnAttr(attribute::has_chunks);
    facts_.has_combined_loop = has_loop_with(pass_interface::combined_loop) ||
                               (compiler_says_spmd() && !has_loop_with(pass_interface::concurrent_loop));
    spmdize(kernel_, calls_, compiler_says_spmd() ? largest_stack_variable : few_words);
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
    if (!calls.may_start_region(*root))
      continue;
    for (llvm::Function *function : calls.graph().reachable_from(*root, SequentialCalls::is_collective))
      if (calls.may_start_region(*function) && !function->isDeclaration() &&
          !function->hasFnAttribute(attribute::runtime) && !SequentialCalls::is_collective(*function))
        functions.insert(function);
  }
  return functions;
}

/// Returns the call.
llvm::CallInst *begin_state(llvm::Function &function, Mode mode, llvm::Value *scratch) {
  llvm::IRBuilder<> builder(function.getContext());
  move_to_start(builder, function);
  function.addFnAttr(attribute::owns_state);
  function.removeFnAttr(llvm::Attribute::Memory);
  return call_runtime(builder, "__ferry_begin_kernel", nullptr,
                      {builder.getInt32(static_cast<unsigned>(mode)),
                       scratch != nullptr ? scratch : llvm::ConstantPointerNull::get(builder.getPtrTy())});
}

void begin_lanes(llvm::Function &kernel, llvm::Instruction &place, contract::Lanes lanes) {
  llvm::IRBuilder<> builder(&place);
  llvm::Value *has_team =
      call_runtime(builder, "__ferry_begin_lanes", builder.getInt1Ty(), kernel.getArg(kernel.arg_size() - 1));
  if (lanes == contract::Lanes::flat)
    llvm::ReplaceInstWithInst(
        llvm::SplitBlockAndInsertIfThen(builder.CreateNot(has_team), &place, /*Unreachable=*/true),
        llvm::ReturnInst::Create(kernel.getContext()));
}

/// The back end calls global constructors and destructors from kernels of its own.
void begin_state_in_constructors(llvm::Module &module) {
  for (const char *name : {"llvm.global_ctors", "llvm.global_dtors"})
    if (const llvm::GlobalVariable *list = module.getNamedGlobal(name))
      for (const llvm::Use &entry : list->getInitializer()->operands())
        if (auto *function =
                llvm::dyn_cast<llvm::Function>(expect<llvm::Constant>(entry)->getAggregateElement(1));
            function != nullptr && !function->isDeclaration())
          begin_state(*function, Mode::bare, nullptr);
}

} // namespace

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
    if (flushing.contains(kernel))
      kernel->addFnAttr(attribute::flushes);
    Lowered &own = lowered.emplace_back(Lowered{kernel, nullptr, bare_facts});
    if (llvm::CallInst *start = find_kernel_start(*kernel)) {
      const KernelEnvironment environment(
          expect<llvm::GlobalVariable>(*start->getArgOperand(0)->stripPointerCasts()));
      own.hidden_argument = start->getArgOperand(1);
      start->eraseFromParent();
      own.facts = KernelLowering(*kernel, environment, calls).lower();
    }
    if (own.facts.mode == Mode::generic)
      generic_kernels.push_back(kernel);
  }

  for (llvm::Function *function : list_main_threads_functions(module, generic_kernels, calls))
    share_with_workers(*function, calls);
  for (llvm::Function *kernel : generic_kernels)
    start_generic_team(*kernel);
  for (const auto &[kernel, hidden_argument, facts] : lowered) {
    llvm::Instruction &next =
        *begin_state(*kernel, facts.mode, facts.reduction_size != 0 ? hidden_argument : nullptr)
             ->getNextNode();
    add_stacks(next, facts, calls.graph());
    if (facts.lanes != contract::Lanes::none)
      begin_lanes(*kernel, next, facts.lanes);
    write_kernel_facts(*kernel, facts);
    for (const char *suffix : {"_kernel_environment", "_dynamic_environment"})
      erase_if_unused(module.getNamedGlobal(kernel->getName().str() + suffix));
  }
  begin_state_in_constructors(module);

  for (llvm::Function &function : module)
    if (SequentialCalls::is_collective(function) && !function.hasOptNone()) {
      function.removeFnAttr(llvm::Attribute::NoInline);
      if (function.hasOneUse())
        function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  return true;
}

} // namespace ferry::passes
