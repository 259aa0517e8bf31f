#include "compiler/wrappers/mpi_module.h"

#include "support/base/error.h"
#include "support/base/text.h"
#include "support/os/files.h"

#include <llvm/ADT/StringExtras.h>
#include <set>

namespace ferry::compiler {
namespace {

using Path = std::filesystem::path;

Path find_header(const Command &flags, const char *name) {
  for (const std::string &flag : flags)
    if (flag.starts_with("-I") && exists(Path(flag.substr(2)) / name))
      return Path(flag.substr(2)) / name;
  fail("--mpi finds no {} in the folders that 'mpif90 -show' names", name);
}

/// `use mpi, only:` needs the subroutines' names, which only C's header has. Names that Fortran's header
/// already has are left out.
std::string declare_subroutines(const std::string &c_header, const std::string &fortran_header) {
  const Command fortran_words = split(llvm::StringRef(fortran_header).lower(), " ,()=\n");
  std::set<std::string> known(fortran_words.begin(), fortran_words.end());
  const Command words = split(c_header, " \t\n");
  std::string declarations;
  for (std::size_t index = 1; index < words.size(); ++index)
    if (const auto [name, rest] = llvm::StringRef(words[index]).split('(');
        words[index - 1] == "int" && name.starts_with("MPI_") && name != words[index] &&
        known.insert(name.lower()).second)
      declarations += fmt::format("external {}\n", name.str());
  return declarations;
}

} // namespace

void add_mpi(Build &build, const Path &folder) {
  const Command shown = split(ask({"mpif90", "-show"}), " ");
  if (shown.empty())
    throw Error("--mpi needs 'mpif90', which has not run" + help("Debian has it in libopenmpi-dev"));
  const Command flags(shown.begin() + 1, shown.end());
  const Path header = find_header(flags, "mpif.h");
  // Open MPI declares MPI_Sizeof in a file of its own, also for kinds that flang lacks. This copy of mpif.h
  // includes an empty file in its place.
  copy_file(header, folder / "mpif.h");
  append_to_file(folder / "mpif-sizeof.h", "\n");
  append_to_file(folder / "mpi.f90",
                 "module mpi\nimplicit none\ninclude 'mpif.h'\n" +
                     declare_subroutines(read_file(find_header(flags, "mpi.h")), read_file(header)) +
                     "end\n");
  const Answer made = query_tool({build.compiler.path, "-fsyntax-only", "-w", "-I", header.parent_path(),
                                  "-J", folder, folder / "mpi.f90"});
  if (!made.succeeded)
    fail("flang cannot compile {}:\n{}", header.string(), made.text.substr(0, 2000));
  // This folder must come before any that has gfortran's `mpi.mod`.
  build.leading.push_back("-I" + folder.string());
  for (const std::string &flag : flags)
    if (flag.starts_with("-I") || (build.line.links() && (flag.starts_with("-L") || flag.starts_with("-l") ||
                                                          flag.starts_with("-Wl,"))))
      build.trailing.push_back(flag);
}

} // namespace ferry::compiler
