// A handle of `mpi_f08` is a type around the integer that `mpif.h` has, and a status has the same layout in
// both. So the one can call the other's routines. Their names and arguments are only in C's header.
#include "compiler/wrappers/mpi_interfaces.h"

#include "compiler/wrappers/rewrites/source.h"
#include "support/base/text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <map>
#include <set>

namespace ferry::compiler {
namespace {

constexpr std::array handle_types{"Comm",    "Datatype", "Errhandler", "File",    "Group", "Info",
                                  "Message", "Op",       "Request",    "Session", "Win"};

using Words = std::set<std::string>;
/// By its name in lower case, each routine's parameters in C.
using Routines = std::map<std::string, std::vector<std::string>>;

/// Those that Fortran's header declares are left out.
Routines list_routines(llvm::StringRef c_header, const Words &in_fortran) {
  Routines routines;
  for (llvm::StringRef rest = c_header; !(rest = rest.split(" MPI_").second).empty();) {
    const llvm::StringRef before = c_header.drop_back(rest.size() + std::strlen(" MPI_")).rtrim();
    const llvm::StringRef name =
        rest.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
    llvm::StringRef parameters = rest.drop_front(name.size()).ltrim();
    if (before.ends_with("int") && parameters.starts_with("(") && !in_fortran.contains("mpi_" + name.lower()))
      routines.emplace("mpi_" + name.lower(), split_outermost(take_bracketed(parameters), ','));
  }
  return routines;
}

/// Only its name is checked, and whether it is a string or a procedure. A buffer is declared as a scalar, as
/// flang passes no element of an assumed-shape array to an array.
std::string declare_argument(llvm::StringRef in_c, const std::string &name) {
  if (in_c.contains("_function"))
    return fmt::format("external {}\n", name);
  if (in_c.contains("char"))
    return fmt::format("character(*) :: {0}(*)\n!dir$ ignore_tkr(r) {0}\n", name);
  return fmt::format("type(*) :: {0}\n!dir$ ignore_tkr(tkr) {0}\n", name);
}

/// A routine's arguments before `ierror`.
struct Arguments {
  explicit Arguments(const std::vector<std::string> &parameters) {
    Words taken{"ierror"};
    for (const llvm::StringRef parameter : parameters) {
      if (parameter == "void" || parameter == "..." || parameter.ends_with("argc") ||
          parameter.contains("***argv"))
        continue;
      std::string name = canonical(ferry::split(parameter.split('[').first, " *\t\n").back());
      if (name.starts_with("mpi_") || !taken.insert(name).second)
        name = fmt::format("argument_{}", names.size());
      names += name + ", ";
      declarations += declare_argument(parameter, name);
    }
  }

  std::string start_subroutine(const std::string &name) const {
    return fmt::format("subroutine {}({}ierror)\n{}integer, optional :: ierror\n", name, names, declarations);
  }
  std::string write_interface(const std::string &name) const {
    return fmt::format("interface\n{}end subroutine\nend interface\n", start_subroutine(name));
  }

  /// Each is followed by a comma.
  std::string names;
  std::string declarations;
};

/// Open MPI's other routines test whether `ierror` is there.
bool always_stores_error(llvm::StringRef routine) {
  return llvm::any_of(
      std::array{"mpi_wait", "mpi_test", "mpi_request_get_status", "mpi_cart_sub", "mpi_info_get_string"},
      [routine](const char *start) { return routine.starts_with(start); });
}

/// Returns a module procedure that gives the routine an `ierror` of its own.
std::string write_guard(const std::string &routine, const Arguments &arguments) {
  return fmt::format("{}{}integer :: own_error\ncall {}({}own_error)\nif (present(ierror)) ierror = "
                     "own_error\nend subroutine\n",
                     arguments.start_subroutine("guard_" + routine), arguments.write_interface(routine),
                     routine, arguments.names);
}

/// By its name, the type of each handle that both headers define.
std::map<std::string, std::string> list_handles(llvm::StringRef c_header, const Words &in_fortran) {
  std::map<std::string, std::string> handles;
  for (const llvm::StringRef line : llvm::split(c_header, '\n'))
    if (line.contains("PREDEFINED_GLOBAL"))
      if (const auto parts = match("^# *define +(MPI_[a-z0-9_]+)[ \t]+[a-z_]+ *\\( *(MPI_[a-z]+)", line);
          !parts.empty() && in_fortran.contains(canonical(parts[1])))
        handles[parts[1]] = parts[2];
  return handles;
}

/// The module's types, then the declarations, and then its procedures.
std::string write_module_body(const std::string &declarations) {
  std::string types;
  std::string functions;
  for (const char *handle : handle_types) {
    types += fmt::format("type, bind(c) :: MPI_{}\ninteger :: MPI_VAL\nend type\n", handle);
    for (const auto &[symbol, word] : {std::pair("==", "same"), std::pair("/=", "other")}) {
      types +=
          fmt::format("private {0}_{1}\ninterface operator({2})\nmodule procedure {0}_{1}\nend interface\n",
                      word, handle, symbol);
      functions += fmt::format("elemental logical function {0}_{1}(a, b)\ntype(MPI_{1}), intent(in) :: a, b\n"
                               "{0}_{1} = a%MPI_VAL {2} b%MPI_VAL\nend function\n",
                               word, handle, symbol);
    }
  }
  return types +
         "type, bind(c) :: MPI_Status\ninteger :: MPI_SOURCE, MPI_TAG, MPI_ERROR\n"
         "integer, private :: rest(MPI_STATUS_SIZE - 3)\nend type\n" +
         declarations + "contains\n" + functions;
}

std::string write_f08_module(llvm::StringRef c_header, const Words &in_fortran, const Routines &routines) {
  std::string renames;
  std::string declarations;
  for (const auto &[name, type] : list_handles(c_header, in_fortran)) {
    renames += fmt::format("use ferry_mpi_constants, plain_{0} => {0}\n", name);
    declarations +=
        fmt::format("private plain_{0}\ntype({1}), parameter :: {0} = {1}(plain_{0})\n", name, type);
  }
  std::string guards;
  for (const auto &[name, parameters] : routines) {
    const Arguments arguments(parameters);
    if (!always_stores_error(name)) {
      declarations += arguments.write_interface(name);
      continue;
    }
    declarations +=
        fmt::format("private guard_{0}\ninterface {0}\nmodule procedure guard_{0}\nend interface\n", name);
    guards += write_guard(name, arguments);
  }
  // Programs rely on Open MPI's module to pass on the names of C's types.
  renames += "use, intrinsic :: iso_c_binding\n";
  return "module ferry_mpi_constants\ninclude 'mpif.h'\nend\nmodule mpi_f08\n" + renames +
         write_module_body(declarations) + guards + "end\n";
}

} // namespace

std::string write_mpi_modules(const std::string &c_header, const std::string &fortran_header) {
  Words in_fortran;
  for (const std::string &line : split(llvm::StringRef(fortran_header).lower(), "\n"))
    for (const std::string &word : split(line.substr(0, line.find('!')), " ,()="))
      in_fortran.insert(word);
  const Routines routines = list_routines(c_header, in_fortran);
  // `use mpi, only:` needs the subroutines' names.
  std::string source = "module mpi\nimplicit none\ninclude 'mpif.h'\n";
  for (const auto &[name, parameters] : routines)
    source += fmt::format("external {}\n", name);
  source += "end\n";
  // Other libraries would store to an absent `ierror`.
  if (c_header.find("#define OPEN_MPI") != std::string::npos)
    source += write_f08_module(c_header, in_fortran, routines);
  return source;
}

} // namespace ferry::compiler
