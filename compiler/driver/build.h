// One run of a wrapper, with the flags that clang and flang both need.
#pragma once

#include "compiler/driver/images.h"

#include <algorithm>

namespace ferry::compiler {

inline void append(Command &command, const Command &more) {
  command.insert(command.end(), more.begin(), more.end());
}

struct Build {
  /// Settles what to build.
  Build(const Installation &ferry, const Compiler &chosen, const CommandLine &asked);

  /// For --print-offload-config. `kind` is "clang" or "flang".
  void print_config(const char *kind) const;

  /// The user's arguments, in the form in which the compiler gets them.
  Command arguments() const;

  /// Links the host program with Ferry's library.
  void add_libraries();
  /// For a link that has objects of flang's.
  void add_fortran_link();
  /// Has every device link use Ferry's passes, and attach its PTX.
  void add_device_link_tools();
  /// Links GPU code with Ferry's device runtime.
  void add_device_runtime_link();
  void optimise_device_link();

  const Installation &installation;
  const Compiler &compiler;
  const CommandLine &line;
  const Images images;
  /// The flags to add before and after the user's.
  Command leading, trailing;

private:
  void add_device_linker_flag(const std::string &flag);
  void add_lto_option(const std::string &option);
};

/// Replaces the wrapper with a compiler.
[[noreturn]] void exec_compiler(const Command &command);

} // namespace ferry::compiler
