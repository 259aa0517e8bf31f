// Makes, copies and destroys values that have default values, allocatable components or a dynamic type.
// compiler/flang/library_calls.cpp sends the calls here.
#include "runtime/gpu/fortran/allocation.h"
#include "runtime/gpu/fortran/type_tables.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): flang's names
namespace ferry::device {

extern "C" {
void _FortranAInitArrayConstructorVector(ArrayConstructor &, Descriptor &, bool, const char *, i32);
void _FortranAPushArrayConstructorSimpleScalar(ArrayConstructor &, const u8 *);
}

namespace {

struct Components {
  explicit Components(const Type &type)
      : first(follow(type.components.data)), count(type.components.count()) {}
  const Component *begin() const { return first; }
  const Component *end() const { return first + count; }

  const Component *first;
  u64 count;
};

Descriptor &descriptor_in(const u8 *value, const Component &component) {
  return *reinterpret_cast<Descriptor *>(const_cast<u8 *>(value + component.offset));
}

u64 element_size_of(const Component &component) {
  switch (component.category) {
  case Component::derived: return component.type.data != nullptr ? follow(component.type.data)->size : 0;
  case Component::character: return component.kind * max(component.length.value, i64{0});
  case Component::complex: return 2 * u64{component.kind};
  default: return component.kind;
  }
}

u64 count_of(const Component &component) { return component.count_elements(follow(component.bounds.data)); }

/// The bytes that it takes in the value itself.
u64 size_of(const Component &component) {
  return component.genre == Component::data ? element_size_of(component) * count_of(component)
                                            : component.descriptor_size();
}

Descriptor::Type type_code_of(const Component &component) {
  const u32 steps = component.kind != 0 ? __builtin_ctz(component.kind) : 0;
  switch (component.category) {
  case Component::real: return component.kind == 4 ? Descriptor::real_4 : Descriptor::real_8;
  case Component::complex: return component.kind == 4 ? Descriptor::complex_4 : Descriptor::complex_8;
  case Component::character: return Descriptor::character;
  case Component::derived: return Descriptor::derived;
  case Component::logical:
    return steps == 0 ? Descriptor::logical_1
                      : static_cast<Descriptor::Type>(Descriptor::logical_2 + steps - 1);
  default: return static_cast<Descriptor::Type>(Descriptor::integer_1 + steps);
  }
}

/// Leaves it with no data, and with its declared type.
void establish(Descriptor &array, const Component &component) {
  array.data = nullptr;
  array.element_size = element_size_of(component);
  array.version = Descriptor::flang_version;
  array.rank = component.rank;
  array.type = type_code_of(component);
  array.attribute = component.genre == Component::pointer ? Descriptor::pointer : Descriptor::allocatable;
  array.extra = component.category == Component::derived ? 1 : 0;
  array.set_table(component.type.data);
}

/// Calls `visit(offset, type)` for each element of a derived type that the component has in the value itself.
template <class Visit> FERRY_INLINE void for_each_nested(const Component &component, Visit visit) {
  if (component.genre != Component::data || component.type.data == nullptr)
    return;
  const Type &type = *follow(component.type.data);
  for (u64 index = 0, count = count_of(component); index < count; ++index)
    visit(component.offset + index * type.size, type);
}

void initialize(u8 *value, const Type &type) {
  if (type.needs_no_initialization)
    return;
  for (const Component &component : Components(type))
    if (component.genre != Component::allocatable && component.initial_value != nullptr)
      copy_element(value + component.offset, follow(static_cast<const u8 *>(component.initial_value)),
                   size_of(component));
    else if (component.genre != Component::data)
      establish(descriptor_in(value, component), component);
    else
      for_each_nested(component,
                      [value](u64 offset, const Type &inner) { initialize(value + offset, inner); });
  for (u64 index = 0; index < type.procedure_pointers.count(); ++index) {
    const contract::FortranProcedurePointer &pointer = follow(type.procedure_pointers.data)[index];
    *reinterpret_cast<const void **>(value + pointer.offset) = pointer.initial_value;
  }
}

void initialize_all(const Descriptor &array) {
  const Type *type = type_of(array);
  for (u64 index = 0, count = type != nullptr ? array.count() : 0; index < count; ++index)
    initialize(array.element(index), *type);
}

void deallocate(Descriptor &array);

void destroy(u8 *value, const Type &type) {
  if (type.needs_no_destruction)
    return;
  if (!type.needs_no_finalization)
    fail("GPU code cannot call a type's final procedure; work on the value's components");
  for (const Component &component : Components(type))
    if (component.genre == Component::allocatable) {
      deallocate(descriptor_in(value, component));
      establish(descriptor_in(value, component), component);
    } else {
      for_each_nested(component, [value](u64 offset, const Type &inner) { destroy(value + offset, inner); });
    }
}

void destroy_all(const Descriptor &array) {
  const Type *type = array.data != nullptr ? type_of(array) : nullptr;
  for (u64 index = 0, count = type != nullptr ? array.count() : 0; index < count; ++index)
    destroy(array.element(index), *type);
}

void deallocate(Descriptor &array) {
  destroy_all(array);
  __ferry_free(array.data);
  array.data = nullptr;
}

void take_type(Descriptor &array, const Descriptor &model) {
  array.element_size = model.element_size;
  array.type = model.type;
  array.set_table(model.table());
}

bool has_type_of(const Descriptor &array, const Descriptor &model) {
  return array.element_size == model.element_size && array.type == model.type &&
         type_of(array) == type_of(model);
}

void copy_all(const Descriptor &to, const Descriptor &from);

/// Data that already has the right type and shape stays where it is, since it may be mapped.
void copy_allocatable(Descriptor &to, const Descriptor &from) {
  if (to.data != nullptr && (from.data == nullptr || !has_shape_of(to, from) || !has_type_of(to, from)))
    deallocate(to);
  if (from.data == nullptr)
    return;
  take_shape(to, from);
  if (to.data == nullptr) {
    take_type(to, from);
    allocate(to);
    initialize_all(to);
  }
  copy_all(to, from);
}

void copy_value(u8 *to, const u8 *from, const Type &type) {
  if (!type.has_no_defined_assignment || !type.needs_no_finalization)
    fail("GPU code cannot assign a whole value that needs a final procedure, or a component's defined "
         "assignment; assign its components");
  if (type.needs_no_destruction)
    return copy_element(to, from, type.size);
  for (const Component &component : Components(type))
    if (component.genre == Component::allocatable)
      copy_allocatable(descriptor_in(to, component), descriptor_in(from, component));
    else if (component.genre == Component::data && component.type.data != nullptr)
      for_each_nested(component, [to, from](u64 offset, const Type &inner) {
        copy_value(to + offset, from + offset, inner);
      });
    else
      copy_element(to + component.offset, from + component.offset, size_of(component));
  for (u64 index = 0; index < type.procedure_pointers.count(); ++index) {
    const u64 offset = follow(type.procedure_pointers.data)[index].offset;
    copy_element(to + offset, from + offset, sizeof(void *));
  }
}

void copy_all(const Descriptor &to, const Descriptor &from) {
  const Type *type = type_of(to);
  for (u64 index = 0, count = to.count(); index < count; ++index)
    if (type != nullptr)
      copy_value(to.element(index), from.element(index), *type);
    else
      copy_element(to.element(index), from.element(index), to.element_size);
}

bool reaches(const Descriptor &array, const Descriptor &other);

bool reaches(const u8 *value, const Type &type, const Descriptor &other) {
  if (type.needs_no_destruction)
    return false;
  bool found = false;
  for (const Component &component : Components(type))
    if (component.genre == Component::allocatable && component.category == Component::derived)
      found = found || reaches(descriptor_in(value, component), other);
    else
      for_each_nested(component, [&](u64 offset, const Type &inner) {
        found = found || reaches(value + offset, inner, other);
      });
  return found;
}

/// Whether `other` lies in the array or in any of its allocatable components, as in `list = list%next`.
bool reaches(const Descriptor &array, const Descriptor &other) {
  if (array.data == nullptr || array.count() == 0 || other.count() == 0)
    return false;
  if (may_overlap(array, other))
    return true;
  const Type *type = type_of(array);
  for (u64 index = 0, count = type != nullptr ? array.count() : 0; index < count; ++index)
    if (reaches(array.element(index), *type, other))
      return true;
  return false;
}

void assign_disjoint(Descriptor &to, const Descriptor &from, bool is_polymorphic) {
  if (to.attribute == Descriptor::allocatable &&
      (to.data == nullptr || !has_shape_of(to, from) || (is_polymorphic && !has_type_of(to, from)))) {
    deallocate(to);
    take_shape(to, from);
    if (is_polymorphic)
      take_type(to, from);
    allocate(to);
    initialize_all(to);
  } else if (!has_shape_of(to, from)) {
    fail("the two sides of an array assignment have different shapes");
  }
  copy_all(to, from);
}

void assign(Descriptor &to, const Descriptor &from, bool is_polymorphic) {
  if (!reaches(to, from) && !reaches(from, to))
    return assign_disjoint(to, from, is_polymorphic);
  // The descriptor is on the heap too, as it would take much of each thread's stack.
  auto *copy = static_cast<Descriptor *>(__ferry_malloc(sizeof(Descriptor) + 2 * sizeof(void *)));
  if (copy == nullptr)
    report_no_room();
  __builtin_memcpy(copy, &from, __builtin_offsetof(Descriptor, dimensions));
  copy->data = nullptr;
  copy_allocatable(*copy, from);
  assign_disjoint(to, *copy, is_polymorphic);
  deallocate(*copy);
  __ferry_free(copy);
}

void clone_allocations(const Descriptor &array, const Descriptor &model);

void clone_allocations(u8 *value, const u8 *model, const Type &type) {
  if (type.needs_no_destruction)
    return;
  for (const Component &component : Components(type)) {
    for_each_nested(component, [value, model](u64 offset, const Type &inner) {
      clone_allocations(value + offset, model + offset, inner);
    });
    if (component.genre != Component::allocatable || descriptor_in(model, component).data == nullptr)
      continue;
    Descriptor &own = descriptor_in(value, component);
    take_shape(own, descriptor_in(model, component));
    take_type(own, descriptor_in(model, component));
    allocate(own);
    initialize_all(own);
    clone_allocations(own, descriptor_in(model, component));
  }
}

/// A private copy's allocatable components have the original's shapes.
void clone_allocations(const Descriptor &array, const Descriptor &model) {
  const Type *type = type_of(array);
  for (u64 index = 0, count = type != nullptr ? array.count() : 0; index < count; ++index)
    clone_allocations(array.element(index), model.element(index), *type);
}

void set_type(Descriptor &array, const void *table) {
  array.element_size = table != nullptr ? __ferry_find_type(table)->size : 0;
  array.type = Descriptor::derived;
  array.set_table(table);
}

bool keeps_its_data(const Descriptor &array) {
  return array.attribute == Descriptor::allocatable && array.data != nullptr;
}

} // namespace

FERRY_ENTRY void _FortranAInitialize(const Descriptor &array, const char *, i32) { initialize_all(array); }
FERRY_ENTRY void _FortranAInitializeClone(const Descriptor &array, const Descriptor &model, const char *,
                                          i32) {
  clone_allocations(array, model);
}
FERRY_ENTRY void _FortranADestroy(const Descriptor &array) { destroy_all(array); }
FERRY_ENTRY void _FortranADestroyWithoutFinalization(const Descriptor &array) { destroy_all(array); }

FERRY_ENTRY void __ferry_derived_Assign(Descriptor &to, const Descriptor &from, const char *, i32) {
  assign(to, from, false);
}
FERRY_ENTRY void _FortranAAssignPolymorphic(Descriptor &to, const Descriptor &from, const char *, i32) {
  assign(to, from, true);
}
FERRY_ENTRY void __ferry_derived_AssignTemporary(Descriptor &to, const Descriptor &from, const char *, i32) {
  if (to.data != nullptr)
    initialize_all(to);
  assign_disjoint(to, from, true);
}

FERRY_ENTRY void _FortranAAllocatableInitDerivedForAllocate(Descriptor &array, const void *table, i32, i32) {
  if (!keeps_its_data(array))
    set_type(array, table);
}
FERRY_ENTRY void _FortranAPointerNullifyDerived(Descriptor &pointer, const void *table, i32, i32) {
  pointer.data = nullptr;
  set_type(pointer, table);
}
FERRY_ENTRY void __ferry_derived_AllocatableApplyMold(Descriptor &array, const Descriptor &mold, i32) {
  if (keeps_its_data(array))
    return;
  take_shape(array, mold);
  take_type(array, mold);
}
FERRY_ENTRY i32 __ferry_derived_AllocatableAllocate(Descriptor &array, i64 *, bool has_status,
                                                    const Descriptor *message, const char *, i32, void *) {
  const i32 status = allocate_variable(array, has_status, message);
  if (status == success)
    initialize_all(array);
  return status;
}
FERRY_ENTRY i32 __ferry_derived_PointerAllocate(Descriptor &array, bool has_status, const Descriptor *message,
                                                const char *, i32, void *) {
  return __ferry_derived_AllocatableAllocate(array, nullptr, has_status, message, nullptr, 0, nullptr);
}
FERRY_ENTRY i32 __ferry_derived_AllocatableAllocateSource(Descriptor &array, const Descriptor &source,
                                                          bool has_status, const Descriptor *message,
                                                          const char *, i32) {
  const i32 status = __ferry_derived_PointerAllocate(array, has_status, message, nullptr, 0, nullptr);
  if (status == success)
    copy_all(array, source);
  return status;
}
FERRY_ENTRY void __ferry_derived_PointerApplyMold(Descriptor &array, const Descriptor &mold, i32 rank) {
  __ferry_derived_AllocatableApplyMold(array, mold, rank);
}
FERRY_ENTRY i32 __ferry_derived_PointerAllocateSource(Descriptor &array, const Descriptor &source,
                                                      bool has_status, const Descriptor *message,
                                                      const char *, i32) {
  return __ferry_derived_AllocatableAllocateSource(array, source, has_status, message, nullptr, 0);
}

FERRY_ENTRY i32 __ferry_derived_AllocatableDeallocate(Descriptor &array, bool has_status,
                                                      const Descriptor *message, const char *, i32) {
  if (array.data == nullptr)
    return report_not_allocated(has_status, message);
  deallocate(array);
  return success;
}
FERRY_ENTRY i32 __ferry_derived_PointerDeallocate(Descriptor &array, bool has_status,
                                                  const Descriptor *message, const char *, i32) {
  return __ferry_derived_AllocatableDeallocate(array, has_status, message, nullptr, 0);
}
FERRY_ENTRY i32 _FortranAAllocatableDeallocatePolymorphic(Descriptor &array, const void *declared_type,
                                                          bool has_status, const Descriptor *message,
                                                          const char *, i32) {
  const i32 status = __ferry_derived_AllocatableDeallocate(array, has_status, message, nullptr, 0);
  set_type(array, declared_type);
  return status;
}
FERRY_ENTRY i32 _FortranAPointerDeallocatePolymorphic(Descriptor &array, const void *declared_type,
                                                      bool has_status, const Descriptor *message,
                                                      const char *, i32) {
  return _FortranAAllocatableDeallocatePolymorphic(array, declared_type, has_status, message, nullptr, 0);
}

FERRY_ENTRY void __ferry_derived_InitArrayConstructorVector(ArrayConstructor &list, Descriptor &array, bool,
                                                            const char *, i32) {
  _FortranAInitArrayConstructorVector(list, array, false, nullptr, 0);
}
/// Each element gets allocatable components of its own, which the array's destruction frees.
FERRY_ENTRY void __ferry_derived_PushArrayConstructorValue(ArrayConstructor &list, const Descriptor &values) {
  const Descriptor &array = *list.array;
  const Type &type = *type_of(array);
  for (u64 index = 0, count = values.count(); index < count; ++index) {
    _FortranAPushArrayConstructorSimpleScalar(list, values.element(index));
    u8 *element = array.data + (list.count - 1) * array.element_size;
    initialize(element, type);
    copy_value(element, values.element(index), type);
  }
}

/// `declared_type` is null unless `from` is polymorphic.
FERRY_ENTRY i32 __ferry_derived_MoveAlloc(Descriptor &to, Descriptor &from, const void *declared_type, bool,
                                          const Descriptor *, const char *, i32) {
  if (&to == &from)
    return success;
  // `from` may be a component of `to`, so the old data goes last.
  u8 *const old_data = to.data;
  const u64 old_count = old_data != nullptr ? to.count() : 0;
  const Type *old_type = type_of(to);
  take_shape(to, from);
  take_type(to, from);
  to.data = from.data;
  from.data = nullptr;
  if (declared_type != nullptr)
    set_type(from, declared_type);
  for (u64 index = 0; old_type != nullptr && index < old_count; ++index)
    destroy(old_data + index * old_type->size, *old_type);
  __ferry_free(old_data);
  return success;
}

} // namespace ferry::device
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
