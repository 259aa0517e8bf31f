// A nest of loops becomes one loop over the numbers of its iterations, shared as C's loops are.
#include "compiler/flang/data_clauses.h"
#include "compiler/flang/lane_totals.h"
#include "compiler/flang/steps.h"
#include "include/contract/attributes.h"
#include "include/contract/pass_interface.h"
#include "include/contract/specialization.h"

#include <mlir/Transforms/RegionUtils.h>

namespace ferry::fortran {
namespace {

using Test = LLVM::ICmpPredicate;
using Flags = LLVM::IntegerOverflowFlags;
using Schedule = pass_interface::Schedule;
using Visit = llvm::function_ref<void(Value)>;

class Loop {
public:
  Loop(omp::LoopNestOp nest, llvm::ArrayRef<omp::LoopWrapperInterface> wrappers)
      : nest_(nest), wrappers_(wrappers), builder_(wrappers.front()) {
    for (mlir::Operation *wrapper : wrappers) {
      if (auto teams = llvm::dyn_cast<omp::DistributeOp>(wrapper))
        of_teams_ = teams;
      if (auto threads = llvm::dyn_cast<omp::WsloopOp>(wrapper))
        of_threads_ = threads;
    }
  }

  void lower() {
    const bool needs_barrier =
        of_threads_ && !of_threads_.getNowait() && !of_teams_ && !ends_region(of_threads_);
    const auto flags = nest_->getAttrOfType<mlir::IntegerAttr>(free_loop_mark);
    const bool is_free = flags && suits_lanes() && totals_.find(nest_, wrappers_);
    llvm::SmallVector<DataClauses, 0> clauses;
    for (mlir::Operation *wrapper : wrappers_) {
      clauses.emplace_back(builder_, wrapper);
      if (auto simd = llvm::dyn_cast<omp::SimdOp>(wrapper))
        add_linear_variables(simd);
      if (wrapper == of_threads_)
        add_linear_variables(of_threads_);
    }
    if (of_threads_ && !linear_.empty())
      builder_.call("__ferry_team_barrier", {});
    totals_.follow_clauses();
    count_iterations();
    if (is_free && linear_.empty())
      share_among_lanes(flags.getInt());
    else
      share();
    for (DataClauses &own : llvm::reverse(clauses))
      own.finish();
    if (needs_barrier)
      builder_.call("__ferry_team_barrier", {});
    wrappers_.front()->erase();
  }

private:
  struct Linear {
    Value original;
    Value own;
    Value start;
    Value step;
  };

  template <class Construct> void add_linear_variables(Construct construct) {
    for (const auto &[index, original] : llvm::enumerate(construct.getLinearVars())) {
      const mlir::Type type = llvm::cast<mlir::TypeAttr>(construct.getLinearVarTypesAttr()[index]).getValue();
      Value step = construct.getLinearStepVars()[index];
      if (!step.getType().isInteger())
        step = builder_.load(type, step);
      const Linear &made =
          linear_.emplace_back(Linear{original, builder_.variable(type), builder_.load(type, original),
                                      builder_.resize(step, type.getIntOrFloatBitWidth())});
      mlir::replaceAllUsesInRegionWith(original, made.own, nest_.getRegion());
    }
  }

  void count_iterations() {
    const Value zero = builder_.number(0);
    const Value one = builder_.number(1);
    total_ = one;
    for (const auto &[lower, upper, own_step] :
         llvm::zip_equal(nest_.getLoopLowerBounds(), nest_.getLoopUpperBounds(), nest_.getLoopSteps())) {
      const Value first = builder_.resize(lower, 64);
      const Value last = builder_.resize(upper, 64);
      const Value step = builder_.resize(own_step, 64);
      const Value falls = builder_.compare(Test::slt, step, zero);
      const Value low = builder_.select(falls, last, first);
      const Value high = builder_.select(falls, first, last);
      const Value steps = builder_.make<LLVM::UDivOp>(
          builder_.subtract(high, low), builder_.select(falls, builder_.subtract(zero, step), step));
      counts_.push_back(
          builder_.select(builder_.compare(Test::slt, high, low), zero, builder_.add(steps, one)));
      total_ = builder_.multiply(total_, counts_.back());
    }
  }

  /// Whether the loop counts up by one from a start that is not negative, so that its number of iterations
  /// fits the counter's type.
  bool is_plain(unsigned level) {
    return constant_of(nest_.getLoopSteps()[level]) == 1 &&
           constant_of(nest_.getLoopLowerBounds()[level]) >= 0;
  }

  /// The counters' values in the iteration whose number is `rest`. The divisions have that number's width.
  Values find_counters(Value rest) {
    Values counters(counts_.size());
    for (unsigned level = counts_.size(); level-- > 0;) {
      Value own = rest;
      if (level != 0) {
        const Value count = builder_.resize(counts_[level], rest.getType().getIntOrFloatBitWidth());
        rest = builder_.make<LLVM::UDivOp>(own, count);
        own = builder_.subtract(own, builder_.multiply(rest, count));
      }
      const Value first = nest_.getLoopLowerBounds()[level];
      own = builder_.multiply(builder_.resize(own, first.getType().getIntOrFloatBitWidth()),
                              nest_.getLoopSteps()[level]);
      counters[level] =
          builder_.make<LLVM::AddOp>(first, own, is_plain(level) ? Flags::nsw | Flags::nuw : Flags::none);
    }
    return counters;
  }

  void write_iteration(Value number, mlir::ValueRange counters) {
    number = builder_.resize(number, 64);
    for (const Linear &variable : linear_) {
      const Value steps = builder_.resize(number, variable.step.getType().getIntOrFloatBitWidth());
      builder_.store(builder_.add(variable.start, builder_.multiply(steps, variable.step)), variable.own);
    }
    builder_.move_here(nest_.getRegion(), counters);
    if (linear_.empty())
      return;
    builder_.when(builder_.compare(Test::eq, builder_.add(number, builder_.number(1)), total_), [this] {
      for (const Linear &variable : llvm::reverse(linear_))
        builder_.store(builder_.load(variable.start.getType(), variable.own), variable.original);
    });
  }

  /// Infinite unless the bounds are constants.
  double most_iterations() {
    double most = 1;
    for (const auto &[lower, upper] :
         llvm::zip_equal(nest_.getLoopLowerBounds(), nest_.getLoopUpperBounds())) {
      const auto first = constant_of(lower);
      const auto last = constant_of(upper);
      if (!first || !last)
        return INFINITY;
      most *= std::abs(static_cast<double>(*last) - static_cast<double>(*first)) + 1;
    }
    return most;
  }

  /// Whether the nest is known to have fewer than 2^31 iterations, so that a 32-bit counter cannot wrap.
  bool is_short() {
    return (counts_.size() == 1 && is_plain(0) &&
            nest_.getIVs()[0].getType().getIntOrFloatBitWidth() <= 32) ||
           most_iterations() <= INT32_MAX;
  }

  bool suits_lanes() {
    return most_iterations() >= contract::free_loop::least_count && !(of_threads_ && has_own_schedule());
  }

  void share_among_lanes(unsigned flags) {
    namespace free_loop = contract::free_loop;
    const mlir::Type word = builder_.getI32Type();
    const auto widen = [this](Value number) -> Value {
      return builder_.make<LLVM::ZExtOp>(total_.getType(), number);
    };
    totals_.begin(builder_);
    const auto [thread, threads] =
        of_threads_ ? find_own_thread() : std::pair(builder_.number(0), builder_.number(1));
    const Value lane = builder_.call(free_loop::enter, word, {total_, builder_.number(flags, 32)});
    const Value step = builder_.call(free_loop::step, word, lane);
    count(builder_.add(thread, widen(lane)), total_, builder_.multiply(threads, widen(step)));
    totals_.combine(builder_);
    builder_.call(free_loop::leave, {}, lane);
    totals_.finish(builder_);
  }

  /// Its number, and the count of threads.
  std::pair<Value, Value> find_own_thread() {
    const auto ask = [this](const std::string &entry) {
      return builder_.resize(builder_.call(entry, builder_.getI32Type()), 64);
    };
    const Value thread = ask(pass_interface::loop_thread_entry);
    return {thread, ask(pass_interface::loop_thread_entry + std::string("_count"))};
  }

  void count(Value first, Value end, Value step) {
    const unsigned bits = is_short() ? 32 : 64;
    builder_.count(builder_.resize(first, bits), builder_.resize(end, bits), builder_.resize(step, bits),
                   [this](Value number) { write_iteration(number, find_counters(number)); });
  }

  bool has_own_schedule() { return of_threads_.getScheduleKind() || of_threads_.getOrdered(); }

  void share() {
    if (of_teams_ && of_threads_ && !of_teams_.getDistScheduleStatic() && !has_own_schedule())
      return share_combined();
    const auto run_part = [this](Value first, Value end, Value step) {
      if (of_threads_)
        share_among_threads(first, end);
      else
        count(first, end, step);
    };
    if (of_teams_)
      share_among_teams(run_part);
    else
      run_part(builder_.number(0), total_, builder_.number(1));
  }

  void share_among_teams(llvm::function_ref<void(Value, Value, Value)> run_part) {
    const mlir::Type wide = total_.getType();
    const Value one = builder_.number(1);
    const Value chunk = of_teams_.getDistScheduleChunkSize();
    unsigned schedule = chunk ? Schedule::distribute_chunked : Schedule::distribute_blocked;
    if (of_threads_)
      schedule |= pass_interface::combined_loop;
    const bool steps_by_stride = !of_threads_ && !of_teams_.getDistScheduleStatic();
    if (steps_by_stride)
      schedule |= pass_interface::steps_by_stride;
    builder_.when(builder_.compare(Test::ne, total_, builder_.number(0)), [&] {
      const Value lower = builder_.variable(wide);
      const Value upper = builder_.variable(wide);
      const Value stride = builder_.variable(wide);
      builder_.store(builder_.number(0), lower);
      builder_.store(builder_.subtract(total_, one), upper);
      builder_.call("__kmpc_distribute_static_init_8u", {},
                    {builder_.null(), builder_.number(0, 32), builder_.number(schedule, 32),
                     builder_.variable(builder_.getI32Type()), lower, upper, stride, one,
                     chunk ? builder_.resize(chunk, 64) : one});
      const Value first = builder_.load(wide, lower);
      const Value end = builder_.add(builder_.load(wide, upper), one);
      const Value step = builder_.load(wide, stride);
      if (!chunk)
        return run_part(first, end, steps_by_stride ? step : one);
      builder_.count(first, total_, step, [&](Value start) {
        run_part(start,
                 builder_.make<LLVM::UMinOp>(builder_.add(start, builder_.subtract(end, first)), total_),
                 one);
      });
    });
  }

  Schedule choose_schedule() {
    if (!of_threads_.getScheduleKind())
      return Schedule::static_chunked;
    switch (*of_threads_.getScheduleKind()) {
    case omp::ClauseScheduleKind::Dynamic: return Schedule::dynamic_chunked;
    case omp::ClauseScheduleKind::Guided: return Schedule::guided_chunked;
    case omp::ClauseScheduleKind::Runtime: return Schedule::from_icv;
    case omp::ClauseScheduleKind::Auto: return Schedule::automatic;
    default: return of_threads_.getScheduleChunk() ? Schedule::static_chunked : Schedule::static_blocked;
    }
  }

  void share_among_threads(Value first, Value end) {
    const mlir::Type wide = total_.getType();
    const mlir::Type word = builder_.getI32Type();
    const Value one = builder_.number(1);
    const Value chunk = of_threads_.getScheduleChunk();
    if (!has_own_schedule()) {
      const auto [own, threads] = find_own_thread();
      return count(builder_.add(first, own), end, threads);
    }
    const unsigned schedule = choose_schedule() + (of_threads_.getOrdered() ? Schedule::ordered_offset : 0U);
    const Value place = builder_.null();
    const Value thread = builder_.number(0, 32);
    // The signed entry point is used, so that an empty loop's upper bound is below its lower bound.
    builder_.call("__kmpc_dispatch_init_8", {},
                  {place, thread, builder_.number(schedule, 32), first, builder_.subtract(end, one), one,
                   chunk ? builder_.resize(chunk, 64) : one});
    const Value lower = builder_.variable(wide);
    const Value upper = builder_.variable(wide);
    builder_.repeat(
        {},
        [&](mlir::ValueRange) {
          return builder_.compare(
              Test::ne, thread,
              builder_.call("__kmpc_dispatch_next_8", word,
                            {place, thread, builder_.variable(word), lower, upper, builder_.variable(wide)}));
        },
        [&](mlir::ValueRange) {
          count(builder_.load(wide, lower), builder_.add(builder_.load(wide, upper), one), one);
          return Values();
        });
  }

  /// The loop has a 64-bit and a 32-bit counter, and each version of the kernel keeps only one of them. C's
  /// loops get the same form in compiler/passes/optimize/flatten_interleaved_loops.cpp.
  void share_combined() {
    using contract::LoopForm;
    const mlir::Type wide = total_.getType();
    const mlir::Type word = builder_.getI32Type();
    of_teams_->getParentOp()->setAttr(passes::attribute::specializable_chunk, builder_.getUnitAttr());
    const Value wide_part = builder_.variable(LLVM::LLVMArrayType::get(wide, 3));
    const Value narrow_part = builder_.variable(LLVM::LLVMArrayType::get(word, 3));
    builder_.call(pass_interface::combined_loop_entry, {}, {total_, wide_part, narrow_part});
    const auto read = [this](mlir::Type type, Value part) {
      const auto at = [&](int index) {
        return builder_.load(type, builder_.element(type, part, builder_.number(index)));
      };
      return std::array{at(0), at(1), at(2)};
    };
    const auto [first, end, step] = read(wide, wide_part);
    const auto [narrow_first, narrow_end, narrow_step] = read(word, narrow_part);
    const Value form = builder_.call(passes::query::loop_form, builder_.getI32Type());
    const auto has_form = [&](LoopForm asked) {
      return builder_.compare(Test::eq, form, builder_.number_like(form, static_cast<int>(asked)));
    };
    const Value is_general = has_form(LoopForm::general);
    const Value is_single = has_form(LoopForm::single);
    builder_.repeat(
        {first, narrow_first, builder_.number(0, 1)},
        [&](mlir::ValueRange now) {
          const Value has_more = builder_.select(is_general, builder_.compare(Test::ult, now[0], end),
                                                 builder_.compare(Test::ult, now[1], narrow_end));
          return builder_.select(now[2], builder_.number(0, 1), has_more);
        },
        [&](mlir::ValueRange now) {
          builder_.call(passes::query::thread_loop, {});
          Values counters = find_counters(now[0]);
          // The general version ignores the 32-bit counter, but must not divide it by a count truncated to 0.
          for (Value &count : counts_)
            count = builder_.select(is_general, builder_.number(1), count);
          for (const auto &[counter, narrow] : llvm::zip_equal(counters, find_counters(now[1])))
            counter = builder_.select(is_general, counter, narrow);
          write_iteration(builder_.select(is_general, now[0], builder_.resize(now[1], 64)), counters);
          return Values{builder_.add(now[0], step),
                        builder_.make<LLVM::AddOp>(now[1], narrow_step, Flags::nuw | Flags::nsw), is_single};
        });
  }

  omp::LoopNestOp nest_;
  /// From the outermost.
  llvm::ArrayRef<omp::LoopWrapperInterface> wrappers_;
  Builder builder_;
  omp::DistributeOp of_teams_;
  omp::WsloopOp of_threads_;
  llvm::SmallVector<Linear> linear_;
  LaneTotals totals_;
  Values counts_;
  Value total_;
};

} // namespace

void lower_loop(omp::LoopNestOp nest) {
  llvm::SmallVector<omp::LoopWrapperInterface> wrappers;
  nest.gatherWrappers(wrappers);
  std::ranges::reverse(wrappers);
  Loop(nest, wrappers).lower();
}

} // namespace ferry::fortran
