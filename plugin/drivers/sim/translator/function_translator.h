// Turns one PTX function into a `Routine`. This class has the registers, operands and frame. The instructions
// are in the files that instructions.h lists.
//
// Whatever PTX leaves undefined gets some fixed value here, and never LLVM's poison, so that a wrong program
// cannot cause undefined behaviour in the simulator itself.
#pragma once

#include "plugin/drivers/sim/translator/opcode.h"
#include "plugin/drivers/sim/translator/program_translator.h"

#include <llvm/IR/IRBuilder.h>

namespace ferry::sim {

using llvm::Value;

llvm::FunctionType *routine_type(llvm::LLVMContext &context);

/// See `Description::Kernel::runs_rows`.
bool can_run_rows(const ptx::Function &function);

class FunctionTranslator : public llvm::IRBuilder<> {
public:
  FunctionTranslator(ProgramTranslator &owner, ptx::Symbol symbol, llvm::Function &routine);
  void translate();

  ProgramTranslator &program;
  const ptx::Module &home;
  const ptx::Function &function;

  // The instruction that is being translated.
  Opcode op;
  std::size_t operand_count() const { return instruction_->operands.size(); }
  const ptx::Operand &operand(std::size_t index) const;
  Value *site();
  /// Whether the instruction's speed is worth more code. In a large function, only short loops are hot.
  bool is_hot() const { return is_hot_[instruction_ - function.instructions.data()]; }
  /// The variable that a name means in the instruction's scope; null if it is no variable of this function.
  const ptx::Variable *own_variable(std::string_view name) const;

  // Operands. Only f32 and f64 are LLVM's floating-point types; all other values are integers.
  llvm::Type *type_of(ptx::Type type);
  Value *read(const ptx::Operand &source, ptx::Type type);
  Value *read(std::size_t index, ptx::Type type) { return read(operand(index), type); }
  /// Reads the operand as the instruction's first type.
  Value *read(std::size_t index) { return read(index, op.type()); }
  /// A value that is narrower than its register is extended.
  void write(const ptx::Operand &destination, Value *value, bool is_signed = false);
  /// Writes to the first operand, or to its first part.
  void result(Value *value, bool is_signed = false);
  /// Writes to the second part of the first operand, as in `d|p`, if there is one.
  void second_result(Value *value);
  /// Runs `translate_element` once for each element of a packed type, with that element's operands and types.
  void for_each_element(void (*translate_element)(FunctionTranslator &));
  Value *to_bits(Value *value);
  /// The flag of `add.cc` and its kin.
  Value *carry_flag();

  /// The host's pointer to a `.param` variable.
  Value *parameter_pointer(const ptx::Variable &parameter);
  Value *parameter_buffer() const { return routine_->getArg(2); }
  Value *native_buffer(u64 size);
  /// Takes local memory until the function returns, and gives its address.
  Value *allocate_local(Value *size, u64 alignment);

  // The thread and the simulator. Offsets are into `Thread` and `Services`.
  Value *thread() const { return routine_->getArg(0); }
  Value *field_pointer(std::size_t offset) { return CreateConstGEP1_64(getInt8Ty(), thread(), offset); }
  Value *fixed_field(std::size_t offset, llvm::Type *type) {
    return never_changes(CreateLoad(type, field_pointer(offset)));
  }
  Value *never_changes(llvm::LoadInst *value);
  /// The index along x and the number of the running thread. Both advance in a kernel that runs rows.
  Value *thread_x();
  Value *thread_number();
  Value *service_pointer(std::size_t offset);
  llvm::CallInst *call_service(std::size_t offset, std::initializer_list<Value *> arguments = {});
  template <class Enum> Value *code(Enum value) { return getInt64(static_cast<u64>(value)); }

  // Control flow. After each of the first three, code goes into a new block that nothing reaches yet.
  void jump(llvm::BasicBlock *target);
  void leave();
  void stop(Stop reason, const std::string &text = "");
  void stop_if(Value *condition, Stop reason);
  llvm::BasicBlock *new_block() { return llvm::BasicBlock::Create(getContext(), "", routine_); }
  llvm::BasicBlock *labelled_block(std::string_view label) const;
  const std::vector<std::string_view> &branch_table(std::string_view label) const;
  llvm::MDNode *rarely();

private:
  struct Element {
    unsigned index;
    unsigned width;
    Value *result = nullptr;
  };

  llvm::AllocaInst *native_variable(llvm::Type *type);
  llvm::AllocaInst *register_slot(const ptx::Variable &variable, std::string_view name);
  Value *read_immediate(const ptx::Operand &source, ptx::Type type);
  Value *read_name(std::string_view name);
  Value *address_of(const ptx::Variable &variable);
  Value *resize(Value *value, llvm::Type *type, bool is_signed);
  void bind_parameters(std::span<const std::string_view> names, Value *buffer);
  void enter();
  void place_local_variables();
  void begin_row();
  void clear_registers();
  void translate_instruction();

  llvm::Function *routine_;
  const ptx::Instruction *instruction_ = nullptr;
  std::vector<bool> is_hot_;
  std::optional<Element> element_;
  /// By the index of the instruction that starts it.
  std::unordered_map<std::size_t, llvm::BasicBlock *> blocks_;
  std::map<std::pair<const ptx::Variable *, std::string_view>, llvm::AllocaInst *> registers_;
  std::unordered_map<const ptx::Variable *, Value *> parameter_pointers_;
  std::unordered_map<const ptx::Variable *, Value *> addresses_;
  Value *carry_ = nullptr;
  /// In a kernel that runs rows: the thread's index along x, and where a thread goes when it ends.
  llvm::PHINode *row_index_ = nullptr;
  llvm::BasicBlock *next_in_row_ = nullptr;
  Value *row_start_ = nullptr;
  /// As they were on entry; null if the function does not change them.
  Value *local_top_ = nullptr;
  Value *stack_left_ = nullptr;
};

} // namespace ferry::sim
