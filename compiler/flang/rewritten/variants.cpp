// `declare variant`. A module's file does not have the directive, so a variant that depends only on the
// device takes the place of the base procedure's body, where all files find it.
#include "compiler/flang/rewritten/steps.h"

#include <flang/Optimizer/Support/InternalNames.h>

namespace ferry::fortran {
namespace {

using mlir::func::FuncOp;

struct Variant {
  FuncOp procedure;
  bool has_device = false;
  std::uint64_t score = 0;
  llvm::SmallVector<llvm::StringRef> constructs;
};

/// Null unless the file defines or calls the procedure.
FuncOp find_procedure(mlir::ModuleOp module, llvm::StringRef name) {
  FuncOp found;
  for (FuncOp procedure : module.getOps<FuncOp>()) {
    const auto bound_name = procedure->getAttrOfType<mlir::StringAttr>("fir.internal_name");
    if (fir::NameUniquer::deconstruct(bound_name ? bound_name.getValue() : procedure.getName()).second.name !=
        name)
      continue;
    if (found)
      refuse(procedure,
             "'declare variant' names '" + name + "', and this file has two procedures of that name",
             "rename one of them");
    found = procedure;
  }
  return found;
}

/// From the outermost. All of a GPU's code is in a target region.
llvm::SmallVector<llvm::StringRef> list_enclosing_constructs(mlir::Operation *place) {
  llvm::SmallVector<llvm::StringRef> names;
  for (mlir::Operation *outer = place; outer != nullptr; outer = outer->getParentOp()) {
    if (llvm::isa<omp::WsloopOp>(outer))
      names.push_back("do");
    if (llvm::isa<omp::TeamsOp, omp::ParallelOp, omp::SimdOp, omp::TargetOp>(outer))
      names.push_back(outer->getName().stripDialect());
    if (llvm::isa<omp::TargetOp>(outer))
      break;
  }
  if (is_for_device(place->getParentOfType<mlir::ModuleOp>()) && !llvm::is_contained(names, "target"))
    names.push_back("target");
  std::ranges::reverse(names);
  return names;
}

/// The specification's score, or nothing if the variant does not match.
std::optional<std::uint64_t> score_variant(const Variant &variant,
                                           llvm::ArrayRef<llvm::StringRef> enclosing) {
  std::uint64_t score = variant.score + (variant.has_device ? std::uint64_t{1} << enclosing.size() : 0);
  for (const llvm::StringRef construct : llvm::reverse(variant.constructs)) {
    while (!enclosing.empty() && enclosing.back() != construct)
      enclosing = enclosing.drop_back();
    if (enclosing.empty())
      return std::nullopt;
    enclosing = enclosing.drop_back();
    score += std::uint64_t{1} << enclosing.size();
  }
  return score;
}

FuncOp choose_variant(llvm::ArrayRef<Variant> variants, mlir::Operation *place) {
  const llvm::SmallVector<llvm::StringRef> enclosing = list_enclosing_constructs(place);
  FuncOp chosen;
  std::optional<std::uint64_t> best;
  for (const Variant &variant : variants)
    if (const std::optional<std::uint64_t> score = score_variant(variant, enclosing); score > best) {
      chosen = variant.procedure;
      best = score;
    }
  return chosen;
}

void forward_body(FuncOp base, FuncOp variant) {
  FirBuilder builder(base);
  base.eraseBody();
  builder.setInsertionPointToStart(base.addEntryBlock());
  builder.make<mlir::func::ReturnOp>(builder.make<fir::CallOp>(variant, base.getArguments()).getResults());
}

bool is_target_alone(const Variant &variant) {
  return llvm::all_of(variant.constructs, [](llvm::StringRef construct) { return construct == "target"; });
}

void substitute_variants(FuncOp base, llvm::ArrayRef<Variant> variants) {
  // A variant that calls its base needs the base's own body.
  bool is_needed = false;
  base->getParentOp()->walk([&](fir::CallOp call) {
    if (!call.getCallee() || call.getCallee()->getRootReference() != base.getNameAttr())
      return;
    FuncOp chosen = choose_variant(variants, call);
    if (chosen == call->getParentOfType<FuncOp>())
      is_needed = true;
    else if (chosen)
      call.setCalleeAttr(mlir::SymbolRefAttr::get(chosen));
  });
  const bool is_in_module = !fir::NameUniquer::deconstruct(base.getName()).second.modules.empty();
  if (base.isDeclaration() || is_needed || (is_in_module && !llvm::all_of(variants, is_target_alone)))
    warn(base, "only the calls in this file get the variants of this procedure",
         "in other files, call the variant by its own name");
  if (const FuncOp usual = choose_variant(variants, base); usual && !base.isDeclaration() && !is_needed)
    forward_body(base, usual);
}

} // namespace

void choose_variants(mlir::ModuleOp module, const Notes &notes) {
  llvm::MapVector<FuncOp, llvm::SmallVector<Variant>> by_base;
  for (const llvm::ArrayRef<llvm::StringRef> words : notes) {
    const FuncOp base = find_procedure(module, words[0]);
    Variant variant{find_procedure(module, words[1]), words[2] != "any", 0,
                    llvm::to_vector(words.drop_front(4))};
    llvm::to_integer(words[3], variant.score);
    if (!base || !variant.procedure || FuncOp(base).getFunctionType() != variant.procedure.getFunctionType())
      refuse(base ? base : module.getOperation(),
             "flang cannot give '" + words[0] + "' the variant '" + words[1] + "'",
             "define both in this file, with the same arguments");
    if (words[2] != (is_for_device(module) ? "host" : "gpu"))
      by_base[base].push_back(variant);
  }
  for (const auto &[base, variants] : by_base)
    substitute_variants(base, variants);
}

} // namespace ferry::fortran
