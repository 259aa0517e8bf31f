// Barriers, fences, and what the threads of a warp do together.
#include "plugin/drivers/sim/translator/instructions.h"

namespace ferry::sim {
namespace {

/// The two halves of what a service returns.
struct Halves {
  Value *low;
  Value *high;

  Halves(FunctionTranslator &t, Value *word)
      : low(t.CreateTrunc(word, t.getInt32Ty())),
        high(t.CreateTrunc(t.CreateLShr(word, 32), t.getInt32Ty())) {}
};

/// The mask of the lanes that take part is the last operand.
Halves with_warp(FunctionTranslator &t, WarpOperation operation, Value *value, Value *selector = nullptr) {
  if (!t.op.take("sync"))
    throw Unsupported();
  return {t, t.call_service(offsetof(Services, collective),
                            {t.code(operation), t.read(t.operand_count() - 1, u32_type), value,
                             selector != nullptr ? selector : t.getInt64(0), t.site()})};
}

void wait_at_barrier(FunctionTranslator &t) {
  t.op.drop({"cta", "aligned"});
  if (t.op.take("warp"))
    return void(with_warp(t, WarpOperation::synchronize, t.getInt64(0)));
  enum Form : u8 { synchronizes, arrives, reduces };
  const std::size_t form = t.op.choose({"sync", "arrive", "red"});
  // A reduction has its result before the barrier's number and count, and its vote after them.
  const std::size_t first = form == reduces ? 1 : 0;
  const bool has_count = t.operand_count() == 2 + 2 * first;
  Value *vote = form == reduces ? t.read(t.operand_count() - 1, predicate_type) : t.getFalse();
  const auto [votes, threads] =
      Halves(t, t.call_service(offsetof(Services, barrier),
                               {t.code(form == arrives ? BarrierKind::arrive : BarrierKind::wait),
                                t.read(first, u32_type),
                                has_count ? t.read(first + 1, u32_type) : t.getInt32(0), vote, t.site()}));
  if (form == reduces)
    t.result(std::array{votes, t.CreateICmpEQ(votes, threads), t.CreateIsNotNull(votes)}.at(
        t.op.choose({"popc", "and", "or"})));
}

void shuffle_value(FunctionTranslator &t) {
  using enum WarpOperation;
  const WarpOperation operation = std::array{shuffle_up, shuffle_down, shuffle_butterfly, shuffle_index}.at(
      t.op.choose({"up", "down", "bfly", "idx"}));
  Value *selector = t.CreateOr(t.CreateZExt(t.read(2), t.getInt64Ty()),
                               t.CreateShl(t.CreateZExt(t.read(3), t.getInt64Ty()), 32));
  const auto [value, is_in_range] = with_warp(t, operation, t.read(1), selector);
  t.result(value);
  t.second_result(t.CreateIsNotNull(is_in_range));
}

void vote_in_warp(FunctionTranslator &t) {
  const auto [votes, lanes] = with_warp(t, WarpOperation::ballot, t.read(1, predicate_type));
  Value *all = t.CreateICmpEQ(votes, lanes);
  Value *any = t.CreateIsNotNull(votes);
  t.result(std::array{votes, all, any, t.CreateOr(all, t.CreateNot(any))}.at(
      t.op.choose({"ballot", "all", "any", "uni"})));
}

void match_values(FunctionTranslator &t) {
  const auto [equal, lanes] = with_warp(t, WarpOperation::match, t.read(1));
  if (t.op.choose({"any", "all"}) == 0)
    return t.result(equal);
  Value *all = t.CreateICmpEQ(equal, lanes);
  t.result(t.CreateSelect(all, lanes, t.getInt32(0)));
  t.second_result(all);
}

void reduce_in_warp(FunctionTranslator &t) {
  using enum WarpOperation;
  if (t.op.type().is_float())
    throw Unsupported();
  const bool is_signed = t.op.type().is_signed();
  const std::array operations{
      sum,    is_signed ? signed_min : unsigned_min, is_signed ? signed_max : unsigned_max, bit_and, bit_or,
      bit_xor};
  t.result(
      with_warp(t, operations.at(t.op.choose({"add", "min", "max", "and", "or", "xor"})), t.read(1)).low);
}

void read_active_mask(FunctionTranslator &t) {
  // Lanes are active together only if they are at the same instruction. Each `activemask` gets a byte of its
  // own, whose address identifies it.
  auto *mark = new llvm::GlobalVariable(*t.GetInsertBlock()->getModule(), t.getInt8Ty(), /*isConstant=*/false,
                                        llvm::GlobalValue::PrivateLinkage, t.getInt8(0));
  t.result(
      t.call_service(offsetof(Services, active_mask), {t.CreatePtrToInt(mark, t.getInt64Ty()), t.site()}));
}

/// A loop that waits for another thread may have nothing but a fence between its plain loads.
void order_memory(FunctionTranslator &t) {
  t.op.drop({"sc", "acq_rel", "acquire", "release"});
  // A block's threads all run on one host thread, so a fence for the block alone needs no instruction.
  if (t.op.choose({"cta", "cluster", "gl", "gpu", "sys"}) != 0)
    t.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
  t.call_service(offsetof(Services, poll), {t.getFalse()});
}

} // namespace

Handlers synchronization_instructions() {
  return {{"bar", wait_at_barrier},
          {"barrier", wait_at_barrier},
          {"shfl", shuffle_value},
          {"vote", vote_in_warp},
          {"match", match_values},
          {"redux", reduce_in_warp},
          {"activemask", read_active_mask},
          {"membar", order_memory},
          {"fence", order_memory},
          {"nanosleep", [](FunctionTranslator &t) { t.call_service(offsetof(Services, sleep)); }}};
}

} // namespace ferry::sim
