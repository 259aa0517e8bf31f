// What the command line of a compiler wrapper asks for.
#pragma once

#include "support/process.h"

#include <algorithm>
#include <optional>

namespace ferry::compiler {

inline bool contains(const std::vector<std::string> &words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

struct CommandLine {
  /// The forms of `--print-clang-config`. A movable file finds Ferry relative to its own folder, lib/ferry,
  /// and leaves the architectures to its user.
  enum class ClangConfig : std::uint8_t { none, movable, whole };

  /// Throws at an option that cannot be followed.
  explicit CommandLine(const Command &given);

  bool links() const { return has_input && !stops_before_link; }

  /// What goes on to the compiler.
  Command arguments;

  /// Each may be a list with commas.
  std::vector<std::string> architectures;
  bool gpu_image = true;
  std::optional<bool> cpu_image, lto;
  bool llvm_device_runtime = false, mpi = false;
  std::string cuda_path, output = "a.out";
  /// The source is the test program of CMake's `check_function_exists`.
  bool probes_for_function = false;
  /// Such as -march or -mavx2, which apply to the host alone.
  bool has_machine_options = false;

  bool openmp = true, has_input = false, stops_before_link = false, optimised = false;
  /// Off under -g0: Ferry's messages then have no names and lines.
  bool names = true;
  std::vector<std::string> sanitizers;

  bool print_offload_config = false, report_kernels = false;
  ClangConfig clang_config = ClangConfig::none;

private:
  bool read_own_option(const std::string &argument);
  void read_targets(std::string_view triples);
  void observe(const std::string &argument);
};

} // namespace ferry::compiler
