#include "compiler/flang/reductions.h"

#include "include/contract/attributes.h"
#include "include/contract/pass_interface.h"

#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace ferry::fortran {
namespace {

using Item = Reductions::Item;
using Way = Item::Way;

bool is_by_reference(omp::DeclareReductionOp recipe) { return !recipe.getAllocRegion().empty(); }

/// Lists the operations that compute a value from loads, operands first. False if one has a side effect.
bool list_computation(Value value, llvm::SetVector<mlir::Operation *> &steps) {
  mlir::Operation *step = value.getDefiningOp();
  if (step == nullptr)
    return false;
  if (!llvm::isa<LLVM::LoadOp>(step) &&
      (!mlir::isMemoryEffectFree(step) || !llvm::all_of(step->getOperands(), [&steps](Value operand) {
        return list_computation(operand, steps);
      })))
    return false;
  steps.insert(step);
  return true;
}

/// Null unless the recipe is for a descriptor, and combines each element by itself from two loads.
LLVM::StoreOp find_element_store(omp::DeclareReductionOp recipe) {
  auto stores = llvm::to_vector(recipe.getReductionRegion().getOps<LLVM::StoreOp>());
  llvm::erase_if(stores, [](LLVM::StoreOp store) { return store.getAddr().getDefiningOp<LLVM::AllocaOp>(); });
  llvm::SetVector<mlir::Operation *> steps;
  return !recipe.getDataPtrPtrRegion().empty() && stores.size() == 1 &&
                 list_computation(stores[0].getValue(), steps) &&
                 llvm::count_if(steps, llvm::IsaPred<LLVM::LoadOp>) == 2
             ? stores[0]
             : LLVM::StoreOp();
}

void combine_element(Builder &builder, LLVM::StoreOp model, Value total, Value part) {
  llvm::SetVector<mlir::Operation *> steps;
  list_computation(model.getValue(), steps);
  mlir::IRMapping copies;
  // Every operator that Fortran has for arrays is commutative.
  Value source = total;
  for (mlir::Operation *step : steps)
    if (auto load = llvm::dyn_cast<LLVM::LoadOp>(step))
      copies.map(load.getResult(), builder.load(load.getType(), std::exchange(source, part)));
    else
      builder.clone(*step, copies)->setLoc(builder.getLoc());
  builder.store(copies.lookup(model.getValue()), total);
}

void combine_values(Builder &builder, omp::DeclareReductionOp recipe, Value total, Value part) {
  const mlir::Type type = recipe.getType();
  builder.store(
      builder.copy_here(recipe.getReductionRegion(), {builder.load(type, total), builder.load(type, part)})
          .front(),
      total);
}

/// Writes a function `void(total, part)`, and returns its address.
Value make_combiner(Builder &builder, llvm::function_ref<void(Builder &, Value, Value)> write_body) {
  const mlir::Type pointer = builder.pointer_type();
  auto function = builder.add_function("combine", {}, {pointer, pointer}, {"alwaysinline"});
  Builder inside(&function.front().back());
  write_body(inside, function.getArgument(0), function.getArgument(1));
  return builder.make<LLVM::AddressOfOp>(function);
}

Value member(Builder &builder, mlir::Type packed, Value address, std::size_t index) {
  return builder.make<LLVM::GEPOp>(builder.pointer_type(), packed, address,
                                   llvm::ArrayRef<LLVM::GEPArg>{0, static_cast<std::int32_t>(index)});
}

Value make_packed_combiner(Builder &outside, mlir::Type packed, llvm::ArrayRef<Item> items) {
  return make_combiner(outside, [&](Builder &builder, Value totals, Value parts) {
    for (std::size_t index = 0; index < items.size(); ++index) {
      Item item = items[index];
      const Value total = member(builder, packed, totals, index);
      const Value part = member(builder, packed, parts, index);
      if (!item.element_store) {
        combine_values(builder, item.recipe, total, part);
        continue;
      }
      const mlir::Type type = item.element_store.getValue().getType();
      builder.count(builder.number(0), builder.number(builder.size_of(item.type) / builder.size_of(type)),
                    builder.number(1), [&](Value place) {
                      combine_element(builder, item.element_store, builder.element(type, total, place),
                                      builder.element(type, part, place));
                    });
    }
  });
}

/// Writes a function `bool(data...)`. It leaves the totals in the data of the thread that is to add them to
/// the originals, and returns true there.
LLVM::LLVMFuncOp make_packed_reduction(Builder &outside, llvm::ArrayRef<Item> items, bool of_league) {
  constexpr std::uint64_t word_size = 4;
  const auto packed = LLVM::LLVMStructType::getLiteral(
      outside.getContext(), llvm::map_to_vector(items, [](const Item &item) { return item.type; }));
  const std::uint64_t size = llvm::alignTo(outside.size_of(packed), word_size);
  const std::string size_attribute = passes::attribute::reduction_size + ("=" + std::to_string(size));
  using Names = llvm::SmallVector<llvm::StringRef>;
  auto function = outside.add_function(
      "reduce", outside.getI1Type(), llvm::SmallVector<mlir::Type>(items.size(), outside.pointer_type()),
      of_league ? Names{"noinline", FERRY_COLLECTIVE_SECTION, size_attribute} : Names{"alwaysinline"});
  mlir::Operation *end = &function.front().back();
  Builder builder(end);
  const auto add_words = [&]() -> Value {
    return builder.make<LLVM::AllocaOp>(builder.pointer_type(),
                                        LLVM::LLVMArrayType::get(builder.getI8Type(), size),
                                        builder.number(1), /*alignment=*/16);
  };
  const Value mine = add_words();
  const Value other = add_words();
  const auto copy = [&](bool packs) {
    for (const auto &[index, item] : llvm::enumerate(items)) {
      Value from = function.getArgument(index);
      Value to = member(builder, packed, mine, index);
      if (!packs)
        std::swap(from, to);
      const mlir::Type type =
          item.element_store ? LLVM::StoreOp(item.element_store).getValue().getType() : item.type;
      builder.count(builder.number(0), builder.number(builder.size_of(item.type) / builder.size_of(type)),
                    builder.number(1), [&](Value place) {
                      builder.store(builder.load(type, builder.element(type, from, place)),
                                    builder.element(type, to, place));
                    });
    }
  };
  // The words must have defined values also where they are padding.
  builder.make<LLVM::MemsetOp>(mine, builder.number(0, 8), builder.number(size), /*isVolatile=*/false);
  copy(true);
  const Value adds = builder.call(
      of_league ? "__ferry_reduce_league" : "__ferry_reduce_region", builder.getI1Type(),
      {mine, other, builder.number(size / word_size, 32), make_packed_combiner(builder, packed, items)});
  builder.when(of_league
                   ? builder.make<LLVM::AndOp>(adds, builder.call("__ferry_leads_team", builder.getI1Type()))
                   : adds,
               [&] { copy(false); });
  end->setOperands(adds);
  return function;
}

/// The recipe's variable for the private elements, as against those for descriptors.
LLVM::AllocaOp find_elements(omp::DeclareReductionOp recipe) {
  const mlir::Type descriptor = (*recipe.getAllocRegion().getOps<LLVM::AllocaOp>().begin()).getElemType();
  auto variables = llvm::to_vector(recipe.getInitializerRegion().getOps<LLVM::AllocaOp>());
  llvm::erase_if(variables,
                 [descriptor](LLVM::AllocaOp variable) { return variable.getElemType() == descriptor; });
  return variables.size() == 1 ? variables[0] : LLVM::AllocaOp();
}

} // namespace

Value Reductions::add(omp::DeclareReductionOp recipe, Value original) {
  Item &item = items_.emplace_back();
  item.recipe = recipe;
  item.original = original;
  if (is_by_reference(recipe)) {
    initialize_by_reference(item);
    return item.own;
  }
  item.type = recipe.getType();
  item.own = item.data = builder_.variable(item.type);
  builder_.store(
      builder_.copy_here(recipe.getInitializerRegion(), builder_.load(item.type, original)).front(),
      item.own);
  return item.own;
}

void Reductions::initialize_by_reference(Item &item) {
  item.element_store = find_element_store(item.recipe);
  LLVM::AllocaOp elements = item.element_store ? find_elements(item.recipe) : LLVM::AllocaOp();
  if (!elements || builder_.size_of(elements.getElemType()) == 0)
    item.way = Way::in_turns;
  else if (constant_of(elements.getArraySize()) != 1 ||
           builder_.size_of(elements.getElemType()) > passes::largest_stack_variable)
    item.way = Way::by_element;
  const bool needs_thread_copies = item.way == Way::by_element && !of_league_;
  if (needs_thread_copies && !heap_mark_)
    heap_mark_ = builder_.call("__ferry_heap_mark", builder_.pointer_type());

  mlir::IRMapping copies;
  item.own = builder_.copy_here(item.recipe.getAllocRegion(), {}).front();
  builder_.copy_here(item.recipe.getInitializerRegion(), {item.original, item.own}, copies);
  if (item.way == Way::packed) {
    item.type = elements.getElemType();
    item.data = builder_.load(builder_.pointer_type(), item.own);
  } else if (needs_thread_copies) {
    auto variable = copies.lookup(elements.getResult()).getDefiningOp<LLVM::AllocaOp>();
    Builder there(variable);
    const Value size = there.multiply(there.resize(variable.getArraySize(), 64),
                                      there.number(there.size_of(variable.getElemType())));
    variable.replaceAllUsesWith(
        there.call("__ferry_push_thread_copies", there.pointer_type(), {size, there.number(16)}));
    variable.erase();
  }
}

void Reductions::add_to_original(Item &item) {
  if (is_by_reference(item.recipe))
    builder_.copy_here(item.recipe.getReductionRegion(), {item.original, item.own});
  else
    combine_values(builder_, item.recipe, item.original, item.own);
}

void Reductions::combine_packed(llvm::ArrayRef<Item> items) {
  auto reduce =
      builder_.make<LLVM::CallOp>(make_packed_reduction(builder_, items, of_league_),
                                  llvm::map_to_vector(items, [](const Item &item) { return item.data; }));
  builder_.when(reduce.getResult(), [&] {
    for (Item item : items)
      add_to_original(item);
  });
}

void Reductions::combine_in_place() {
  if (of_league_)
    builder_.call("__ferry_begin_team_turn", {});
  for (Item &item : items_)
    if (item.way == Way::by_element) {
      const Value combiner = make_combiner(builder_, [&item](Builder &builder, Value total, Value part) {
        combine_element(builder, item.element_store, total, part);
      });
      builder_.call(of_league_ ? "__ferry_reduce_league_descriptor" : "__ferry_reduce_region_descriptor", {},
                    {item.original, builder_.load(builder_.pointer_type(), item.own), combiner});
    } else if (item.way == Way::in_turns) {
      if (!of_league_)
        builder_.call("__ferry_begin_thread_turn", {});
      add_to_original(item);
      if (!of_league_)
        builder_.call("__ferry_end_thread_turn", {});
    }
  if (of_league_)
    builder_.call("__ferry_end_team_turn", {});
}

void Reductions::finish() {
  const auto packed =
      llvm::filter_to_vector(items_, [](const Item &item) { return item.way == Way::packed; });
  if (packed.size() != items_.size())
    combine_in_place();
  if (!packed.empty())
    combine_packed(packed);
  for (Item &item : items_)
    if (!item.recipe.getCleanupRegion().empty())
      builder_.copy_here(item.recipe.getCleanupRegion(),
                         is_by_reference(item.recipe) ? item.own : builder_.load(item.type, item.own));
  if (heap_mark_)
    builder_.call("__ferry_pop_variables", {}, heap_mark_);
}

} // namespace ferry::fortran
