// The lists in which `forall`, `where` and an assignment with a vector subscript save their operands before
// they assign.
#include "runtime/gpu/fortran/allocation.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): flang's names
namespace ferry::device {
namespace {

struct TemporaryStack {
  Descriptor **items;
  u64 count;
  u64 capacity;
};

/// With room for an addendum, which only some descriptors have.
FERRY_INLINE u64 size_with_addendum(const Descriptor &model) {
  return __builtin_offsetof(Descriptor, dimensions) + model.rank * sizeof(Dimension) + sizeof(void *);
}

FERRY_INLINE void copy_descriptor(Descriptor &to, const Descriptor &from) {
  __builtin_memcpy(&to, &from, __builtin_offsetof(Descriptor, dimensions));
  take_shape(to, from);
  to.set_table(from.table());
}

FERRY_INLINE TemporaryStack *create_stack() {
  auto *stack = allocate_bytes<TemporaryStack>(sizeof(TemporaryStack));
  *stack = {};
  return stack;
}

FERRY_INLINE Descriptor &push(TemporaryStack &stack, const Descriptor &item) {
  if (stack.count == stack.capacity) {
    stack.capacity = 2 * stack.capacity + 8;
    auto **larger = allocate_bytes<Descriptor *>(stack.capacity * sizeof(Descriptor *));
    for (u64 index = 0; index < stack.count; ++index)
      larger[index] = stack.items[index];
    __ferry_free(static_cast<void *>(stack.items));
    stack.items = larger;
  }
  auto *copy = allocate_bytes<Descriptor>(size_with_addendum(item));
  copy_descriptor(*copy, item);
  stack.items[stack.count++] = copy;
  return *copy;
}

FERRY_INLINE void destroy_stack(TemporaryStack *stack, bool owns_data) {
  for (u64 index = 0; index < stack->count; ++index) {
    if (owns_data)
      __ferry_free(stack->items[index]->data);
    __ferry_free(stack->items[index]);
  }
  __ferry_free(static_cast<void *>(stack->items));
  __ferry_free(stack);
}

} // namespace

FERRY_ENTRY TemporaryStack *_FortranACreateDescriptorStack(const char * /*file*/, i32 /*line*/) {
  return create_stack();
}

FERRY_ENTRY void _FortranAPushDescriptor(TemporaryStack *stack, const Descriptor &item) {
  push(*stack, item);
}

FERRY_ENTRY void _FortranADescriptorAt(TemporaryStack *stack, u64 index, Descriptor &item) {
  copy_descriptor(item, *stack->items[index]);
}

FERRY_ENTRY void _FortranADestroyDescriptorStack(TemporaryStack *stack) {
  destroy_stack(stack, /*owns_data=*/false);
}

FERRY_ENTRY TemporaryStack *_FortranACreateValueStack(const char * /*file*/, i32 /*line*/) {
  return create_stack();
}

FERRY_ENTRY void _FortranAPushValue(TemporaryStack *stack, const Descriptor &value) {
  if (value.type == Descriptor::derived)
    fail("a 'forall' or 'where' cannot save values of a derived type on the GPU; write it as a loop");
  Descriptor &copy = push(*stack, value);
  allocate(copy);
  for (u64 index = 0, count = value.count(); index < count; ++index)
    copy_element(copy.element(index), value.element(index), value.element_size);
}

FERRY_ENTRY void _FortranAValueAt(TemporaryStack *stack, u64 index, Descriptor &value) {
  copy_descriptor(value, *stack->items[index]);
}

FERRY_ENTRY void _FortranADestroyValueStack(TemporaryStack *stack) {
  destroy_stack(stack, /*owns_data=*/true);
}

} // namespace ferry::device
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
