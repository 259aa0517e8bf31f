#include "compiler/wrappers/mpi_module.h"

#include "compiler/wrappers/mpi_interfaces.h"
#include "support/base/error.h"
#include "support/base/text.h"
#include "support/os/files.h"

namespace ferry::compiler {
namespace {

using Path = std::filesystem::path;

Path find_header(const Command &flags, const char *name) {
  for (const std::string &flag : flags)
    if (flag.starts_with("-I") && exists(Path(flag.substr(2)) / name))
      return Path(flag.substr(2)) / name;
  fail("--mpi finds no {} in the folders that 'mpif90 -show' names", name);
}

/// With the files that it includes.
std::string read_fortran_header(const Path &header) {
  std::string text = read_file(header);
  for (const std::string &word : split(text, "'\""))
    if (word.ends_with(".h") && word.find('\n') == std::string::npos && word != "mpif-sizeof.h" &&
        exists(header.parent_path() / word))
      text += read_file(header.parent_path() / word);
  return text;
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
                 write_mpi_modules(read_file(find_header(flags, "mpi.h")), read_fortran_header(header)));
  Command compile{build.compiler.path, "-w", "-I", header.parent_path(), "-J", folder, folder / "mpi.f90"};
  append(compile, build.line.links() ? Command{"-c", "-fPIC", "-O1", "-o", folder / "mpi.o"}
                                     : Command{"-fsyntax-only"});
  const Answer made = query_tool(compile);
  if (!made.succeeded)
    fail("flang cannot compile {}:\n{}", header.string(), made.text.substr(0, 2000));
  // This folder must come before any that has gfortran's `mpi.mod`.
  build.leading.push_back("-I" + folder.string());
  if (build.line.links())
    append(build.trailing, {"-Xlinker", folder / "mpi.o"});
  for (const std::string &flag : flags)
    if (flag.starts_with("-I") || (build.line.links() && (flag.starts_with("-L") || flag.starts_with("-l") ||
                                                          flag.starts_with("-Wl,"))))
      build.trailing.push_back(flag);
}

} // namespace ferry::compiler
