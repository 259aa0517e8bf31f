// The mapper for Fortran's values. See compiler/flang/components.cpp.
#include "runtime/abi/fortran_values.h"

#include "include/contract/fortran_types.h"
#include "runtime/abi/clause_decoder.h"
#include "support/base/export.h"
#include "support/base/range.h"

#include <algorithm>
#include <span>
#include <vector>

namespace ferry::abi {

extern "C" void __tgt_push_mapper_component(void *handle, void *base, void *begin, std::int64_t size,
                                            std::int64_t type, const char *name) noexcept;

using contract::FortranComponent;
using contract::FortranType;

namespace {

struct FortranDimension {
  std::int64_t lower;
  std::int64_t extent;
  std::int64_t stride;
};

/// A descriptor in the program's memory.
class Described {
public:
  explicit Described(Address place) : head_(*static_cast<const FortranDescriptor *>(pointer_to(place))) {}

  Address data() const { return address_of(head_.data); }
  std::size_t element_size() const { return head_.element_size; }

  /// Null unless the elements are of a derived type.
  const FortranType *type() const {
    constexpr std::uint8_t has_addendum = 1;
    return (head_.extra & has_addendum) != 0
               ? *reinterpret_cast<const FortranType *const *>(std::to_address(dimensions().end()))
               : nullptr;
  }

  /// From the lowest element to the end of the highest.
  Range bytes() const {
    Range all{data(), data() != 0 ? element_size() : 0};
    for (const FortranDimension &dimension : dimensions()) {
      if (all.size == 0 || dimension.extent <= 0)
        return {data(), 0};
      const std::int64_t reach = (dimension.extent - 1) * dimension.stride;
      all.begin += std::min<std::int64_t>(reach, 0);
      all.size += std::abs(reach);
    }
    return all;
  }

private:
  std::span<const FortranDimension> dimensions() const {
    return {reinterpret_cast<const FortranDimension *>(&head_ + 1), head_.rank};
  }

  const FortranDescriptor &head_;
};

/// Visits the allocatable and pointer components of values, and those of the allocated components in turn.
class ComponentWalk {
public:
  /// Calls `visit(place, component)`. A list of allocatables may be longer than the stack is deep.
  template <class Visit> void run(Range values, const FortranType *type, Visit visit) {
    for (enqueue(values, type); !pending_.empty();) {
      const auto [bytes, own_type] = pending_.back();
      pending_.pop_back();
      for (Address value = bytes.begin; value + own_type->size <= bytes.end(); value += own_type->size)
        for (const FortranComponent &component : components_of(*own_type)) {
          if (component.genre != FortranComponent::data)
            visit(value + component.offset, component);
          enqueue_contents(value + component.offset, component);
        }
    }
  }

private:
  static std::span<const FortranComponent> components_of(const FortranType &type) {
    return {type.components.data, type.components.count()};
  }

  static bool has_descriptors(const FortranType *type) {
    return type != nullptr &&
           std::ranges::any_of(components_of(*type), [](const FortranComponent &component) {
             return component.genre != FortranComponent::data || has_descriptors(component.type.data);
           });
  }

  void enqueue(Range values, const FortranType *type) {
    if (values.size != 0 && has_descriptors(type))
      pending_.emplace_back(values, type);
  }

  void enqueue_contents(Address place, const FortranComponent &component) {
    const FortranType *type = component.type.data;
    if (component.genre == FortranComponent::data && type != nullptr)
      enqueue({place, type->size * component.count_elements(component.bounds.data)}, type);
    else if (component.genre == FortranComponent::allocatable && Described(place).data() != 0)
      enqueue(Described(place).bytes(), Described(place).type());
  }

  std::vector<std::pair<Range, const FortranType *>> pending_;
};

class ComponentMapper {
public:
  ComponentMapper(void *handle, std::uint64_t type, const char *name)
      : handle_(handle), directions_(type & (map_to | map_from)), name_(name) {}

  void push(Address base, Range bytes, std::uint64_t type) const {
    __tgt_push_mapper_component(handle_, pointer_to(base), pointer_to(bytes.begin),
                                static_cast<std::int64_t>(bytes.size), static_cast<std::int64_t>(type),
                                name_);
  }

  /// A pointer may be undefined, so only its address is used, and only to attach it to what is mapped.
  void operator()(Address place, const FortranComponent &component) const {
    const Described described(place);
    const bool has_data = component.genre == FortranComponent::allocatable && described.data() != 0;
    const Range descriptor{place, component.descriptor_size()};
    push_descriptor(handle_, descriptor, has_data ? map_to | map_always : map_to, name_);
    if (component.genre == FortranComponent::pointer && described.data() != 0)
      push(place, {described.data(), sizeof(Address)}, map_attach);
    if (has_data)
      push(place, described.bytes(), directions_ | map_pointer_and_object | map_member_of);
  }

private:
  void *handle_;
  std::uint64_t directions_;
  const char *name_;
};

bool has_component(Address descriptor, FortranComponent::Genre genre, bool has_data) {
  const Described values(descriptor);
  bool found = false;
  ComponentWalk().run(values.bytes(), values.type(), [&](Address place, const FortranComponent &component) {
    found = found || (component.genre == genre && (Described(place).data() != 0) == has_data);
  });
  return found;
}

} // namespace

bool has_unallocated_component(Address descriptor) {
  return has_component(descriptor, FortranComponent::allocatable, /*has_data=*/false);
}

bool has_associated_component(Address descriptor) {
  return has_component(descriptor, FortranComponent::pointer, /*has_data=*/true);
}

FERRY_EXPORT void __ferry_map_fortran_values(void *handle, void *base, void *begin, std::int64_t size,
                                             std::int64_t type, const char *name,
                                             const FortranType *element) noexcept {
  Range values{address_of(begin), static_cast<std::size_t>(size)};
  if (element == nullptr) {
    const Described described(address_of(base));
    values = described.bytes();
    element = described.type();
  }
  const ComponentMapper mapper(handle, type, name);
  mapper.push(address_of(base), values, type);
  ComponentWalk().run(values, element, mapper);
}

} // namespace ferry::abi
