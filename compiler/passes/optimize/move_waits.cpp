// A blocking construct must seem finished, and need not be. Where the host can get from one construct to the
// next without observing the device, the first may return at once. Each way out of such code then gets a call
// that waits. runtime/constructs/backlog.h has the other half.
//
// Work is *pending* from such a construct to the wait. A function is entered and left with none. One that has
// constructs also gets an *open* copy, for callers in its module, which may be entered and left with some.
#include "compiler/passes/analysis/host_effects.h"
#include "compiler/passes/ir.h"
#include "compiler/passes/options.h"
#include "compiler/passes/passes.h"
#include "support/base/kernel_name.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <set>

namespace ferry::passes {
namespace {

constexpr unsigned region_id_argument = 4;

using Instructions = llvm::SmallVector<llvm::Instruction *>;

/// What a function's callers need to know.
struct WaitSummary {
  /// Of a function without constructs, or else `observes`.
  HostEffect effect = HostEffect::observes;
  /// Null unless it may be entered, or may be left, with pending work.
  llvm::Function *open_copy = nullptr;
  bool accepts_pending = false;
  bool leaves_pending = false;
};
using WaitSummaries = llvm::DenseMap<const llvm::Function *, WaitSummary>;

WaitSummary summary_of_callee(const llvm::Instruction &instruction, const WaitSummaries &summaries) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && !call->isMustTailCall() ? summaries.lookup(call->getCalledFunction())
                                                    : WaitSummary{};
}

HostEffect effect_with_callee(const llvm::Instruction &instruction, const WaitSummaries &summaries) {
  return std::min(effect_of(instruction), summary_of_callee(instruction, summaries).effect);
}

/// Nothing throws while work is pending, so this leaves out the way of an exception.
Instructions list_next(llvm::Instruction &instruction) {
  if (auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(&instruction))
    return {&invoke->getNormalDest()->front()};
  if (!instruction.isTerminator())
    return {instruction.getNextNode()};
  Instructions next;
  for (llvm::BasicBlock *block : llvm::successors(&instruction))
    if (!llvm::is_contained(next, &block->front()))
      next.push_back(&block->front());
  return next;
}

Instructions list_previous(llvm::Instruction &instruction) {
  if (instruction.getPrevNode() != nullptr)
    return {instruction.getPrevNode()};
  Instructions previous;
  for (llvm::BasicBlock *block : llvm::predecessors(instruction.getParent()))
    previous.push_back(block->getTerminator());
  return previous;
}

void call_backlog(llvm::Instruction &before, const char *entry) {
  llvm::IRBuilder<> builder(&before);
  call_runtime(builder, entry, nullptr)->setDoesNotThrow();
}

/// Puts the call on the way from one instruction to the next alone.
void call_between(llvm::Instruction &from, llvm::BasicBlock &to, const char *entry) {
  llvm::BasicBlock *way = llvm::SplitBlockPredecessors(&to, from.getParent(), ".wait");
  call_backlog(*way->getTerminator(), entry);
}

class WaitMover {
public:
  WaitMover(llvm::Function &function, const WaitSummaries &summaries, bool is_open)
      : function_(function), summaries_(summaries), is_open_(is_open) {}

  /// Returns whether the function has changed.
  bool run() {
    find_quiet_code();
    summary.accepts_pending = is_open_ && quiet_.contains(&function_.front().front());
    if (summary.accepts_pending && spread({&function_.front().front()}))
      call_backlog(*function_.front().getFirstNonPHIOrDbgOrAlloca(), "__ferry_before_access");
    for (llvm::CallBase *call : list_all<llvm::CallBase>(function_)) {
      const bool may_leave_pending =
          is_blocking_construct(*call) || summary_of_callee(*call, summaries_).leaves_pending;
      if (may_leave_pending && quiet_.contains(list_next(*call).front()))
        pending_calls_.insert(call);
    }
    // The list grows, as pending work reaches further calls.
    for (std::size_t index = 0; index < pending_calls_.size(); ++index) // NOLINT(modernize-loop-convert)
      follow(*pending_calls_[index]);
    rewrite();
    return !pending_calls_.empty();
  }

  WaitSummary summary;

private:
  bool takes_pending(const llvm::Instruction &instruction) const {
    return is_blocking_construct(instruction) || summary_of_callee(instruction, summaries_).accepts_pending ||
           (is_open_ && llvm::isa<llvm::ReturnInst>(instruction));
  }

  void find_quiet_code() {
    Instructions work;
    for (llvm::Instruction &instruction : llvm::instructions(function_))
      if (takes_pending(instruction))
        work.push_back(&instruction);
    quiet_.insert(work.begin(), work.end());
    while (!work.empty())
      for (llvm::Instruction *previous : list_previous(*work.pop_back_val()))
        if (effect_with_callee(*previous, summaries_) != HostEffect::observes &&
            quiet_.insert(previous).second)
          work.push_back(previous);
  }

  /// Follows pending work through quiet code. Returns whether that uses memory which a kernel may reach.
  bool spread(Instructions work) {
    llvm::DenseSet<llvm::Instruction *> seen(work.begin(), work.end());
    bool uses_memory = false;
    while (!work.empty()) {
      llvm::Instruction *instruction = work.pop_back_val();
      summary.leaves_pending |= llvm::isa<llvm::ReturnInst>(instruction);
      if (summary_of_callee(*instruction, summaries_).accepts_pending)
        pending_calls_.insert(expect<llvm::CallBase>(instruction));
      if (takes_pending(*instruction))
        continue;
      uses_memory |= effect_with_callee(*instruction, summaries_) == HostEffect::uses_memory;
      for (llvm::Instruction *next : list_next(*instruction))
        if (!quiet_.contains(next))
          calls_after_.insert({instruction, next, "__ferry_wait"});
        else if (seen.insert(next).second)
          work.push_back(next);
    }
    return uses_memory;
  }

  void follow(llvm::CallBase &call) {
    if (!is_blocking_construct(call) && !summary_of_callee(call, summaries_).leaves_pending)
      return;
    llvm::Instruction *next = list_next(call).front();
    if (!quiet_.contains(next))
      calls_after_.insert({&call, next, "__ferry_wait"});
    else if (spread({next}))
      calls_after_.insert({&call, next, "__ferry_before_access"});
  }

  void rewrite() {
    for (const auto &[from, to, entry] : calls_after_)
      if (from->isTerminator())
        call_between(*from, *to->getParent(), entry);
      else
        call_backlog(*to, entry);
    for (llvm::CallBase *call : pending_calls_)
      if (is_blocking_construct(*call))
        call_backlog(*call, "__ferry_may_return_early");
      else
        call->setCalledFunction(summary_of_callee(*call, summaries_).open_copy);
  }

  llvm::Function &function_;
  const WaitSummaries &summaries_;
  const bool is_open_;
  /// The instructions from which something that takes pending work can be reached without observing.
  llvm::DenseSet<const llvm::Instruction *> quiet_;
  /// The constructs that may return at once, and the calls that go to open copies.
  llvm::SetVector<llvm::CallBase *> pending_calls_;
  llvm::SetVector<std::tuple<llvm::Instruction *, llvm::Instruction *, const char *>> calls_after_;
};

/// The region's host version runs only if the launch has not.
bool is_host_version(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr)
    return false;
  const llvm::StringRef name = call->getCalledOperand()->getName();
  return name.starts_with(region_prefix) || name.starts_with("__kmpc_") || name.starts_with("__ferry_") ||
         call->hasFnAttr(host_version_mark);
}

std::string describe_obstacle(const llvm::Instruction &obstacle) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&obstacle);
  if (call == nullptr)
    return "has an atomic or volatile access";
  return call->getCalledFunction() != nullptr
             ? "calls " + llvm::demangle(call->getCalledFunction()->getName())
             : "calls through a pointer";
}

/// What the host meets after an instruction.
struct Outlook {
  bool reaches_construct = false;
  /// The first thing that may observe the device. Null if there is none.
  const llvm::Instruction *obstacle = nullptr;
};

Outlook look_ahead(llvm::Instruction &start, const WaitSummaries &summaries) {
  const Instructions first = list_next(start);
  llvm::SetVector<llvm::Instruction *> reached(first.begin(), first.end());
  Outlook outlook;
  for (std::size_t index = 0; index < reached.size(); ++index) { // NOLINT(modernize-loop-convert): it grows
    llvm::Instruction &instruction = *reached[index];
    if (is_blocking_construct(instruction) || summary_of_callee(instruction, summaries).accepts_pending) {
      outlook.reaches_construct = true;
    } else if (effect_with_callee(instruction, summaries) != HostEffect::observes) {
      const Instructions next = list_next(instruction);
      reached.insert(next.begin(), next.end());
    } else if (outlook.obstacle == nullptr && !is_host_version(instruction)) {
      outlook.obstacle = &instruction;
    }
  }
  return outlook;
}

/// For each kernel from which the host cannot get to another construct, says what is in the way.
class WaitReport {
public:
  /// Callees come before their callers.
  void add(llvm::Function &function, const WaitSummaries &summaries) {
    for (llvm::CallBase *call : list_all<llvm::CallBase>(function)) {
      const unsigned line = find_kernel_line(*call);
      if (line == 0)
        continue;
      const auto [reaches_construct, obstacle] = look_ahead(*call, summaries);
      if (reaches_construct)
        continue;
      if (obstacle != nullptr) {
        print(function, line, ", as it then " + describe_obstacle(*obstacle));
        continue;
      }
      last_kernel_lines_[&function] = line;
      if (!function.hasLocalLinkage() || function.hasAddressTaken())
        print(function, line, " if its function is called from another file, or through a pointer");
    }
  }

private:
  /// Of the kernel that the call launches last; 0 if there is none.
  unsigned find_kernel_line(const llvm::CallBase &call) const {
    if (call.getCalledOperand()->getName() != "__tgt_target_kernel")
      return last_kernel_lines_.lookup(call.getCalledFunction());
    return read_kernel_name(call.getArgOperand(region_id_argument)->getName().ltrim('.').split('.').first)
        .line;
  }

  void print(const llvm::Function &function, unsigned line, const std::string &cause) {
    // Flang's modules are not named after their files.
    const llvm::DISubprogram *lines = function.getSubprogram();
    const llvm::StringRef file =
        lines != nullptr ? lines->getFilename() : llvm::StringRef(function.getParent()->getSourceFileName());
    if (printed_.emplace(line, cause).second)
      llvm::errs() << "ferry: note: " << file << ':' << line << ": the host waits for this kernel" << cause
                   << '\n';
  }

  /// For the functions that can return straight after a kernel.
  llvm::DenseMap<const llvm::Function *, unsigned> last_kernel_lines_;
  std::set<std::pair<unsigned, std::string>> printed_;
};

} // namespace

bool move_waits(llvm::Module &module) {
  if (calls_to(module, "__tgt_target_").empty())
    return false;
  llvm::SmallVector<llvm::Function *> callees_first;
  llvm::CallGraph graph(module);
  for (const auto &cycle : llvm::make_range(llvm::scc_begin(&graph), llvm::scc_end(&graph)))
    for (const llvm::CallGraphNode *node : cycle)
      if (node->getFunction() != nullptr && !node->getFunction()->isDeclaration())
        callees_first.push_back(node->getFunction());

  WaitSummaries summaries;
  WaitReport report;
  llvm::SmallVector<llvm::Function *> copies;
  bool changed = false;
  for (llvm::Function *function : callees_first) {
    WaitSummary summary{.effect = HostEffect::none};
    bool has_constructs = false;
    for (const llvm::Instruction &instruction : llvm::instructions(*function)) {
      summary.effect = std::max(summary.effect, effect_with_callee(instruction, summaries));
      has_constructs |= is_blocking_construct(instruction) ||
                        summary_of_callee(instruction, summaries).open_copy != nullptr;
    }
    if (has_constructs && reports_kernels())
      report.add(*function, summaries);
    const bool is_known = !function->isInterposable() && !function->use_empty();
    if (has_constructs && is_known) {
      llvm::ValueToValueMapTy values;
      llvm::Function *copy = copies.emplace_back(llvm::CloneFunction(function, values));
      copy->setName(function->getName() + ".open");
      copy->setLinkage(llvm::GlobalValue::InternalLinkage);
      WaitMover mover(*copy, summaries, /*is_open=*/true);
      mover.run();
      summary = mover.summary;
      summary.open_copy = copy;
    }
    if (has_constructs)
      changed |= WaitMover(*function, summaries, /*is_open=*/false).run();
    if (is_known)
      summaries[function] = summary;
  }
  for (llvm::Function *copy : llvm::reverse(copies))
    erase_if_unused(copy);
  return changed;
}

} // namespace ferry::passes
