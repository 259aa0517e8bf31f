// Branches, calls and the ends of a thread.
#include "plugin/drivers/sim/translator/instructions.h"

namespace ferry::sim {
namespace {

void branch(FunctionTranslator &t) {
  t.op.drop({"uni"});
  t.jump(t.labelled_block(t.operand(0).name));
}

void branch_by_index(FunctionTranslator &t) {
  t.op.drop({"uni", "idx"});
  std::vector<llvm::BasicBlock *> targets;
  for (const std::string_view label : t.branch_table(t.operand(1).name))
    targets.push_back(t.labelled_block(label));
  Value *index = t.read(0, u32_type);
  llvm::BasicBlock *beyond = t.new_block();
  llvm::SwitchInst *choice = t.CreateSwitch(index, beyond);
  for (llvm::BasicBlock *target : targets)
    choice->addCase(t.getInt32(choice->getNumCases()), target);
  t.SetInsertPoint(beyond);
  t.stop(Stop::trap);
}

/// The parameters or results of a call, in the buffer that a `Routine` takes.
class CallBuffer {
public:
  CallBuffer(FunctionTranslator &t, std::span<const ptx::Operand> operands, u64 least_size) : t_(t) {
    Packing packing;
    for (const ptx::Operand &operand : operands) {
      const ptx::Variable *variable = t.own_variable(operand.name);
      if (variable == nullptr)
        throw Unsupported();
      offsets_.emplace_back(variable, packing.add(*variable));
    }
    pointer = t.native_buffer(std::max(packing.size(), least_size));
  }

  void copy(bool inwards) const {
    for (const auto &[variable, offset] : offsets_) {
      Value *own = t_.parameter_pointer(*variable);
      Value *packed = t_.CreateConstGEP1_64(t_.getInt8Ty(), pointer, offset);
      t_.CreateMemCpy(inwards ? packed : own, {}, inwards ? own : packed, {}, variable->size);
    }
  }

  Value *pointer;

private:
  FunctionTranslator &t_;
  std::vector<std::pair<const ptx::Variable *, u64>> offsets_;
};

Value *cuda_function(FunctionTranslator &t, std::string_view name) {
  t.program.prints |= name == "vprintf";
  t.program.allocates |= name == "malloc";
  if (name == "vprintf")
    return t.service_pointer(offsetof(Services, vprintf));
  if (name == "malloc")
    return t.service_pointer(offsetof(Services, malloc));
  if (name == "free")
    return t.service_pointer(offsetof(Services, free));
  if (name == "__assertfail")
    return t.service_pointer(offsetof(Services, assert_fail));
  throw Unsupported(fmt::format("the image has no PTX for '{}'", name));
}

Value *find_callee(FunctionTranslator &t, const ptx::Operand &callee) {
  if (t.own_variable(callee.name) != nullptr) {
    Value *address = t.read(callee, u64_type);
    t.call_service(offsetof(Services, require_function), {address, t.site()});
    return t.CreateIntToPtr(address, t.getPtrTy());
  }
  const ptx::Symbol symbol = t.program.program.find(t.home, callee.name);
  return symbol.function != nullptr ? t.program.address_of(t, *symbol.function)
                                    : cuda_function(t, callee.name);
}

/// `call (results), callee, (parameters), prototype`, of which only the callee is always there.
void call_function(FunctionTranslator &t) {
  t.op.drop({"uni"});
  const std::size_t at = t.operand(0).kind == ptx::Operand::Kind::list ? 1 : 0;
  const bool is_indirect = t.own_variable(t.operand(at).name) != nullptr;
  Value *callee = find_callee(t, t.operand(at));
  // A pointer may lead to a function that returns more than this call expects.
  const CallBuffer results(t, t.operand(0).parts, is_indirect ? t.program.layout.result_bytes : 0);
  const CallBuffer parameters(t, t.operand(std::min(at + 1, t.operand_count() - 1)).parts, 0);
  parameters.copy(true);

  // The call site is restored after the call, since later instructions without a line report the outer one.
  Value *call_site = t.field_pointer(offsetof(Thread, call_site));
  Value *before = t.CreateLoad(t.getInt32Ty(), call_site);
  t.CreateStore(t.CreateSelect(t.CreateIsNull(t.site()), before, t.CreateTrunc(t.site(), t.getInt32Ty())),
                call_site);
  t.CreateCall(routine_type(t.getContext()), callee, {t.thread(), results.pointer, parameters.pointer});
  t.CreateStore(before, call_site);
  results.copy(false);
}

void return_from_function(FunctionTranslator &t) {
  t.op.drop({"uni"});
  t.leave();
}

} // namespace

Handlers control_instructions() {
  using T = FunctionTranslator;
  return {{"bra", branch},
          {"brx", branch_by_index},
          {"call", call_function},
          {"ret", return_from_function},
          {"exit",
           [](T &t) {
             if (t.function.is_kernel)
               t.leave();
             else
               t.stop(Stop::exit);
           }},
          {"trap", [](T &t) { t.stop(Stop::trap); }},
          {"brkpt", [](T &t) { t.stop(Stop::trap); }}};
}

} // namespace ferry::sim
