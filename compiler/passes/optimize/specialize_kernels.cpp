// Gives each kernel a specialized version, and chooses the form of that version's combined loop and the size
// of its blocks. Later passes add assumptions, and `remove_needless_versions` drops a version that has none.
#include "compiler/compat/llvm.h"
#include "compiler/passes/analysis/call_graph.h"
#include "compiler/passes/analysis/kernel_facts.h"
#include "compiler/passes/analysis/thread_loops.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/optimize/kernel_copies.h"
#include "compiler/passes/optimize/launch_program.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "include/contract/pass_interface.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>

namespace ferry::passes {
namespace {

using contract::LoopForm;

/// Why the kernel's combined loop, if it has one, must keep its general form.
unsigned find_loop_obstacles(llvm::Function &kernel, const CallGraph &graph,
                             const contract::KernelFacts &facts) {
  const auto needs = calls_in(kernel, query::loop_needs);
  if (needs.empty())
    return facts.has_combined_loop != 0 && kernel.hasFnAttribute(attribute::has_chunks)
               ? contract::has_own_schedule
               : 0U;
  // A part of the loop in another function would take the general form.
  if (llvm::any_of(graph.reachable_from(kernel), [&kernel](llvm::Function *function) {
        return function != &kernel && !calls_in(*function, query::loop_form).empty();
      }))
    return contract::has_loop_in_callee;
  LaunchInvariance is_invariant;
  unsigned obstacles = 0;
  for (const llvm::CallInst *need : needs) {
    const auto *kind = llvm::dyn_cast<llvm::ConstantInt>(need->getArgOperand(0));
    const bool is_for_bounds =
        kind == nullptr || kind->equalsInt(static_cast<unsigned>(pass_interface::Need::bounds));
    if (!is_invariant(need->getArgOperand(1)) ||
        need->getArgOperand(1) == llvm::ConstantInt::getFalse(kernel.getContext()))
      obstacles |= is_for_bounds ? contract::has_bounds_in_memory : contract::has_team_size_in_memory;
  }
  return obstacles;
}

/// A loop around a large body keeps all that the optimiser has moved out of it in registers. Around a small
/// one, it lets a thread have the loads of several iterations in flight.
LoopForm choose_loop_form(llvm::Function &kernel, const contract::KernelFacts &facts) {
  const llvm::DominatorTree tree(kernel);
  const llvm::LoopInfo loops(tree);
  const auto own = list_thread_loops(loops);
  if (facts.lanes != contract::Lanes::none)
    return LoopForm::single;
  // The host sizes the grid for one loop, and gives few teams to a reduction and to a kernel that reads their
  // numbers.
  return facts.reduction_size != 0 || facts.reads_team_number != 0 || own.size() != 1 ||
                 has_small_body(*own.front())
             ? LoopForm::strided
             : LoopForm::single;
}

void fix_block_size(llvm::Function &kernel, unsigned size) {
  replace_calls(calls_in(kernel, "llvm.nvvm.read.ptx.sreg.ntid.x"), size);
  for (llvm::CallInst *call : calls_in(kernel, "llvm.nvvm.read.ptx.sreg.tid.x"))
    call->addRangeRetAttr(llvm::ConstantRange(llvm::APInt(32, 0), llvm::APInt(32, size)));
}

/// By default the assembler uses few enough registers to fill a multiprocessor with threads. A reduction's
/// own state then leaves too few for an inner loop's loads to be in flight together.
void allow_registers_for_inner_loops(llvm::Function &kernel) {
  const llvm::DominatorTree tree(kernel);
  const llvm::LoopInfo loops(tree);
  if (!llvm::all_of(list_thread_loops(loops), std::mem_fn(&llvm::Loop::isInnermost)))
    compat::set_resident_blocks(kernel, 1);
}

void specialize(llvm::Function &general, const CallGraph &graph, LaunchProgram &program) {
  const contract::KernelFacts facts = read_kernel_facts(general);
  contract::Specialization &header = program.header();
  header.obstacles = find_loop_obstacles(general, graph, facts);
  const bool has_lanes = facts.lanes != contract::Lanes::none;
  header.lanes_parameter = general.getFnAttributeAsParsedInteger(attribute::lanes_parameter);
  // With lanes, the forms would combine a reduction's values in different orders.
  if (header.obstacles == 0 && !calls_in(general, query::loop_needs).empty() &&
      !(has_lanes && facts.reduction_size != 0))
    header.loop_form = choose_loop_form(general, facts);
  llvm::Function &kernel = copy_kernel(general, contract::specialized_suffix, graph);
  kernel.addFnAttr(attribute::specialized);
  if (header.loop_form != LoopForm::general)
    for (const llvm::CallInst *need : calls_in(kernel, query::loop_needs))
      if (!llvm::isa<llvm::Constant>(need->getArgOperand(1)))
        program.require(program.compute(need->getArgOperand(1)));
  if (program.room() == 0) {
    program.truncate(0);
    header.loop_form = LoopForm::general;
    header.obstacles = contract::has_bounds_in_memory;
  }
  // A short loop with a large body is better spread over smaller teams.
  if (facts.mode == contract::Mode::spmd && facts.max_threads > 1 && header.loop_form != LoopForm::single &&
      (facts.has_combined_loop == 0 || header.loop_form == LoopForm::strided || facts.reduction_size != 0 ||
       !general.hasFnAttribute(attribute::has_chunks))) {
    header.block_size = facts.max_threads;
    program.require(
        program.add(contract::Step::is_equal, 1,
                    {program.add(contract::Step::block_size, 64), program.number(header.block_size)}));
    fix_block_size(kernel, header.block_size);
    if (facts.reduction_size != 0)
      allow_registers_for_inner_loops(kernel);
  }
  // A program without steps stands for no version.
  if (general.hasFnAttribute(attribute::preloaded))
    program.number(0);
  replace_calls(calls_in(kernel, query::loop_form), static_cast<unsigned>(header.loop_form));
  replace_calls(calls_in(kernel, query::fixed_block_size), header.block_size);
}

} // namespace

bool specialize_kernels(llvm::Module &module) {
  const CallGraph graph(module);
  for (llvm::Function *kernel : list_kernels(module)) {
    LaunchProgram program(*kernel);
    if (is_built_without_lto())
      program.header().obstacles = contract::lacks_lto;
    else if (llvm::any_of(graph.reachable_from(*kernel), std::mem_fn(&llvm::Function::hasOptNone)))
      program.header().obstacles = contract::is_unoptimised;
    else if (!kernel->arg_empty())
      specialize(*kernel, graph, program);
    program.store();
  }
  return true;
}

} // namespace ferry::passes
