// Numbers by which the compilations of one file, for the host and for each device, know the same declaration.
// Mangled names would not do: those of local types depend on the order in which they are asked for.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtOpenMP.h>
#include <map>

namespace ferry::front_end {

class Identities {
public:
  std::uint64_t of(const clang::Decl &declaration);
  /// Regions on one line of a function are told apart by the order of the first calls.
  std::uint64_t of(const clang::OMPExecutableDirective &region);

private:
  void describe(const clang::TemplateArgument &argument, llvm::raw_ostream &out);

  llvm::DenseMap<const void *, std::uint64_t> known_;
  /// By a function and a line, the number of regions so far.
  std::map<std::pair<std::uint64_t, unsigned>, unsigned> region_counts_;
};

} // namespace ferry::front_end
