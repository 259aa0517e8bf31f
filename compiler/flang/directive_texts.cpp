#include "compiler/flang/directive_texts.h"

#include "include/contract/fortran_rewrites.h"

#include <flang/Parser/parsing.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <mlir/IR/Location.h>

namespace ferry::fortran {

DirectiveTexts::DirectiveTexts(const Fortran::parser::Parsing &parsing, llvm::StringRef rewritten) {
  const Fortran::parser::CharBlock source = parsing.cooked().AsCharBlock();
  for (llvm::StringRef line : llvm::split(llvm::StringRef(source.begin(), source.size()), '\n')) {
    line = line.ltrim();
    if (!line.consume_front("!$omp"))
      continue;
    line = line.ltrim();
    const auto origin = parsing.cooked().GetProvenanceRange({line.begin(), 1});
    const auto position =
        origin ? parsing.allCooked().allSources().GetSourcePosition(origin->start()) : std::nullopt;
    if (!position)
      continue;
    std::string &text = texts_[{llvm::sys::path::filename(*position->path).str(), position->line}];
    llvm::copy_if(line, std::back_inserter(text), [](char letter) { return letter != ' '; });
  }
  add_noted_clauses(rewritten);
}

void DirectiveTexts::add_noted_clauses(llvm::StringRef rewritten) {
  for (llvm::StringRef note : llvm::split(rewritten, '\n')) {
    if (!note.consume_front(contract::note_prefix) || !note.consume_front(contract::note::clause))
      continue;
    const auto [clause, place] = note.ltrim().split(' ');
    const auto [number, file] = place.split(' ');
    if (unsigned line = 0; llvm::to_integer(number, line))
      texts_[{llvm::sys::path::filename(file).str(), line}] += clause;
  }
}

llvm::StringRef DirectiveTexts::of(mlir::Operation *construct) const {
  const auto place = construct->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  if (!place)
    return {};
  const auto found = texts_.find({llvm::sys::path::filename(place.getFilename()).str(), place.getLine()});
  return found != texts_.end() ? found->second : llvm::StringRef();
}

} // namespace ferry::fortran
