// Reads a cubin's records of the resources that its functions use.
#pragma once

#include "support/elf/elf_file.h"

#include <cstdint>
#include <string>
#include <unordered_map>

namespace ferry {

struct FunctionResources {
  /// The linker cannot size the stack of a kernel that recurses or calls through pointers.
  static constexpr std::uint32_t unbounded = UINT32_MAX;

  std::uint32_t registers = 0;
  /// Bytes of each thread's stack: of the function alone, and of a kernel with all that it calls.
  std::uint32_t frame = 0;
  std::uint32_t stack = 0;
  /// Only a kernel has a record of its whole stack.
  bool has_stack_record = false;
  /// A kernel's static shared memory.
  std::uint32_t shared = 0;
};

using ResourcesByName = std::unordered_map<std::string_view, FunctionResources>;

/// A function that the assembler has inlined everywhere is not listed, and a PTX image gives an empty result.
/// The names point into the image.
ResourcesByName read_function_resources(Bytes image);

/// The stack that each thread gets for an image's unbounded kernels: LIBOMPTARGET_STACK_SIZE, or room for the
/// largest frame and some depth of recursion. 0 if the image has no such kernel.
std::size_t choose_unbounded_stack(const ResourcesByName &functions);

/// The GPU's linker builds no arrays of constructors or destructors. Each function is instead in a variable
/// of its own, and the kernel that calls them expects the runtime to make the array.
struct PhaseSymbols {
  /// `start` and `end` name the variables that receive the array's bounds.
  std::string kernel;
  std::string start;
  std::string end;
  /// Sorted by priority.
  std::vector<std::string> function_variables;
};
/// `phase` is "init" or "fini".
PhaseSymbols find_phase_symbols(const std::string &phase, std::span<const ElfFile::Symbol> symbols);

} // namespace ferry
