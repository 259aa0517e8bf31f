#include "compiler/flang/concurrent/iteration.h"

#include "include/contract/fortran_host.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <flang/Optimizer/Builder/Runtime/Stop.h>

namespace ferry::fortran {
namespace {

/// Flang may take such a variable to overlap others.
bool may_overlap(Value variable) {
  auto declaration = variable.getDefiningOp<hlfir::DeclareOp>();
  if (declaration)
    return as_variable(declaration).isTarget() || as_variable(declaration).isPointer() ||
           declaration.getStorage() ||
           !(llvm::isa<mlir::BlockArgument>(declaration.getMemref()) || declaration.getDummyScope() ||
             llvm::isa<fir::AllocaOp, fir::AddrOfOp>(declaration.getMemref().getDefiningOp()));
  mlir::Operation *source = variable.getDefiningOp();
  if (auto guard = llvm::dyn_cast_if_present<fir::IfOp>(source))
    return may_overlap(guard.getThenRegion().front().getTerminator()->getOperand(0));
  return fir::isPointerType(variable.getType()) || source == nullptr || source->getNumOperands() == 0 ||
         may_overlap(source->getOperand(0));
}

/// Whether the variable is known to be contiguous, though it has a descriptor.
bool is_contiguous_array(Value variable) {
  return llvm::isa<fir::BaseBoxType>(variable.getType()) && hlfir::Entity(variable).isArray() &&
         has_contiguous_elements(variable);
}

Value declare_dummy(FirBuilder &builder, Value argument, Value input, bool may_be_absent, Value scope,
                    const std::string &name) {
  using Flags = fir::FortranVariableFlagsEnum;
  const mlir::Type type = argument.getType();
  const bool is_mutable = has_mutable_descriptor(type);
  Flags flags = may_be_absent ? Flags::optional : Flags::None;
  if (is_mutable && fir::isPointerType(type))
    flags = flags | Flags::pointer;
  else if (may_overlap(input))
    flags = flags | Flags::target;
  if (is_mutable && fir::isAllocatableType(type))
    flags = flags | Flags::allocatable;
  if (is_contiguous_array(input))
    flags = flags | Flags::contiguous;
  Value shape;
  Values lengths;
  if (const auto array = llvm::dyn_cast<fir::SequenceType>(fir::unwrapRefType(type)))
    shape = builder.genShape(builder.place, llvm::map_to_vector(array.getShape(), [&](std::int64_t extent) {
                               return builder.index(extent);
                             }));
  if (const auto text = llvm::dyn_cast<fir::CharacterType>(fir::unwrapSequenceType(fir::unwrapRefType(type))))
    lengths.push_back(builder.index(text.getLen()));
  if (llvm::isa<fir::BaseBoxType>(type) && fir::getBoxRank(type) != 0)
    shape = builder.genShift(builder.place, take_apart(builder, argument, may_be_absent).lower_bounds);
  if (llvm::isa<fir::BoxCharType>(type)) {
    auto parts = builder.make<fir::UnboxCharOp>(builder.getRefType(element_of(type)), builder.getIndexType(),
                                                argument);
    argument = parts.getResult(0);
    lengths.push_back(parts.getResult(1));
  }
  auto dummy =
      builder.make<hlfir::DeclareOp>(argument, name, shape, lengths, scope, Value(), 0,
                                     fir::FortranVariableFlagsAttr::get(builder.getContext(), flags));
  return builder.cast(type, dummy.getBase());
}

} // namespace

mlir::func::FuncOp outline_loop(fir::DoConcurrentOp loop, const LoopInputs &inputs) {
  fir::DoConcurrentLoopOp nest = nest_of(loop);
  auto parent = loop->getParentOfType<mlir::func::FuncOp>();
  Values outside(nest->getOperands().take_front(nest.getNumControlOperands()));
  llvm::append_range(outside, inputs.values);
  FirBuilder builder(loop);
  builder.clearInsertionPoint();
  auto function =
      builder.make<mlir::func::FuncOp>((contract::concurrent_body_prefix + parent.getName()).str(),
                                       builder.getFunctionType(mlir::ValueRange(outside).getTypes(), {}));
  mlir::SymbolTable(parent->getParentOp()).insert(function);
  function.setPrivate();
  function->setAttr("llvm.linkage", LLVM::LinkageAttr::get(builder.getContext(), LLVM::Linkage::Internal));
  builder.setInsertionPointToStart(function.addEntryBlock());
  const Value scope = builder.make<fir::DummyScopeOp>();
  for (const auto &[place, input] : llvm::enumerate(outside)) {
    Value own = function.getArgument(place);
    if (place < nest.getNumControlOperands()) {
      nest->setOperand(place, own);
      continue;
    }
    if (is_variable(input))
      own = declare_dummy(builder, own, input, inputs.must_seem_absent.contains(input), scope,
                          ("_QFdo_concurrentE" + llvm::Twine(place)).str());
    for (mlir::OpOperand *use : list_uses_in(input, loop))
      use->set(own);
  }
  loop->moveBefore(builder.make<mlir::func::ReturnOp>());
  // Flang allows nothing in this block but the indices.
  for (mlir::Operation &operation : llvm::make_early_inc_range(loop.getRegion().front()))
    if (&operation != nest)
      operation.moveBefore(loop);
  return function;
}

Value IterationCopies::start_of(Value address, const Storage &storage) {
  return advance(builder_, builder_.untyped(address), storage.offset);
}

void IterationCopies::copy(Value to, Value from, const Storage &storage) {
  builder_.make<LLVM::MemcpyOp>(start_of(to, storage), start_of(from, storage),
                                builder_.cast(builder_.getI64Type(), storage.size), /*isVolatile=*/false);
}

/// With a negative stride, the first element is not the lowest.
Value IterationCopies::first_element_in(Value room, const Storage &original) {
  return advance(builder_, builder_.cast(builder_.getRefType(builder_.getI8Type()), room),
                 builder_.make<arith::SubIOp>(builder_.index(0), original.offset));
}

/// Returns the place of the first element.
Value IterationCopies::make_room(mlir::Type variable, const Storage &original) {
  const mlir::Type data = hlfir::getFortranElementOrSequenceType(variable);
  if (original.strides.empty() && find_fixed_size(builder_.getModule(), data))
    return builder_.variable(data);
  if (!stack_mark_)
    stack_mark_ = builder_.genStackSave(builder_.place);
  constexpr unsigned alignment = 16;
  const Value room =
      builder_.make<LLVM::AllocaOp>(LLVM::LLVMPointerType::get(builder_.getContext()), builder_.getI8Type(),
                                    builder_.cast(builder_.getI64Type(), original.size), alignment);
  return first_element_in(room, original);
}

void IterationCopies::for_each_word(const Merge &merge, Value size,
                                    llvm::function_ref<void(WordIn)> write_body) {
  const mlir::Type word = builder_.getIntegerType(8 * merge.word_size);
  builder_.count(builder_.make<arith::DivUIOp>(size, builder_.index(merge.word_size)), [&](Value place) {
    write_body([&](Value address) -> Value {
      const Value start = start_of(address, merge.original);
      return builder_.make<LLVM::GEPOp>(start.getType(), word, start,
                                        builder_.cast(builder_.getI64Type(), place));
    });
  });
}

/// Another iteration may be changing the original. Each word is read once, so that both copies get the same
/// value.
void IterationCopies::add_merge(mlir::Type variable, const Storage &original, Value own, Value before,
                                Value descriptor) {
  const mlir::Type element = element_of(variable);
  const std::uint64_t size =
      fir::isa_trivial(element) ? find_fixed_size(builder_.getModule(), element).value() : 1;
  const unsigned word_size = fir::isa_complex(element) ? size / 2 : size;
  const Merge &merge = merges_.emplace_back(Merge{original, own, before, descriptor, word_size});
  for_each_word(merge, original.size, [&](WordIn word_in) {
    const Value value = builder_.make<LLVM::LoadOp>(
        builder_.getIntegerType(8 * word_size), word_in(original.address), word_size, /*isVolatile=*/true);
    builder_.make<LLVM::StoreOp>(value, word_in(own));
    builder_.make<LLVM::StoreOp>(value, word_in(before));
  });
}

Value IterationCopies::add_copy(mlir::Type variable, const Storage &original, bool merges) {
  Storage own = original;
  own.address = builder_.cast(original.address.getType(), make_room(variable, original));
  if (merges)
    add_merge(variable, original, own.address, make_room(variable, original), {});
  else
    copy(own.address, original.address, original);
  if (original.may_be_null)
    own.address = builder_.make<arith::SelectOp>(builder_.genIsNotNullAddr(builder_.place, original.address),
                                                 own.address, original.address);
  return put_together(builder_, variable, own);
}

Value IterationCopies::add_copy_if_small(mlir::Type variable, const Storage &original) {
  const Value zero = builder_.index(0);
  const Value less_one = builder_.make<arith::SubIOp>(original.size, builder_.index(1));
  const Value is_small = builder_.make<arith::CmpIOp>(arith::CmpIPredicate::ult, less_one,
                                                      builder_.index(largest_copied_argument));
  Storage copied = original;
  copied.size = builder_.make<arith::SelectOp>(is_small, original.size, zero);
  const auto make_small_room = [&] {
    constexpr std::int64_t word_size = 16;
    const mlir::Type words =
        fir::SequenceType::get({largest_copied_argument / word_size}, builder_.getIntegerType(8 * word_size));
    return builder_.cast(original.address.getType(), first_element_in(builder_.variable(words), original));
  };
  const Value room = make_small_room();

  add_merge(variable, copied, room, make_small_room(), {});
  Storage own = original;
  own.address = builder_.make<arith::SelectOp>(is_small, room, original.address);
  return put_together(builder_, variable, own);
}

/// The iteration may free the copy, so it is on the heap.
Value IterationCopies::add_allocatable(mlir::Type variable, const Storage &original, Locality locality) {
  const mlir::Type address = original.address.getType();
  Storage own = original;
  own.address =
      builder_.absent_unless(builder_.genIsNotNullAddr(builder_.place, original.address), address, [&] {
        return builder_.cast(address,
                             builder_.make<fir::AllocMemOp>(builder_.getVarLenSeqTy(builder_.getI8Type()),
                                                            Values(), Values{original.size}));
      });
  const Value descriptor = allocations_.emplace_back(put_together(builder_, variable, own));
  if (locality.is_kept) {
    add_merge(variable, original, own.address, make_room(variable, original), descriptor);
    merges_.back().must_keep_size = locality.is_result;
  } else {
    copy(own.address, original.address, original);
  }
  return descriptor;
}

Value IterationCopies::add(mlir::Type variable, const Storage &original, Locality locality) {
  if (locality.kind == Locality::redefined && fir::isAllocatableType(variable))
    return add_allocatable(variable, original, locality);
  if (locality.kind == Locality::merged_if_small)
    return add_copy_if_small(variable, original);
  if (locality.kind == Locality::copied || locality.kind == Locality::merged)
    return add_copy(variable, original, locality.kind == Locality::merged);
  return put_together(builder_, variable, original);
}

void IterationCopies::finish() {
  for (const Merge &merge : merges_) {
    const mlir::Type word = builder_.getIntegerType(8 * merge.word_size);
    Value size = merge.original.size;
    Value own = merge.own;
    if (merge.descriptor) {
      const Storage now = take_apart(builder_, merge.descriptor, /*may_be_absent=*/true);
      own = now.address;
      if (merge.must_keep_size)
        builder_.when(builder_.make<arith::CmpIOp>(arith::CmpIPredicate::ne, now.size, size), [this] {
          fir::runtime::genReportFatalUserError(builder_, builder_.place,
                                                "a 'do concurrent' cannot allocate an array for the code "
                                                "after it; allocate it before the loop");
        });
      size = builder_.make<arith::SelectOp>(
          builder_.make<arith::CmpIOp>(arith::CmpIPredicate::eq, now.size, size), size, builder_.index(0));
    }
    for_each_word(merge, size, [&](WordIn word_in) {
      const Value after = builder_.make<LLVM::LoadOp>(word, word_in(own));
      const Value before = builder_.make<LLVM::LoadOp>(word, word_in(merge.before));
      builder_.when(builder_.make<arith::CmpIOp>(arith::CmpIPredicate::ne, before, after),
                    [&] { builder_.make<LLVM::StoreOp>(after, word_in(merge.original.address)); });
    });
  }
  for (const Value descriptor : allocations_)
    builder_.make<fir::FreeMemOp>(
        builder_.cast(fir::HeapType::get(builder_.getI8Type()),
                      take_apart(builder_, descriptor, /*may_be_absent=*/true).address));
  if (stack_mark_)
    builder_.genStackRestore(builder_.place, stack_mark_);
}

} // namespace ferry::fortran
