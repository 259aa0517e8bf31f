// Tells the host how many iterations a team's lanes share, where a launch can compute that. In a flat nest,
// the specialized version then has a lane for each iteration of the whole nest, and no loops.
#include "compiler/passes/analysis/kernel_facts.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/launch_parameters.h"
#include "compiler/passes/passes.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace ferry::passes {
namespace {

using contract::Step;
using Levels = llvm::SmallVector<llvm::CallInst *>;

enum Argument : unsigned { count_argument, place_argument, lane_argument };

/// From the most contiguous. Empty unless the host can compute all their counts.
Levels list_levels(llvm::Function &kernel) {
  Levels levels = calls_in(kernel, query::first_iteration);
  LaunchInvariance is_invariant;
  if (!llvm::all_of(levels, [&](const llvm::CallInst *level) {
        return is_invariant(level->getArgOperand(count_argument));
      }))
    return {};
  llvm::stable_sort(levels, [](const llvm::CallInst *one, const llvm::CallInst *other) {
    return expect<llvm::ConstantInt>(one->getArgOperand(place_argument))->getZExtValue() <
           expect<llvm::ConstantInt>(other->getArgOperand(place_argument))->getZExtValue();
  });
  return levels;
}

/// An empty loop has one lane, which finds nothing to do. The limit keeps products from wrapping.
LaunchProgram::Result compute_lanes(LaunchProgram &program, const llvm::CallInst &level) {
  const auto count = program.compute(level.getArgOperand(count_argument));
  return program.minimum(program.add(Step::select, 64, {count, count, program.number(1)}),
                         program.number(INT32_MAX));
}

LaunchProgram::Result multiply_lanes(LaunchProgram &program, const Levels &levels) {
  auto product = program.number(1);
  for (const llvm::CallInst *level : levels)
    product = program.minimum(program.add(Step::multiply, 64, {product, compute_lanes(program, *level)}),
                              program.number(INT32_MAX));
  return product;
}

void cut_back_edges(llvm::Function &kernel) {
  const llvm::DominatorTree tree(kernel);
  const llvm::LoopInfo loops(tree);
  llvm::SmallVector<std::pair<llvm::BranchInst *, llvm::BasicBlock *>> edges;
  for (llvm::Loop *loop : loops.getLoopsInPreorder())
    if (llvm::findOptionMDForLoop(loop, flat_loop_mark) != nullptr) {
      llvm::BasicBlock *latch = loop->getLoopLatch();
      auto *branch = latch != nullptr ? llvm::dyn_cast<llvm::BranchInst>(latch->getTerminator()) : nullptr;
      require(branch != nullptr && branch->isConditional() && loop->isLoopExiting(latch));
      edges.emplace_back(branch, loop->getHeader());
    }
  for (const auto &[branch, header] : edges)
    branch->setCondition(llvm::ConstantInt::getBool(kernel.getContext(), branch->getSuccessor(0) != header));
}

/// Whether each level still has one loop of its own, which ends in its test.
bool has_plain_loops(llvm::Function &kernel, std::size_t count) {
  const llvm::DominatorTree tree(kernel);
  const llvm::LoopInfo loops(tree);
  return count ==
         static_cast<std::size_t>(llvm::count_if(loops.getLoopsInPreorder(), [](const llvm::Loop *loop) {
           return llvm::findOptionMDForLoop(loop, flat_loop_mark) != nullptr && loop->isRotatedForm() &&
                  llvm::isa<llvm::BranchInst>(loop->getLoopLatch()->getTerminator());
         }));
}

void flatten(llvm::Function &kernel, const Levels &levels) {
  constexpr std::size_t steps_for_each_level = 64;
  LaunchParameters parameters(kernel);
  LaunchProgram &program = parameters.program();
  if (program.room() < steps_for_each_level * levels.size() || !has_plain_loops(kernel, levels.size()))
    return;
  LaunchProgram of_count(kernel, contract::lane_count_suffix);
  of_count.pass(multiply_lanes(of_count, levels));
  of_count.store();
  const auto lanes = program.add(Step::argument, 64, {}, program.header().lanes_parameter);
  program.require(program.add(Step::is_equal, 1, {lanes, multiply_lanes(program, levels)}));
  program.store();

  llvm::SmallVector<llvm::Value *> counts;
  for (const llvm::CallInst *level : llvm::drop_end(levels))
    counts.push_back(parameters.value_of(compute_lanes(program, *level), level->getType()));
  for (const auto &[place, level] : llvm::enumerate(levels)) {
    llvm::IRBuilder<> builder(level);
    llvm::Value *first = level->getArgOperand(lane_argument);
    for (llvm::Value *count : llvm::ArrayRef(counts).take_front(place))
      first = builder.CreateUDiv(first, count);
    replace_instruction(*level, place < counts.size() ? builder.CreateURem(first, counts[place]) : first);
  }
  cut_back_edges(kernel);
  parameters.finish();
}

void describe_longest(llvm::Function &kernel, const Levels &levels) {
  LaunchProgram program(kernel, contract::lane_count_suffix);
  auto longest = program.number(1);
  for (const llvm::CallInst *level : levels) {
    const auto count = compute_lanes(program, *level);
    longest =
        program.add(Step::select, 64, {program.add(Step::is_less, 1, {longest, count}), count, longest});
  }
  program.pass(longest);
  if (program.room() != 0)
    program.store();
}

} // namespace

bool flatten_free_loops(llvm::Module &module) {
  bool changed = false;
  for (llvm::Function *kernel : list_specialized_kernels(module)) {
    const Levels levels = list_levels(*kernel);
    if (levels.empty())
      continue;
    if (kernel->getFnAttributeAsParsedInteger(attribute::lanes) ==
        static_cast<unsigned>(contract::Lanes::flat))
      flatten(*kernel, levels);
    else
      describe_longest(*kernel, levels);
    changed = true;
  }
  return changed;
}

} // namespace ferry::passes
