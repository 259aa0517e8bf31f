#include "plugin/drivers/sim/limits.h"
#include "plugin/drivers/sim/translator/instructions.h"

namespace ferry::sim {

bool is_clock_register(std::string_view name) {
  return name.starts_with("%clock") || name.starts_with("%globaltimer");
}

Value *read_special_register(FunctionTranslator &t, std::string_view name) {
  if (name == "%tid.x")
    return t.thread_x();
  const auto field = [&t](std::size_t offset) { return t.fixed_field(offset, t.getInt32Ty()); };
  constexpr std::array<std::pair<std::string_view, std::size_t>, 4> vectors{
      {{"%tid.", offsetof(Thread, thread_index)},
       {"%ntid.", offsetof(Thread, block_size)},
       {"%ctaid.", offsetof(Thread, block_index)},
       {"%nctaid.", offsetof(Thread, grid_size)}}};
  for (const auto &[prefix, offset] : vectors)
    if (name.starts_with(prefix) && name.back() >= 'x' && name.back() <= 'z')
      return field(offset + (name.back() - 'x') * sizeof(u32));

  const auto lane = [&] { return t.CreateURem(t.thread_number(), t.getInt32(warp_size)); };
  if (name == "%laneid")
    return lane();
  if (name == "%lanemask_eq")
    return t.CreateShl(t.getInt32(1), lane());
  if (name == "%lanemask_ge")
    return t.CreateShl(t.getInt32(~0U), lane());
  if (name == "%lanemask_gt")
    return t.CreateShl(t.getInt32(~1U), lane());
  if (name == "%lanemask_lt")
    return t.CreateNot(t.CreateShl(t.getInt32(~0U), lane()));
  if (name == "%lanemask_le")
    return t.CreateNot(t.CreateShl(t.getInt32(~1U), lane()));
  if (name == "%warpid")
    return t.CreateUDiv(t.thread_number(), t.getInt32(warp_size));
  if (name == "%smid")
    return field(offsetof(Thread, multiprocessor));
  if (name == "%dynamic_smem_size")
    return field(offsetof(Thread, dynamic_shared_size));
  if (name == "WARP_SZ")
    return t.getInt32(warp_size);
  if (name == "%nwarpid")
    return t.getInt32(limits::threads_per_multiprocessor / warp_size);
  if (name == "%nsmid")
    return t.getInt32(limits::multiprocessors);
  if (!is_clock_register(name))
    return nullptr;
  // The simulated clock runs at 1 GHz.
  return t.CreateLShr(t.call_service(offsetof(Services, nanoseconds)), name.ends_with("_hi") ? 32 : 0);
}

} // namespace ferry::sim
