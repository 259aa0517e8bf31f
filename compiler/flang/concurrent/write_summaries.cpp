// An array that each iteration passes whole to a subroutine may be a workspace, of which the iteration needs
// a copy, or a result, of which each writes its own part. Only the subroutine's body can tell.
#include "compiler/flang/concurrent/dependences.h"
#include "compiler/flang/steps.h"
#include "compiler/flang/storage.h"

#include <mlir/AsmParser/AsmParser.h>

namespace ferry::fortran {
namespace {

using mlir::func::FuncOp;

constexpr const char *write_sources_mark = "ferry.write_sources";
constexpr unsigned most_arguments = 64;

FuncOp find_subroutine(fir::CallOp call) {
  return call.getCallee() ? mlir::SymbolTable::lookupNearestSymbolFrom<FuncOp>(call, *call.getCallee())
                          : FuncOp();
}

/// What decides whether the operation runs.
std::uint64_t find_conditions(mlir::Operation *operation, const Dependences &dependences) {
  std::uint64_t sources = 0;
  for (; !llvm::isa<FuncOp>(operation); operation = operation->getParentOp()) {
    Values deciding(operation->getParentOp()->getOperands());
    if (!operation->getBlock()->isEntryBlock())
      for (mlir::Block &block : *operation->getParentRegion())
        llvm::append_range(deciding, block.back().getOperands());
    for (const Value value : deciding)
      sources |= dependences.of(value).any;
  }
  return sources;
}

llvm::SmallVector<std::int64_t> find_write_sources(mlir::BlockArgument argument, FuncOp subroutine,
                                                   const Dependences &dependences) {
  const std::uint64_t others = ~(std::uint64_t{1} << argument.getArgNumber());
  llvm::SmallSetVector<std::int64_t, 4> sets;
  std::uint64_t of_all_places = 0;
  for (const Access &access : list_accesses(argument, subroutine)) {
    if (access.kind == Access::read)
      continue;
    const std::uint64_t place = dependences.of_place(access).any;
    const std::uint64_t guarded = place | find_conditions(access.operation, dependences);
    if (access.kind == Access::write) {
      sets.insert(static_cast<std::int64_t>(guarded & others));
      of_all_places |= place;
    } else if (const llvm::ArrayRef<std::int64_t> inner = list_write_sources(access); !inner.empty()) {
      auto call = llvm::cast<fir::CallOp>(access.operation);
      for (const std::int64_t set : inner)
        sets.insert(static_cast<std::int64_t>((guarded | dependences.of_places(call, set)) & others));
      of_all_places |= place | dependences.of_places(call, inner.back());
    } else if (!llvm::isa<hlfir::CopyOutOp>(access.operation)) {
      of_all_places = UINT64_MAX;
    }
  }
  auto sources = sets.takeVector();
  if (!sources.empty())
    sources.push_back(static_cast<std::int64_t>(of_all_places & others));
  return sources;
}

/// Callees come first. One in a recursion is not known yet.
void summarize(FuncOp subroutine, llvm::DenseSet<mlir::Operation *> &seen) {
  if (!subroutine || subroutine.isDeclaration() || !is_pure(subroutine) || subroutine.getNumResults() != 0 ||
      subroutine.getNumArguments() > most_arguments || !seen.insert(subroutine).second)
    return;
  subroutine.walk([&seen](fir::CallOp call) { summarize(find_subroutine(call), seen); });
  const Dependences dependences(subroutine, subroutine.getArguments());
  mlir::Builder builder(subroutine);
  for (const mlir::BlockArgument argument : subroutine.getArguments()) {
    if (is_only_read(argument)) {
      subroutine.setArgAttr(argument.getArgNumber(), read_only_mark, builder.getUnitAttr());
    } else if (const auto sources = find_write_sources(argument, subroutine, dependences); !sources.empty()) {
      subroutine.setArgAttr(argument.getArgNumber(), write_sources_mark,
                            builder.getDenseI64ArrayAttr(sources));
    }
  }
}

} // namespace

void summarize_writes(mlir::ModuleOp module) {
  llvm::DenseSet<mlir::Operation *> seen;
  for (const FuncOp subroutine : module.getOps<FuncOp>())
    summarize(subroutine, seen);
}

std::string format_write_summary(FuncOp subroutine) {
  mlir::Builder builder(subroutine);
  llvm::SmallVector<mlir::Attribute> arguments;
  for (unsigned position = 0; position < subroutine.getNumArguments(); ++position) {
    const mlir::Attribute sources = subroutine.getArgAttr(position, write_sources_mark);
    arguments.push_back(
        sources ? sources : builder.getBoolAttr(subroutine.getArgAttr(position, read_only_mark) != nullptr));
  }
  std::string text;
  llvm::raw_string_ostream(text) << builder.getArrayAttr(arguments);
  return text;
}

bool read_write_summary(FuncOp declaration, llvm::StringRef text) {
  const auto arguments = llvm::dyn_cast_if_present<mlir::ArrayAttr>(
      text.starts_with("[") ? mlir::parseAttribute(text, declaration.getContext()) : nullptr);
  if (!arguments || arguments.size() != declaration.getNumArguments())
    return false;
  mlir::Builder builder(declaration);
  for (const auto &[position, argument] : llvm::enumerate(arguments))
    if (llvm::isa<mlir::DenseI64ArrayAttr>(argument))
      declaration.setArgAttr(position, write_sources_mark, argument);
    else if (argument == builder.getBoolAttr(true))
      declaration.setArgAttr(position, read_only_mark, builder.getUnitAttr());
  return true;
}

llvm::ArrayRef<std::int64_t> list_write_sources(const Access &access) {
  auto call = llvm::dyn_cast<fir::CallOp>(access.operation);
  FuncOp subroutine = call && access.kind == Access::unknown ? find_subroutine(call) : FuncOp();
  if (!subroutine || call.getArgs().size() > std::min(subroutine.getNumArguments(), most_arguments))
    return {};
  for (const auto &[position, argument] : llvm::enumerate(call.getArgs()))
    if (const auto sets = subroutine.getArgAttrOfType<mlir::DenseI64ArrayAttr>(position, write_sources_mark);
        sets && argument == access.address)
      return sets.asArrayRef();
  return {};
}

} // namespace ferry::fortran
