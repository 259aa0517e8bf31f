// The instructions that the simulator has, by family. Each handler translates the current instruction.
#pragma once

#include "plugin/drivers/sim/translator/function_translator.h"

namespace ferry::sim {

using Handler = void (*)(FunctionTranslator &);
using Handlers = std::unordered_map<std::string_view, Handler>;

/// An instruction's last type chooses between these two. Their handlers run once for each element of a packed
/// type, such as `f16x2`.
Handlers integer_instructions();
Handlers floating_instructions();
/// These take any type.
Handlers bit_instructions();
Handlers comparison_instructions();
Handlers conversion_instructions();
Handlers memory_instructions();
Handlers control_instructions();
Handlers synchronization_instructions();

/// Whether other threads may run before the instruction has finished, even without jitter.
bool may_suspend_thread(const ptx::Instruction &instruction);
/// Whether a load, store or atomic is meant for another thread to see. Takes its order and cache modifiers.
bool take_ordering(Opcode &op);
bool is_clock_register(std::string_view name);

/// A register such as `%tid.x`; null if there is none of that name.
Value *read_special_register(FunctionTranslator &t, std::string_view name);

// Types that instructions have whatever their opcode says.
constexpr ptx::Type predicate_type{ptx::Type::Kind::predicate, 1};
constexpr ptx::Type u32_type{ptx::Type::Kind::unsigned_integer, 32};
constexpr ptx::Type u64_type{ptx::Type::Kind::unsigned_integer, 64};

// For floating-point values of any width. Those of 16 bits are calculated as f64, which has so many more
// digits that rounding twice does no harm.
Value *widen_float(FunctionTranslator &t, Value *value, ptx::Type type);
Value *narrow_float(FunctionTranslator &t, Value *value, ptx::Type type,
                    Rounding rounding = Rounding::nearest);
/// For `.ftz` and `.sat`.
Value *flush_subnormal(FunctionTranslator &t, Value *value, ptx::Type type);
Value *saturate_float(FunctionTranslator &t, Value *value);
Rounding take_rounding(Opcode &op);

} // namespace ferry::sim
