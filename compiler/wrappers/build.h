// One run of a wrapper, with the flags that clang and flang both need.
#pragma once

#include "compiler/wrappers/images.h"
#include "compiler/wrappers/link_inputs.h"
#include "support/processor/processor.h"

namespace ferry::compiler {

struct Build {
  /// Settles what to build. Throws if the inputs of a link do not fit it.
  Build(const Installation &ferry, const Compiler &chosen, const CommandLine &asked,
        const LinkInputs &inputs);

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
  /// What the host's code and the CPU image are built for.
  const std::string host_triple;
  const Processor &processor;
  /// The flags to add before and after the user's.
  Command leading;
  Command trailing;

private:
  void add_toolkit_libraries();
  void add_device_linker_flag(const std::string &flag);
  void add_lto_option(const std::string &option);
};

} // namespace ferry::compiler
