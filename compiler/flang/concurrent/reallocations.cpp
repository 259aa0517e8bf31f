// Finds whether a `do concurrent` changes where a shared variable's components are. What a kernel allocates
// is on the device's heap, and what it points at has the device's address. See runtime/abi/host_loops.h.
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

} // namespace

Reallocation find_reallocation(fir::DoConcurrentOp loop, Value variable) {
  auto module = llvm::cast<omp::OffloadModuleInterface>(*loop->getParentOfType<mlir::ModuleOp>());
  const bool is_unified =
      omp::bitEnumContainsAny(module.getRequires(), omp::ClauseRequires::unified_shared_memory);
  Reallocation most = Reallocation::none;
  for (const Access &access : list_accesses(variable, loop))
    most = std::max(most, classify(access, is_unified));
  return most;
}

} // namespace ferry::fortran
