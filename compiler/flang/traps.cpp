// Warns of code that is valid, but does not do what its author expects.
#include "compiler/flang/accesses.h"
#include "compiler/flang/fir.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>
#include <mlir/IR/Dominance.h>

namespace ferry::fortran {
namespace {

bool is_reduction(const Access &access) {
  auto construct = llvm::dyn_cast<omp::BlockArgOpenMPOpInterface>(access.operation);
  return construct && llvm::is_contained(construct.getReductionVars(), access.address);
}

/// Whether the caller, or another procedure, can see the variable.
bool outlives_procedure(hlfir::DeclareOp declaration) {
  return !is_plain_local(declaration.getBase()) && !as_variable(declaration).isIntentIn() &&
         !has_any(declaration, VariableFlags::value);
}

bool is_read_on_host(hlfir::DeclareOp original, omp::TargetOp target) {
  const mlir::DominanceInfo dominance;
  return find_later_read(original.getBase(), target, [&](const Access &access) {
           return llvm::isa<omp::OpenMPDialect>(access.operation->getDialect()) ||
                  !dominance.properlyDominates(target.getOperation(), access.operation) ||
                  access.kind != Access::read;
         }) != nullptr;
}

} // namespace

void warn_of_lost_value(mlir::Operation *declaration) {
  auto own = llvm::cast<hlfir::DeclareOp>(declaration);
  auto target = own->getParentOfType<omp::TargetOp>();
  hlfir::DeclareOp original = find_original(own);
  const llvm::SmallVector<Access> accesses = list_accesses(own.getBase(), target);
  const bool is_reduced = llvm::any_of(accesses, is_reduction);
  // The counter of a loop is stored, and not assigned.
  const bool is_assigned = llvm::any_of(accesses, [](const Access &access) {
    return access.kind == Access::atomic ||
           (access.kind == Access::write && llvm::isa<hlfir::AssignOp>(access.operation));
  });
  if (!original || !(is_reduced || is_assigned))
    return;
  // A sum that the region itself goes on to use is not lost.
  const bool is_only_result = is_reduced && is_reduction(accesses.back());
  if (!is_read_on_host(original, target) &&
      !(outlives_procedure(original) && (is_only_result || has_any(original, VariableFlags::intent_out))))
    return;
  const std::string name = name_of(own.getBase());
  warn(target,
       llvm::Twine("this target construct's ") + (is_reduced ? "reduction into '" : "assignment to '") +
           name + "' is lost, as a scalar that no clause names is firstprivate",
       "add 'map(tofrom: " + name + ")' to the target directive, or 'firstprivate(" + name +
           ")' if that is meant");
}

void warn_of_openacc(llvm::StringRef file) {
  const auto source = llvm::MemoryBuffer::getFile(file);
  llvm::SmallVector<llvm::StringRef> found;
  if (!source || !llvm::Regex("^([ \t]*!|[c*])\\$acc[ \t]", llvm::Regex::IgnoreCase | llvm::Regex::Newline)
                      .match((*source)->getBuffer(), &found))
    return;
  const llvm::StringRef before((*source)->getBufferStart(),
                               found.front().data() - (*source)->getBufferStart());
  llvm::errs() << "ferry: warning: " << file << ':' << before.count('\n') + 1
               << ": OpenACC directives are ignored, so this file's loops run on the host\n"
                  "  help: build the program's OpenMP version, or use 'do concurrent' with "
                  "-fdo-concurrent-to-openmp=device\n";
}

} // namespace ferry::fortran
