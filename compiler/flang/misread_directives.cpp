// Flang translates these forms wrongly, and rejects them only some of the time. Stopping here has
// the wrapper rewrite them, as it does after flang's own error.
#include "compiler/flang/directive_texts.h"
#include "compiler/flang/fir_builder.h"

#include <llvm/ADT/StringExtras.h>

namespace ferry::fortran {
namespace {

/// The unique names of the variables from which a loop's bound is computed.
void list_sources(Value value, llvm::DenseSet<mlir::StringAttr> &names) {
  mlir::Operation *source = value.getDefiningOp();
  if (auto declaration = llvm::dyn_cast_if_present<hlfir::DeclareOp>(source)) {
    names.insert(declaration.getUniqName());
  } else if (source != nullptr) {
    for (const Value operand : source->getOperands())
      list_sources(operand, names);
  } else if (auto target = llvm::dyn_cast<omp::TargetOp>(value.getParentBlock()->getParentOp())) {
    for (const auto &[outside, inside] :
         llvm::zip_equal(target.getHostEvalVars(),
                         llvm::cast<omp::BlockArgOpenMPOpInterface>(*target).getHostEvalBlockArgs()))
      if (inside == value)
        list_sources(outside, names);
  }
}

mlir::StringAttr name_counter(Value index) {
  for (mlir::Operation *user : index.getUsers()) {
    if (llvm::isa<fir::ConvertOp>(user))
      return name_counter(user->getResult(0));
    if (auto assignment = llvm::dyn_cast<hlfir::AssignOp>(user))
      if (auto counter = assignment.getLhs().getDefiningOp<hlfir::DeclareOp>())
        return counter.getUniqName();
  }
  return {};
}

/// Flang computes all the bounds once, before the outer counters have their values.
void check_rectangular(omp::LoopNestOp nest) {
  for (std::size_t inner = 1; inner < nest.getNumLoops(); ++inner) {
    llvm::DenseSet<mlir::StringAttr> sources;
    for (const mlir::OperandRange bounds :
         {nest.getLoopLowerBounds(), nest.getLoopUpperBounds(), nest.getLoopSteps()})
      list_sources(bounds[inner], sources);
    for (const Value outer : nest.getIVs().take_front(inner))
      if (sources.contains(name_counter(outer)))
        refuse(nest, "flang cannot collapse a loop whose bounds use the counter of an outer one",
               "collapse only the outer loops");
  }
}

/// A target construct's own copy of an array is a descriptor in memory. A team's copy of that would start
/// at 1.
void check_team_copy(hlfir::DeclareOp copy) {
  auto target = llvm::dyn_cast<omp::TargetOp>(copy->getParentOp()->getParentOp());
  if (!target || !llvm::isa<omp::TeamsOp>(copy->getParentOp()) ||
      !llvm::isa<fir::BaseBoxType>(copy.getMemref().getType()))
    return;
  hlfir::DeclareOp original = find_original(copy);
  if (!original || !original.getShape() || original.getShape().getDefiningOp<fir::ShapeOp>())
    return;
  for (hlfir::DeclareOp outer : target.getRegion().front().getOps<hlfir::DeclareOp>())
    if (outer.getUniqName() == copy.getUniqName() && fir::isa_ref_type(outer.getBase().getType()))
      refuse(target, "flang loses the lower bounds of '" + name_of(copy.getBase()) + "' in each team's copy",
             "map it with 'to', and make it firstprivate on a separate 'teams' directive");
}

/// Flang drops the step of a section that has no upper bound, as in `a(1::2)`. It ignores `self_maps`, and
/// crashes at an operator's `declare reduction`.
void check_text(const DirectiveTexts::Place &place, llvm::StringRef directive) {
  const std::string line = place.first + ":" + std::to_string(place.second) + ": ";
  if (directive.starts_with("targetupdate") && directive.contains("::"))
    stop_compilation(line + "flang cannot compile a section with a step and no upper bound\n"
                            "  help: state the upper bound");
  if (directive.starts_with("requires") && directive.contains("self_maps"))
    stop_compilation(line + "flang ignores 'self_maps'\n  help: require 'unified_shared_memory'");
  if (directive.consume_front("declarereduction(") && !llvm::isAlpha(directive.front()))
    stop_compilation(line + "flang cannot compile a 'declare reduction' of an operator\n"
                            "  help: declare it in a module, or give it a name");
}

} // namespace

void refuse_misread_directives(mlir::ModuleOp module) {
  module.walk(check_rectangular);
  module.walk(check_team_copy);
}

void refuse_misread_texts(const DirectiveTexts &directives) {
  for (const auto &[place, directive] : directives.all())
    check_text(place, directive);
}

} // namespace ferry::fortran
