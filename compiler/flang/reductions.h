// The reductions of one construct, combined in the same ways as C's. See
// compiler/passes/lowering/lower_reductions.cpp.
#pragma once

#include "compiler/flang/builder.h"

namespace ferry::fortran {

class Reductions {
public:
  Reductions(Builder &builder, bool of_league) : builder_(builder), of_league_(of_league) {}

  /// Writes the code that makes the item's private variable, and returns that.
  Value add(omp::DeclareReductionOp recipe, Value original);
  /// Writes the code that combines all the private variables into the originals.
  void finish();

  struct Item {
    enum class Way : std::uint8_t { packed, by_element, in_turns };

    omp::DeclareReductionOp recipe;
    Value original;
    Value own;
    Way way = Way::packed;
    /// For an array: its recipe's store of each combined element.
    LLVM::StoreOp element_store;
    /// For a packed item: the address and the type of its data.
    Value data;
    mlir::Type type;
  };

private:
  void initialize_by_reference(Item &item);
  void add_to_original(Item &item);
  void combine_packed(llvm::ArrayRef<Item> items);
  void combine_in_place();

  Builder &builder_;
  const bool of_league_;
  llvm::SmallVector<Item> items_;
  /// The thread's heap mark from before the private copies were pushed; null if none is on the heap.
  Value heap_mark_;
};

} // namespace ferry::fortran
