// The host processors that Ferry knows. All code that depends on the processor is in this folder.
#pragma once

#include <elf.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace ferry {

struct Processor {
  /// For messages.
  const char *name;
  /// The first part of a target triple, and the name in OpenMP's `arch` selector.
  const char *architecture;
  /// Clang's name for the model that has no extensions.
  const char *baseline;
  /// Its folder among the `targets` of a CUDA toolkit.
  const char *cuda_target;
  Elf64_Half elf_machine;
  /// The relocations that fill a slot with the address of an imported function.
  std::array<Elf64_Word, 2> import_relocations;
  /// Linux gives a program no wider address unless it asks for one.
  unsigned address_bits;
  bool has_signed_char;
};

constexpr std::array processors{Processor{"x86-64",
                                          "x86_64",
                                          "x86-64",
                                          "x86_64-linux",
                                          EM_X86_64,
                                          {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT},
                                          47,
                                          true},
                                Processor{"AArch64",
                                          "aarch64",
                                          "generic",
                                          "sbsa-linux",
                                          EM_AARCH64,
                                          {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT},
                                          48,
                                          false}};

/// Null if the triple is for another processor.
inline const Processor *find_processor(std::string_view triple) {
  const auto *found =
      std::ranges::find(processors, triple.substr(0, triple.find('-')), &Processor::architecture);
  return found != processors.end() ? found : nullptr;
}

#if defined(__x86_64__)

constexpr Processor host_processor = processors[0];
/// Tells the processor that this thread only waits.
inline void relax_processor() { __builtin_ia32_pause(); }

#elif defined(__aarch64__)

constexpr Processor host_processor = processors[1];
/// On Arm's server cores `yield` takes no time, while this takes about as long as x86's `pause`.
inline void relax_processor() { asm volatile("isb"); }

#else
#error "Ferry runs on x86-64 and AArch64"
#endif

} // namespace ferry
