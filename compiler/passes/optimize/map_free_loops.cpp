// Maps the loop nests of all three languages to threads. Where it is safe and pays, a kernel becomes a solo
// kernel whose teams have lanes, and the lanes share its free loops (include/contract/free_loops.h). That is
// tried on a copy of the kernel, into which its regions and the functions with free loops are inlined.
#include "compiler/compat/llvm.h"
#include "compiler/passes/analysis/solo_mode.h"
#include "compiler/passes/analysis/thread_use.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/lane_memory.h"
#include "compiler/passes/optimize/local_optimizer.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"

#include <cmath>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace ferry::passes {
namespace {

using contract::LaneObstacle;
using contract::Lanes;
namespace free_loop = contract::free_loop;

/// False if the calls are recursive, or too many.
bool inline_structure(llvm::Function &kernel, const Functions &with_free_loops) {
  constexpr unsigned most_calls = 200;
  unsigned count = 0;
  for (auto pending = list_all<llvm::CallBase>(kernel); !pending.empty();) {
    llvm::CallBase &call = *pending.pop_back_val();
    llvm::Function *callee = call.getCalledFunction();
    if (callee == nullptr || callee->isDeclaration() || callee->hasFnAttribute(attribute::runtime) ||
        !(with_free_loops.contains(callee) || callee->hasFnAttribute(attribute::region)))
      continue;
    llvm::InlineFunctionInfo inlined;
    if (++count > most_calls || callee->hasOptNone() || !llvm::InlineFunction(call, inlined).isSuccess())
      return false;
    pending.append(inlined.InlinedCallSites);
  }
  return true;
}

/// A rough count of the instructions that one call runs. A loop is taken to have 16 iterations.
class WorkEstimate {
public:
  double of(const llvm::Instruction &instruction, unsigned loop_depth) {
    constexpr double iterations = 16;
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    llvm::Function *callee = call != nullptr ? call->getCalledFunction() : nullptr;
    const bool counts = callee != nullptr && !callee->isDeclaration() && !is_loop_entry(*callee) &&
                        !callee->hasFnAttribute(FERRY_COLLECTIVE_SECTION) && !call->doesNotReturn();
    return (counts ? of(*callee) : 1) * std::pow(iterations, loop_depth);
  }

private:
  double of(llvm::Function &function) {
    if (const auto [known, is_new] = known_.try_emplace(&function, 1); !is_new)
      return known->second;
    const llvm::DominatorTree tree(function);
    const llvm::LoopInfo loops(tree);
    double sum = 0;
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      sum += of(instruction, loops.getLoopDepth(instruction.getParent()));
    return known_[&function] = sum;
  }

  llvm::DenseMap<const llvm::Function *, double> known_;
};

class NestMapping {
public:
  NestMapping(llvm::Function &kernel, LocalOptimizer &optimizer)
      : kernel_(kernel), optimizer_(optimizer), graph_(*kernel.getParent()) {}

  /// If there is an obstacle, the kernel is of no further use.
  LaneObstacle run() {
    if (!find_loops())
      return LaneObstacle::carries_value;
    if (!has_teams_loop() || !ignores_threads(kernel_, graph_, /*allows_loops=*/true) ||
        !allows_solo_mode(kernel_, graph_))
      return LaneObstacle::needs_its_threads;
    const llvm::DominatorTree tree(kernel_);
    natural_.analyze(tree);
    if (!is_contiguous_outside() && try_flat())
      return LaneObstacle::none;
    return try_lanes_that_wait();
  }

private:
  bool find_loops() {
    for (llvm::CallInst *enter : calls_in(kernel_, free_loop::enter))
      loops_.emplace_back().enter = enter;
    return !loops_.empty() && llvm::all_of(loops_, std::mem_fn(&LaneLoop::isolate)) &&
           llvm::all_of(loops_, std::mem_fn(&LaneLoop::find_blocks));
  }

  /// The calls that give a team its iterations.
  llvm::SmallVector<llvm::CallInst *> list_teams_loops() const {
    auto calls = list_all<llvm::CallInst>(kernel_);
    llvm::erase_if(calls, [](const llvm::CallInst *call) {
      const llvm::StringRef name = call->getCalledOperand()->getName();
      return !name.starts_with("__kmpc_distribute_static_init_") &&
             name != pass_interface::combined_loop_entry;
    });
    return calls;
  }
  bool has_teams_loop() const { return !list_teams_loops().empty(); }

  static unsigned rate_contiguity(const LaneLoop &loop) {
    if (loop.has_flag(free_loop::is_strided))
      return 0;
    llvm::SmallVector<const llvm::Value *> counters{loop.enter};
    for (const llvm::Instruction *instruction : loop.instructions())
      if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(instruction);
          load != nullptr && llvm::isa<llvm::AllocaInst>(load->getPointerOperand()) && loop.varies(load))
        counters.push_back(load);
    return 1 + count_contiguous_accesses(counters);
  }

  /// The counters of the teams' loop start from what the runtime has written to a variable.
  bool is_contiguous_outside() const {
    llvm::SmallVector<const llvm::Value *> counters;
    for (const llvm::LoadInst *load : list_all<llvm::LoadInst>(kernel_)) {
      const llvm::Value *variable = load->getPointerOperand()->stripInBoundsConstantOffsets();
      const auto is_around = [load](const LaneLoop &loop) { return loop.contains(load); };
      const auto is_filled_by = [](const llvm::User *user) {
        const auto *call = llvm::dyn_cast<llvm::CallBase>(user);
        return call != nullptr && call->getCalledFunction() != nullptr &&
               is_loop_entry(*call->getCalledFunction());
      };
      if (llvm::isa<llvm::AllocaInst>(variable) && llvm::none_of(loops_, is_around) &&
          llvm::any_of(variable->users(), is_filled_by))
        counters.push_back(load);
    }
    const unsigned outside = count_contiguous_accesses(counters);
    return llvm::all_of(loops_, [outside](const LaneLoop &loop) {
      const unsigned rating = rate_contiguity(loop);
      // An index such as `row * 3 + i` makes both seem contiguous, and then the inner one is.
      return rating == 0 || (rating == 1 && outside != 0);
    });
  }

  /// From the most contiguous. Among equals, the inner ones come first.
  llvm::SmallVector<const LaneLoop *> sort_loops() const {
    llvm::SmallVector<const LaneLoop *> sorted(llvm::make_pointer_range(loops_));
    llvm::stable_sort(sorted, [](const LaneLoop *one, const LaneLoop *other) {
      return one->blocks.size() < other->blocks.size();
    });
    llvm::stable_sort(sorted, [](const LaneLoop *one, const LaneLoop *other) {
      return rate_contiguity(*one) > rate_contiguity(*other);
    });
    return sorted;
  }

  bool try_flat() {
    const llvm::SmallVector<const LaneLoop *> sorted = sort_loops();
    const LaneLoop *innermost = *llvm::min_element(sorted, [](const LaneLoop *one, const LaneLoop *other) {
      return one->blocks.size() < other->blocks.size();
    });
    const auto is_level = [&](const LaneLoop *loop) {
      return loop->has_flag(free_loop::is_in_free_nest) && loop->contains(innermost->enter) &&
             loop->totals().empty() && !loop->carries_value(natural_);
    };
    LaneMemory memory(kernel_, sorted, graph_);
    if (list_teams_loops().size() != 1 || !llvm::all_of(sorted, is_level) ||
        memory.find_obstacle() != LaneObstacle::none ||
        !memory.needs_no_barrier(*innermost, optimizer_.aliases(kernel_)))
      return false;
    // Each lane repeats the work outside the nest, for a single iteration.
    constexpr unsigned least_share = 2;
    const unsigned share = estimate_share({innermost});
    if (share < least_share)
      return false;
    for (const LaneLoop *loop : sorted)
      for (llvm::Loop *natural : loop->natural_loops(natural_))
        llvm::addStringMetadataToLoop(natural, flat_loop_mark);
    for (const auto &[place, loop] : llvm::enumerate(sorted))
      give_to_lanes(*loop, place);
    note(Lanes::flat, share);
    return true;
  }

  LaneObstacle try_lanes_that_wait() {
    // Such a region's threads already share the work as lanes would.
    if (!calls_in(kernel_, "__ferry_begin_region").empty())
      return LaneObstacle::needs_its_threads;
    llvm::SmallVector<const LaneLoop *> chosen;
    for (const LaneLoop *loop : sort_loops())
      if (llvm::none_of(chosen, [loop](const LaneLoop *other) {
            return other->contains(loop->enter) || loop->contains(other->enter);
          }))
        chosen.push_back(loop);
    const bool is_outer = is_contiguous_outside();
    if (is_outer && llvm::all_of(chosen, [](const LaneLoop *loop) { return loop->totals().empty(); }))
      return LaneObstacle::is_contiguous_outside;
    if (llvm::any_of(chosen, [this](const LaneLoop *loop) { return loop->carries_value(natural_); }))
      return LaneObstacle::carries_value;
    LaneMemory memory(kernel_, chosen, graph_);
    if (const LaneObstacle obstacle = memory.find_obstacle(); obstacle != LaneObstacle::none)
      return obstacle;
    if (is_outer && memory.has_team_variables())
      return LaneObstacle::is_contiguous_outside;
    const unsigned share = estimate_share(chosen);
    if (share == 0)
      return LaneObstacle::is_minor_part;
    for (const LaneLoop *loop : chosen)
      ask_for_unrolling(*loop);
    memory.share();
    for (const LaneLoop *loop : chosen)
      give_to_lanes(*loop, 0);
    note(memory.has_team_variables() ? Lanes::block : is_outer ? Lanes::outer : Lanes::inner, share);
    return LaneObstacle::none;
  }

  /// As `KernelFacts::lane_share`. The loops that share out the teams' iterations do not count as loops.
  unsigned estimate_share(llvm::ArrayRef<const LaneLoop *> chosen) const {
    unsigned base = UINT_MAX;
    for (const LaneLoop *loop : chosen)
      base = std::min(base, natural_.getLoopDepth(loop->enter->getParent()));
    WorkEstimate work;
    double inside = 0;
    double outside = 1;
    for (const llvm::Instruction &instruction : llvm::instructions(kernel_)) {
      const unsigned depth = natural_.getLoopDepth(instruction.getParent());
      const bool is_inside =
          llvm::any_of(chosen, [&](const LaneLoop *loop) { return loop->contains(&instruction); });
      if (is_inside && depth > base)
        inside += work.of(instruction, depth - base - 1);
      else if (depth >= base)
        outside += work.of(instruction, depth - base);
    }
    constexpr double sixteenths = 16;
    constexpr double largest = 1U << 20U;
    return static_cast<unsigned>(std::min(sixteenths * inside / outside, largest));
  }

  /// A lane then has several loads in flight. LLVM does not unroll a loop of an unknown step by itself.
  void ask_for_unrolling(const LaneLoop &loop) const {
    constexpr std::size_t largest_body = 60;
    constexpr unsigned copies = 4;
    for (llvm::Loop *natural : loop.natural_loops(natural_)) {
      std::size_t size = 0;
      for (const llvm::BasicBlock *block : natural->blocks())
        size += block->size() - llvm::count_if(*block, llvm::IsaPred<llvm::NoAliasScopeDeclInst>);
      if (natural->isInnermost() && size <= largest_body)
        llvm::addStringMetadataToLoop(natural, "llvm.loop.unroll.count", copies);
    }
  }

  static void give_to_lanes(const LaneLoop &loop, unsigned place) {
    for (llvm::CallInst *total : loop.totals()) {
      llvm::IRBuilder<> builder(total);
      replace_instruction(*total, call_runtime(builder, "__ferry_combine_lanes", total->getType(),
                                               llvm::SmallVector<llvm::Value *>(total->args())));
    }
    llvm::IRBuilder<> builder(loop.enter);
    llvm::Type *word = builder.getInt32Ty();
    llvm::Value *lane = call_runtime(builder, "__ferry_lane", word);
    llvm::CallInst *first = call_runtime(builder, query::first_iteration, word,
                                         {loop.enter->getArgOperand(0), builder.getInt32(place), lane,
                                          place == 0 ? lane : builder.getInt32(0)});
    first->getCalledFunction()->setOnlyAccessesInaccessibleMemory();
    loop.resolve(first, place == 0
                            ? static_cast<llvm::Value *>(call_runtime(builder, "__ferry_lane_count", word))
                            : builder.getInt32(1));
  }

  void note(Lanes lanes, unsigned share) {
    kernel_.addFnAttr(attribute::lanes, std::to_string(static_cast<unsigned>(lanes)));
    kernel_.addFnAttr(attribute::lane_share, std::to_string(share));
  }

  llvm::Function &kernel_;
  LocalOptimizer &optimizer_;
  const CallGraph graph_;
  llvm::SmallVector<LaneLoop, 4> loops_;
  llvm::LoopInfo natural_;
};

/// The lanes' number becomes the last parameter.
void replace_kernel(llvm::Function &kernel, llvm::Function &trial) {
  llvm::Function &mapped = *append_parameters(trial, llvm::Type::getInt64Ty(kernel.getContext()));
  mapped.setLinkage(kernel.getLinkage());
  mapped.setVisibility(kernel.getVisibility());
  mapped.setComdat(kernel.getComdat());
  mapped.addFnAttr(attribute::lanes_parameter, std::to_string(kernel.arg_size()));
  mapped.takeName(&kernel);
  kernel.replaceAllUsesWith(&mapped);
  kernel.eraseFromParent();
}

} // namespace

bool map_free_loops(llvm::Module &module) {
  if (module.getFunction(free_loop::enter) == nullptr || is_built_without_lto())
    return false;
  const Functions with_free_loops = CallGraph(module).reaching(
      [](const llvm::Function &function) { return function.getName() == free_loop::enter; });
  LocalOptimizer optimizer("sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,sroa,adce");
  for (llvm::Function *kernel : list_kernels(module)) {
    if (!with_free_loops.contains(kernel) || kernel->hasOptNone() || find_kernel_start(*kernel) == nullptr)
      continue;
    llvm::ValueToValueMapTy copies;
    llvm::Function &trial = *llvm::CloneFunction(kernel, copies);
    LaneObstacle obstacle = LaneObstacle::has_unknown_call;
    bool has_serial_loop = true;
    if (inline_structure(trial, with_free_loops)) {
      optimizer.run(trial);
      has_serial_loop = llvm::any_of(calls_in(trial, free_loop::enter), [](llvm::CallInst *enter) {
        return !LaneLoop{.enter = enter}.has_flag(free_loop::has_region);
      });
      obstacle = NestMapping(trial, optimizer).run();
    }
    optimizer.forget();
    if (obstacle == LaneObstacle::none)
      replace_kernel(*kernel, trial);
    else if (has_serial_loop)
      kernel->addFnAttr(attribute::lane_obstacle, std::to_string(static_cast<unsigned>(obstacle)));
    trial.eraseFromParent();
  }
  return true;
}

} // namespace ferry::passes
