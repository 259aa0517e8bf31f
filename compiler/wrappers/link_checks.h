// Refuses a link whose objects do not fit together, before it can give a program that fails or is wrong.
#pragma once

#include "compiler/wrappers/images.h"
#include "compiler/wrappers/link_inputs.h"

namespace ferry::compiler {

/// Throws, naming the file, unless each object has been through this release's steps, for the link's device
/// runtime and for the same GPUs as the others.
void check_link_inputs(const LinkInputs &inputs, const CommandLine &line, const Images &images);

/// Version 22 links the objects of both versions, and version 19 only its own. Throws if no usable version
/// can link these objects.
Compiler choose_linker(const Installation &installation, const Compiler &chosen, const CommandLine &line,
                       const LinkInputs &inputs);

/// For after a link, which may have found objects that its command does not name. Throws, and removes the
/// output, if their kernels would not be registered.
void refuse_unregistered_objects(const CommandLine &line, const Compiler &linker);

} // namespace ferry::compiler
