// The objects and libraries of a link.
#pragma once

#include "compiler/wrappers/command_line.h"
#include "compiler/wrappers/installation.h"
#include "include/contract/stamps.h"

#include <set>

namespace ferry::compiler {

/// An object, or a member of an archive, that has device images.
struct OffloadObject {
  /// "solver.o", or "libsolver.a(solver.o)".
  std::string name;
  bool is_archive_member = false;
  std::set<std::string> gpu_architectures;
  /// None if the passes have not seen it, and several after a partial link.
  std::vector<contract::ObjectStamp> stamps;

  bool has(contract::ObjectStamp::Flag flag) const;
  bool is_from_llvm(unsigned major) const;
};

struct LinkInputs {
  /// Empty unless the command links. A file that cannot be read is left for the linker to report.
  explicit LinkInputs(const CommandLine &line);

  bool has(contract::ObjectStamp::Flag flag) const;
  /// The names of the objects that this version of LLVM has compiled.
  std::vector<std::string> list_from_llvm(unsigned major) const;

  std::vector<OffloadObject> objects;
  /// The files that the same command compiles.
  std::vector<std::string> sources;
  /// The symbols that shared libraries define both on the host and in a GPU image.
  std::vector<std::string> library_symbols;
};

/// Clang 22's linker wrapper takes an archive's device code once for each time that it is named. So each
/// further mention of an archive becomes a linker script, which only the host's linker reads.
Command hide_repeated_archives(const CommandLine &line);

/// Version 22's linker warns that clang 19's objects have another data layout. The layouts differ only in
/// types that those objects do not use.
std::string without_layout_warnings(std::string messages);

} // namespace ferry::compiler
