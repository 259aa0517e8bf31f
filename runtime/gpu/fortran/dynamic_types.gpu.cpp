// Type-bound calls, `select type`, and pointers to polymorphic objects.
#include "runtime/gpu/fortran/allocation.h"
#include "runtime/gpu/fortran/type_tables.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): flang's names
namespace ferry::device {
namespace {

bool extends(const Type *type, const Type *ancestor) {
  while (type != nullptr && type != ancestor)
    type = type->has_parent ? follow(follow(type->components.data)->type.data) : nullptr;
  return type != nullptr;
}

} // namespace

FERRY_ENTRY const Type *__ferry_find_type(const void *table) {
  const void *copy = __ferry_find_vtable_word(table);
  if (table == nullptr || copy != table)
    return static_cast<const Type *>(copy);
  const void *key = *static_cast<const void *const *>(table);
  copy = __ferry_find_vtable_word(key);
  if (copy == key)
    fail("it needs the table of a derived type that only GPU code uses; leave out 'device_type(nohost)'");
  return static_cast<const Type *>(copy);
}

/// The link reads the slot from each call. See compiler/passes/analysis/bindings.h.
FERRY_ENTRY const void *__ferry_find_binding(const void *table, u32 index) {
  const void *procedure = follow(__ferry_find_type(table)->bindings.data)[index].procedure;
  if (procedure == nullptr)
    fail("it called a type-bound procedure that has no GPU code; give 'declare target' to that procedure and "
         "to all that it calls");
  return procedure;
}

FERRY_ENTRY bool _FortranAClassIs(const Descriptor &object, const void *table) {
  return extends(type_of(object), __ferry_find_type(table));
}
FERRY_ENTRY bool _FortranASameTypeAs(const Descriptor &one, const Descriptor &other) {
  const Type *type = type_of(one);
  if (type != nullptr)
    return type == type_of(other);
  return one.type == other.type && one.data != nullptr && other.data != nullptr;
}
FERRY_ENTRY bool _FortranAExtendsTypeOf(const Descriptor &object, const Descriptor &mold) {
  const Type *ancestor = type_of(mold);
  if (ancestor != nullptr)
    return extends(type_of(object), ancestor);
  return mold.data == nullptr || _FortranASameTypeAs(object, mold);
}

FERRY_HOT_ENTRY bool _FortranAIsAssumedSize(const Descriptor &array) {
  return array.rank != 0 && array.dimensions[array.rank - 1].extent == -1;
}
/// For an assumed-rank argument. `lower_bounds` says to keep them (0), or to set them to 1 (1) or to 0 (2).
FERRY_HOT_ENTRY void _FortranACopyAndUpdateDescriptor(Descriptor &copy, const Descriptor &original,
                                                      const void *table, Descriptor::Attribute attribute,
                                                      i32 lower_bounds) {
  __builtin_memcpy(&copy, &original, __builtin_offsetof(Descriptor, dimensions));
  copy.attribute = attribute;
  take_shape(copy, original);
  for (u32 axis = 0; lower_bounds != 0 && axis < copy.rank; ++axis)
    copy.dimensions[axis].lower = lower_bounds == 1 ? 1 : 0;
  copy.set_table(table != nullptr ? table : original.table());
  if (table != nullptr)
    copy.element_size = __ferry_find_type(table)->size;
}

FERRY_HOT_ENTRY void _FortranAPointerAssociate(Descriptor &pointer, const Descriptor &target) {
  pointer.data = target.data;
  pointer.element_size = target.element_size;
  pointer.type = target.type;
  take_shape(pointer, target);
  pointer.set_table(target.table());
}
FERRY_HOT_ENTRY void _FortranAPointerAssociateLowerBounds(Descriptor &pointer, const Descriptor &target,
                                                          const Descriptor &lower_bounds) {
  _FortranAPointerAssociate(pointer, target);
  for (u32 axis = 0; axis < pointer.rank; ++axis)
    pointer.dimensions[axis].lower = integer_at(lower_bounds, axis);
}

} // namespace ferry::device
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
