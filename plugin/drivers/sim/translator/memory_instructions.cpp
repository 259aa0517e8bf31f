// Loads, stores, atomics and addresses. A hot access has an inline test for the usual case, and else asks the
// simulator, which knows all the GPU's rules.
#include "plugin/drivers/sim/translator/instructions.h"

#include <bit>

namespace ferry::sim {
namespace {

using ptx::Space;

/// A function's parameters have addresses in local memory.
Space space_of_addresses(const FunctionTranslator &t, Space space) {
  return space == Space::parameter && !t.function.is_kernel ? Space::local : space;
}

Window window_of(Space space) {
  return space == Space::shared      ? Window::shared
         : space == Space::local     ? Window::local
         : space == Space::parameter ? Window::parameter
                                     : Window::none;
}

Value *offset_in_window(FunctionTranslator &t, Value *address) { return t.CreateAnd(address, UINT32_MAX); }

Value *generic_address(FunctionTranslator &t, Space space, Value *address) {
  if (window_of(space) == Window::none)
    return address;
  Value *window = space == Space::parameter
                      ? t.getInt64(window_address(Window::parameter))
                      : t.fixed_field(space == Space::shared ? offsetof(Thread, shared_window)
                                                             : offsetof(Thread, local_window),
                                      t.getInt64Ty());
  // A pointer before the start of an array must still lead back into it.
  return t.CreateAdd(window, t.CreateSExt(t.CreateTrunc(address, t.getInt32Ty()), t.getInt64Ty()));
}

/// The host's pointer for an access. It may be used only if `test_failure` is 0.
struct InlineAccess {
  Value *pointer;
  Value *test_failure;
};

InlineAccess access_device_memory(FunctionTranslator &t, Value *address, u64 size) {
  Value *base = t.fixed_field(offsetof(Thread, device_base), t.getInt64Ty());
  Value *table = t.fixed_field(offsetof(Thread, page_table), t.getPtrTy());
  Value *offset = t.CreateSub(address, base);
  Value *page = t.CreateLShr(t.CreateAnd(offset, device_span - 1), std::countr_zero(device_page));
  Value *is_absent =
      t.CreateZExt(t.CreateLoad(t.getInt8Ty(), t.CreateGEP(t.getInt8Ty(), table, page)), t.getInt64Ty());
  return {t.CreateIntToPtr(t.CreateAdd(address, t.getInt64(device_span)), t.getPtrTy()),
          t.CreateOr(t.CreateAnd(offset, -device_span | (size - 1)), is_absent)};
}

InlineAccess access_window(FunctionTranslator &t, Space space, Value *address, u64 size) {
  Value *memory = t.parameter_buffer();
  Value *limit = t.getInt32(packed_size(t.function, t.function.parameters));
  if (space != Space::parameter) {
    const bool is_shared = space == Space::shared;
    memory = t.fixed_field(is_shared ? offsetof(Thread, shared) : offsetof(Thread, local), t.getPtrTy());
    limit = is_shared ? t.fixed_field(offsetof(Thread, shared_size), t.getInt32Ty())
                      : t.CreateLoad(t.getInt32Ty(), t.field_pointer(offsetof(Thread, local_top)));
  }
  Value *offset = offset_in_window(t, address);
  Value *overruns =
      t.CreateICmpUGT(t.CreateAdd(offset, t.getInt64(size)), t.CreateZExt(limit, t.getInt64Ty()));
  return {t.CreateGEP(t.getInt8Ty(), memory, offset),
          t.CreateOr(t.CreateAnd(offset, size - 1), t.CreateZExt(overruns, t.getInt64Ty()))};
}

Value *host_pointer(FunctionTranslator &t, const ptx::Operand &operand, Space space, u64 size,
                    unsigned access) {
  if (operand.kind != ptx::Operand::Kind::address)
    throw Unsupported();
  const ptx::Variable *named = t.own_variable(operand.name);
  if (named == nullptr)
    named = t.program.program.find(t.home, operand.name).variable;
  if (named != nullptr && named->space == Space::parameter)
    return t.CreateConstGEP1_64(t.getInt8Ty(), t.parameter_pointer(*named), operand.value);
  space = named != nullptr && named->space != Space::registers ? named->space : space_of_addresses(t, space);

  Value *address = t.read(operand, u64_type);
  const auto ask = [&] {
    return t.CreateIntToPtr(
        t.call_service(offsetof(Services, resolve),
                       {generic_address(t, space, address), t.getInt64(size), t.getInt64(access), t.site()}),
        t.getPtrTy());
  };
  if (!t.is_hot())
    return ask();
  const InlineAccess usual = window_of(space) == Window::none ? access_device_memory(t, address, size)
                                                              : access_window(t, space, address, size);
  llvm::BasicBlock *tested = t.GetInsertBlock();
  llvm::BasicBlock *calling = t.new_block();
  llvm::BasicBlock *resolved = t.new_block();
  t.CreateCondBr(t.CreateIsNotNull(usual.test_failure), calling, resolved, t.rarely());
  t.SetInsertPoint(calling);
  Value *answer = ask();
  t.CreateBr(resolved);
  t.SetInsertPoint(resolved);
  llvm::PHINode *pointer = t.CreatePHI(t.getPtrTy(), 2);
  pointer->addIncoming(usual.pointer, tested);
  pointer->addIncoming(answer, calling);
  return pointer;
}

/// The registers of a load or store, which may be a vector.
std::span<const ptx::Operand> elements_of(FunctionTranslator &t, std::size_t index) {
  t.op.drop({"v2", "v4", "v8"});
  const ptx::Operand &operand = t.operand(index);
  return operand.parts.empty() ? std::span(&operand, 1) : operand.parts;
}

void poll(FunctionTranslator &t, Value *changed_memory) {
  t.call_service(offsetof(Services, poll), {changed_memory});
}

// Every ordered load acquires, and every ordered store releases. On x86-64 those fences cost nothing.
void load(FunctionTranslator &t) {
  const ptx::Type type = t.op.type();
  const auto elements = elements_of(t, 0);
  const bool is_ordered = take_ordering(t.op);
  const Space space = t.op.take_space();
  Value *pointer = host_pointer(t, t.operand(1), space, elements.size() * type.bytes(), reads);
  const bool is_fixed = t.function.is_kernel && space == Space::parameter &&
                        llvm::is_contained(t.function.parameters, t.operand(1).name);
  for (std::size_t index = 0; index < elements.size(); ++index) {
    llvm::LoadInst *value = t.CreateAlignedLoad(
        t.type_of(type), t.CreateConstGEP1_64(t.type_of(type), pointer, index), llvm::Align(1), is_ordered);
    t.write(elements[index], is_fixed ? t.never_changes(value) : value, type.is_signed());
  }
  if (!is_ordered)
    return;
  t.CreateFence(llvm::AtomicOrdering::Acquire);
  poll(t, t.getFalse());
}

void store(FunctionTranslator &t) {
  const ptx::Type type = t.op.type();
  const auto elements = elements_of(t, 1);
  const bool is_ordered = take_ordering(t.op);
  Value *pointer = host_pointer(t, t.operand(0), t.op.take_space(), elements.size() * type.bytes(), writes);
  if (is_ordered)
    t.CreateFence(llvm::AtomicOrdering::Release);
  for (std::size_t index = 0; index < elements.size(); ++index)
    t.CreateAlignedStore(t.read(elements[index], type), t.CreateConstGEP1_64(t.type_of(type), pointer, index),
                         llvm::Align(), is_ordered);
  if (is_ordered)
    poll(t, t.getTrue());
}

Value *sum_of_floats(FunctionTranslator &t, ptx::Type type, Value *old, Value *term, bool flushes) {
  const unsigned elements = std::exchange(type.elements, 1);
  Value *sums = llvm::Constant::getNullValue(old->getType());
  const auto flushed = [&](Value *value) { return flushes ? flush_subnormal(t, value, type) : value; };
  for (u64 shift = 0; shift < u64{elements} * type.width; shift += type.width) {
    const auto element = [&](Value *bits) {
      Value *part = t.CreateTrunc(t.CreateLShr(bits, shift), t.getIntNTy(type.width));
      return flushed(widen_float(t, t.CreateBitCast(part, t.type_of(type)), type));
    };
    Value *sum = t.to_bits(narrow_float(t, flushed(t.CreateFAdd(element(old), element(term))), type));
    sums = t.CreateOr(sums, t.CreateShl(t.CreateZExt(sum, old->getType()), shift));
  }
  return sums;
}

/// What an atomic instruction leaves in place of `old`. Its operands start at `first`.
Value *updated_value(FunctionTranslator &t, Value *old, std::size_t first, Space space) {
  const ptx::Type type = t.op.type();
  Value *b = t.to_bits(t.read(first));
  Value *one = llvm::ConstantInt::get(old->getType(), 1);
  t.op.drop({"noftz"});
  if (t.op.take("add"))
    return type.is_float() ? sum_of_floats(t, type, old, b, type.width == 32 && space != Space::shared)
                           : t.CreateAdd(old, b);
  if (type.is_float())
    throw Unsupported();
  if (t.op.take("exch"))
    return b;
  if (t.op.take("cas"))
    return t.CreateSelect(t.CreateICmpEQ(old, b), t.read(first + 1), old);
  if (t.op.take("and"))
    return t.CreateAnd(old, b);
  if (t.op.take("or"))
    return t.CreateOr(old, b);
  if (t.op.take("xor"))
    return t.CreateXor(old, b);
  if (t.op.take("inc"))
    return t.CreateSelect(t.CreateICmpUGE(old, b), llvm::Constant::getNullValue(old->getType()),
                          t.CreateAdd(old, one));
  if (t.op.take("dec"))
    return t.CreateSelect(t.CreateOr(t.CreateIsNull(old), t.CreateICmpUGT(old, b)), b, t.CreateSub(old, one));
  Value *is_less = type.is_signed() ? t.CreateICmpSLT(old, b) : t.CreateICmpULT(old, b);
  return t.op.choose({"min", "max"}) == 0 ? t.CreateSelect(is_less, old, b) : t.CreateSelect(is_less, b, old);
}

void update_atomically(FunctionTranslator &t) {
  const ptx::Type type = t.op.type();
  const std::size_t address = t.op.name == "atom" ? 1 : 0;
  const Space space = t.op.take_space();
  take_ordering(t.op);
  const bool is_associative =
      !type.is_float() && Opcode(t.op).take_one_of({"add", "min", "max", "and", "or", "xor"});
  Value *pointer = host_pointer(t, t.operand(address), space, type.bytes(),
                                reads | writes | (is_associative ? combines : 0));
  llvm::BasicBlock *attempt = t.new_block();
  t.CreateBr(attempt);
  t.SetInsertPoint(attempt);
  Value *old = t.CreateLoad(t.getIntNTy(type.total_width()), pointer, /*isVolatile=*/true);
  Value *updated = updated_value(t, old, address + 1, space);
  constexpr auto order = llvm::AtomicOrdering::SequentiallyConsistent;
  Value *outcome = t.CreateAtomicCmpXchg(pointer, old, updated, llvm::Align(type.bytes()), order, order);
  llvm::BasicBlock *done = t.new_block();
  t.CreateCondBr(t.CreateExtractValue(outcome, 1), done, attempt);
  t.SetInsertPoint(done);
  if (address != 0)
    t.result(old, type.is_signed());
  poll(t, t.CreateICmpNE(old, updated));
}

void convert_address(FunctionTranslator &t) {
  const Space space = space_of_addresses(t, t.op.take_space());
  Value *address = t.CreateZExt(t.read(1), t.getInt64Ty());
  const bool leaves_generic = t.op.take("to");
  if (window_of(space) == Window::none)
    return t.result(leaves_generic ? address : generic_address(t, space, address));
  // As on a GPU, a null pointer differs from a window's first variable, and is null again when it comes back.
  Value *null = t.getInt64(0);
  Value *in_window = t.getInt64(UINT32_MAX);
  t.result(
      leaves_generic
          ? t.CreateSelect(t.CreateICmpEQ(address, null), in_window, offset_in_window(t, address))
          : t.CreateSelect(t.CreateICmpEQ(address, in_window), null, generic_address(t, space, address)));
}

void test_address_space(FunctionTranslator &t) {
  const Space space = t.op.take_space();
  // Constants lie in device memory here, so nothing tells them from it.
  if (space == Space::constant)
    throw Unsupported();
  t.result(t.CreateICmpEQ(t.CreateLShr(t.read(1, u64_type), window_shift), t.code(window_of(space))));
}

void prefetch(FunctionTranslator &t) {
  t.op.take_space();
  t.op.drop({"L1", "L2", "L2::evict_last", "L2::evict_normal"});
}

void allocate_on_stack(FunctionTranslator &t) {
  const u64 alignment = t.operand_count() > 2 ? t.operand(2).value : 8;
  t.result(t.allocate_local(t.CreateZExt(t.read(1), t.getInt64Ty()), alignment));
}

} // namespace

// The host's own order of memory is as strong as any of these.
bool take_ordering(Opcode &op) {
  op.drop({"weak",
           "cta",
           "cluster",
           "gpu",
           "sys",
           "nc",
           "ca",
           "cg",
           "cs",
           "lu",
           "cv",
           "wb",
           "wt",
           "L1::evict_normal",
           "L1::evict_unchanged",
           "L1::evict_first",
           "L1::evict_last",
           "L1::no_allocate",
           "L2::64B",
           "L2::128B",
           "L2::256B"});
  return op.take_one_of({"volatile", "relaxed", "acquire", "release", "acq_rel"}).has_value();
}

Handlers memory_instructions() {
  using T = FunctionTranslator;
  return {
      {"ld", load},
      {"ldu", load},
      {"st", store},
      {"atom", update_atomically},
      {"red", update_atomically},
      {"cvta", convert_address},
      {"isspacep", test_address_space},
      {"prefetch", prefetch},
      {"prefetchu", prefetch},
      {"alloca", allocate_on_stack},
      {"stacksave",
       [](T &t) { t.result(t.CreateLoad(t.getInt32Ty(), t.field_pointer(offsetof(Thread, local_top)))); }},
      {"stackrestore",
       [](T &t) { t.CreateStore(t.read(0, u32_type), t.field_pointer(offsetof(Thread, local_top))); }}};
}

} // namespace ferry::sim
