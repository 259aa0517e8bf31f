// Finds what a `do concurrent` does with a variable's components that a kernel could not: what it allocates
// is on the device's heap, and a pointer's target is not copied. See runtime/abi/host_loops.h.
#include "compiler/flang/accesses.h"
#include "compiler/flang/concurrent/steps.h"
#include "compiler/flang/storage.h"

namespace ferry::fortran {
namespace {

/// Under unified shared memory an association is right on both sides. And a needless run on the host would
/// cost far more there, so an assignment to a component, or a call, is taken to keep what is allocated.
Reallocation classify(const Access &access, bool is_unified) {
  const Value place = without_conversions(access.address);
  const bool is_component =
      has_mutable_descriptor(place.getType()) && place.getDefiningOp<hlfir::DesignateOp>();
  const bool holds_components = has_allocatables(element_of(place.getType()));
  const Reallocation doubtful = is_unified ? Reallocation::none : Reallocation::if_unallocated;
  switch (access.kind) {
  case Access::write: return holds_components ? Reallocation::if_unallocated : Reallocation::none;
  case Access::unknown:
    return holds_components || (is_component && fir::isAllocatableType(place.getType())) ? doubtful
                                                                                         : Reallocation::none;
  case Access::redefinition:
    if (!is_component || (is_unified && fir::isPointerType(place.getType())))
      return Reallocation::none;
    return llvm::isa<hlfir::AssignOp>(access.operation) ? doubtful : Reallocation::certain;
  default: return Reallocation::none;
  }
}

bool requires_unified_memory(fir::DoConcurrentOp loop) {
  auto module = llvm::cast<omp::OffloadModuleInterface>(*loop->getParentOfType<mlir::ModuleOp>());
  return omp::bitEnumContainsAny(module.getRequires(), omp::ClauseRequires::unified_shared_memory);
}

bool is_behind_pointer(Value address, Value variable) {
  for (; is_in_component(address, variable); address = address.getDefiningOp()->getOperand(0))
    if (address.getDefiningOp<fir::LoadOp>() && fir::isPointerType(address.getType()))
      return true;
  return false;
}

} // namespace

bool may_follow_pointers(fir::DoConcurrentOp loop, Value variable) {
  return !requires_unified_memory(loop) &&
         llvm::any_of(list_accesses(variable, loop), [variable](const Access &access) {
           return is_behind_pointer(access.address, variable) ||
                  (llvm::isa<fir::CallOp, fir::DispatchOp>(access.operation) &&
                   has_pointers(element_of(without_conversions(access.address).getType())));
         });
}

Reallocation find_reallocation(fir::DoConcurrentOp loop, Value variable) {
  const bool is_unified = requires_unified_memory(loop);
  Reallocation most = Reallocation::none;
  for (const Access &access : list_accesses(variable, loop))
    most = std::max(most, classify(access, is_unified));
  return most;
}

} // namespace ferry::fortran
