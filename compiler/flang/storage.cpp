#include "compiler/flang/storage.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <flang/Optimizer/Builder/MutableBox.h>

namespace ferry::fortran {
namespace {

fir::BaseBoxType descriptor_of(mlir::Type variable) {
  return llvm::dyn_cast<fir::BaseBoxType>(fir::unwrapRefType(variable));
}

/// A descriptor of no data.
Value make_empty(FirBuilder &builder, fir::BaseBoxType type) {
  return fir::factory::createUnallocatedBox(builder, builder.place, type, {});
}

void read_descriptor(FirBuilder &builder, Value variable, bool may_be_absent, Storage &storage) {
  const fir::BaseBoxType type = descriptor_of(variable.getType());
  const auto read = [&] { return fir::isa_ref_type(variable.getType()) ? builder.load(variable) : variable; };
  if (may_be_absent)
    storage.is_present = builder.make<fir::IsPresentOp>(builder.getI1Type(), variable);
  const Value descriptor =
      !may_be_absent ? read()
                     : builder.genIfOp(builder.place, type, storage.is_present, /*withElseRegion=*/true)
                           .genThen([&] { builder.make<fir::ResultOp>(read()); })
                           .genElse([&] { builder.make<fir::ResultOp>(make_empty(builder, type)); })
                           .getResults()[0];
  storage.address = builder.make<fir::BoxAddrOp>(descriptor);
  if (!storage.element_size || fir::isPolymorphicType(type))
    storage.element_size = builder.make<fir::BoxEleSizeOp>(builder.getIndexType(), descriptor);
  if (fir::isPolymorphicType(type))
    storage.dynamic_type = builder.as_index(builder.cast(
        builder.getRefType(builder.getI8Type()),
        builder.make<fir::BoxTypeDescOp>(fir::TypeDescType::get(builder.getNoneType()), descriptor)));
  // A declaration's bounds may be constants, or common to many arrays.
  const bool has_declared_bounds =
      !may_be_absent && descriptor == variable && variable.getDefiningOp<hlfir::DeclareOp>();
  for (unsigned axis = 0; axis < fir::getBoxRank(type); ++axis) {
    auto bounds = builder.make<fir::BoxDimsOp>(descriptor, builder.index(axis));
    const hlfir::Entity declared(variable);
    storage.lower_bounds.push_back(
        has_declared_bounds ? builder.as_index(hlfir::genLBound(builder.place, builder, declared, axis))
                            : bounds.getLowerBound());
    storage.extents.push_back(has_declared_bounds
                                  ? builder.as_index(hlfir::genExtent(builder.place, builder, declared, axis))
                                  : bounds.getExtent());
    if (!has_contiguous_elements(variable) || storage.dynamic_type)
      storage.strides.push_back(bounds.getByteStride());
  }
}

Values list_lengths(FirBuilder &builder, mlir::Type element, const Storage &storage) {
  auto text = llvm::dyn_cast<fir::CharacterType>(element);
  if (!text || text.hasConstantLen())
    return {};
  return {builder.make<arith::DivSIOp>(storage.element_size, builder.index(text.getFKind()))};
}

/// No operation of flang's takes strides in bytes, or a type as a number, so they are written into the
/// descriptor.
Value complete_descriptor(FirBuilder &builder, Value descriptor, const Storage &storage) {
  constexpr std::size_t size_word = 1;
  constexpr std::size_t head_words = 3;
  constexpr std::size_t words_for_each_axis = 3;
  constexpr std::size_t stride_word = 2;
  const Value holder = builder.variable(descriptor.getType());
  builder.store(descriptor, holder);
  const Value words = builder.untyped(holder);
  const auto write_word = [&](std::size_t place, Value number) {
    builder.make<LLVM::StoreOp>(builder.cast(builder.getI64Type(), number),
                                builder.make<LLVM::GEPOp>(words.getType(), builder.getI64Type(), words,
                                                          LLVM::GEPArg(static_cast<int>(place))));
  };
  for (const auto &[axis, stride] : llvm::enumerate(storage.strides))
    write_word(head_words + axis * words_for_each_axis + stride_word, stride);
  if (storage.dynamic_type) {
    write_word(size_word, storage.element_size);
    write_word(head_words + storage.extents.size() * words_for_each_axis, storage.dynamic_type);
  }
  return builder.load(holder);
}

Value make_descriptor(FirBuilder &builder, fir::BaseBoxType type, const Storage &storage) {
  const Value shape = storage.extents.empty()
                          ? Value()
                          : builder.genShape(builder.place, storage.lower_bounds, storage.extents);
  const Value descriptor =
      builder.make<fir::EmboxOp>(type, builder.cast(type.getBaseAddressType(), storage.address), shape,
                                 Value(), list_lengths(builder, element_of(type), storage));
  return storage.strides.empty() && !storage.dynamic_type ? descriptor
                                                          : complete_descriptor(builder, descriptor, storage);
}

} // namespace

mlir::Type element_of(mlir::Type variable) {
  if (const auto text = llvm::dyn_cast<fir::BoxCharType>(variable))
    return text.getEleTy();
  return fir::getFortranElementType(variable);
}

bool has_mutable_descriptor(mlir::Type variable) {
  return fir::isa_ref_type(variable) && descriptor_of(variable);
}

std::optional<std::uint64_t> find_fixed_size(mlir::ModuleOp module, mlir::Type data) {
  if (llvm::isa<fir::BaseBoxType, fir::BoxCharType, mlir::NoneType>(data) || fir::hasDynamicSize(data))
    return std::nullopt;
  const auto layout = fir::getTypeSizeAndAlignment(module.getLoc(), data, mlir::DataLayout(module),
                                                   fir::getKindMapping(module));
  return layout ? std::optional(llvm::alignTo(layout->first, layout->second)) : std::nullopt;
}

bool has_contiguous_elements(Value variable) {
  const fir::BaseBoxType descriptor = descriptor_of(variable.getType());
  if (fir::getBoxRank(descriptor) == 0 || llvm::isa<fir::HeapType>(descriptor.getEleTy()))
    return true;
  if (auto load = variable.getDefiningOp<fir::LoadOp>())
    variable = load.getMemref();
  auto declaration = variable.getDefiningOp<fir::FortranVariableOpInterface>();
  if (auto part = variable.getDefiningOp<hlfir::DesignateOp>(); part && !part.getFortranAttrs())
    return part.getComponent() && part.getIndices().empty() && !hlfir::Entity(part.getMemref()).isArray();
  return declaration &&
         (declaration.hasContiguousAttr() ||
          (llvm::isa<hlfir::DeclareOp>(declaration) && !descriptor_of(declaration->getOperand(0).getType())));
}

Value compute_size(FirBuilder &builder, mlir::Type type) {
  const Value start = builder.make<fir::ZeroOp>(builder.getRefType(builder.getVarLenSeqTy(type)));
  return builder.as_index(builder.make<fir::CoordinateOp>(builder.getRefType(type), start, builder.index(1)));
}

Storage take_apart(FirBuilder &builder, Value variable, bool may_be_absent) {
  const mlir::Type type = variable.getType();
  Storage storage{.address = variable,
                  .may_be_null = may_be_absent || fir::isPointerType(type) || fir::isAllocatableType(type)};
  if (const auto size = find_fixed_size(builder.getModule(), element_of(type)))
    storage.element_size = builder.index(*size);
  if (descriptor_of(type)) {
    read_descriptor(builder, variable, may_be_absent, storage);
  } else if (const auto text = llvm::dyn_cast<fir::BoxCharType>(type)) {
    auto parts =
        builder.make<fir::UnboxCharOp>(builder.getRefType(text.getEleTy()), builder.getIndexType(), variable);
    storage.address = parts.getResult(0);
    storage.element_size = builder.make<arith::MulIOp>(parts.getResult(1), builder.index(text.getKind()));
  } else if (const auto array = llvm::dyn_cast<fir::SequenceType>(fir::unwrapRefType(type))) {
    for (const std::int64_t extent : array.getShape()) {
      storage.lower_bounds.push_back(builder.index(1));
      storage.extents.push_back(builder.index(extent));
    }
  }
  if (!storage.element_size)
    storage.element_size = compute_size(builder, element_of(type));
  measure(builder, storage);
  return storage;
}

Value advance(FirBuilder &builder, Value address, Value bytes) {
  const Value start = builder.untyped(address);
  return builder.cast(address.getType(),
                      builder.make<LLVM::GEPOp>(start.getType(), builder.getI8Type(), start,
                                                builder.cast(builder.getI64Type(), bytes)));
}

void measure(FirBuilder &builder, Storage &storage) {
  const Value zero = builder.index(0);
  Value size = storage.element_size;
  Value has_data = storage.may_be_null ? builder.genIsNotNullAddr(builder.place, storage.address)
                                       : builder.createBool(builder.place, true);
  storage.offset = zero;
  for (const auto &[axis, extent] : llvm::enumerate(storage.extents)) {
    // The last extent of an assumed-size array is -1.
    has_data = builder.make<arith::AndIOp>(
        has_data, builder.make<arith::CmpIOp>(arith::CmpIPredicate::sgt, extent, zero));
    if (storage.strides.empty()) {
      size = builder.make<arith::MulIOp>(size, extent);
      continue;
    }
    const Value reach = builder.make<arith::MulIOp>(builder.make<arith::SubIOp>(extent, builder.index(1)),
                                                    storage.strides[axis]);
    const Value backwards = builder.make<arith::MinSIOp>(reach, zero);
    storage.offset = builder.make<arith::AddIOp>(storage.offset, backwards);
    size = builder.make<arith::AddIOp>(
        size, builder.make<arith::SubIOp>(builder.make<arith::MaxSIOp>(reach, zero), backwards));
  }
  storage.offset = builder.make<arith::SelectOp>(has_data, storage.offset, zero);
  storage.size = builder.make<arith::SelectOp>(has_data, size, zero);
}

Value put_together(FirBuilder &builder, mlir::Type variable, const Storage &storage) {
  if (const auto text = llvm::dyn_cast<fir::BoxCharType>(variable))
    return builder.make<fir::EmboxCharOp>(variable,
                                          builder.cast(builder.getRefType(text.getEleTy()), storage.address),
                                          list_lengths(builder, text.getEleTy(), storage).front());
  if (!descriptor_of(variable))
    return builder.cast(variable, storage.address);
  Value made = make_descriptor(builder, descriptor_of(variable), storage);
  if (has_mutable_descriptor(variable)) {
    const Value holder = builder.variable(made.getType());
    builder.store(made, holder);
    made = builder.cast(variable, holder);
  }
  if (!storage.is_present)
    return made;
  return builder.make<arith::SelectOp>(storage.is_present, made, builder.make<fir::AbsentOp>(variable));
}

} // namespace ferry::fortran
