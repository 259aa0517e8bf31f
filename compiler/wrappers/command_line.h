// What the command line of a compiler wrapper asks for.
#pragma once

#include "compiler/wrappers/processes.h"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace llvm::opt {
class Arg;
} // namespace llvm::opt

namespace ferry::compiler {

inline bool contains(const std::vector<std::string> &words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

struct CommandLine {
  enum class Driver : std::uint8_t { clang, flang };
  /// The forms of `--print-clang-config`. A movable file finds Ferry relative to its own folder, lib/ferry,
  /// and leaves the architectures to its user.
  enum class ClangConfig : std::uint8_t { none, movable, whole };

  /// A file, or a library as `-lNAME`.
  struct Input {
    std::string word;
    /// Its place in `arguments`. Empty for one that stands inside an option for the linker.
    std::optional<std::size_t> position;
  };

  /// Throws at an option that cannot be followed.
  CommandLine(const Command &given, Driver driver);

  bool links() const { return has_input && !stops_before_link; }

  /// What goes on to the compiler.
  Command arguments;
  std::vector<Input> inputs;
  std::vector<std::string> library_folders;
  std::string output = "a.out";
  bool has_input = false;
  bool stops_before_link = false;
  bool makes_shared_library = false;
  bool preprocesses = false;
  bool precompiles_header = false;
  bool uses_lld = false;
  bool asks_for_help = false;

  /// Each may be a list with commas.
  std::vector<std::string> architectures;
  bool gpu_image = true;
  std::optional<bool> cpu_image;
  std::optional<bool> lto;
  bool llvm_device_runtime = false;
  std::string cuda_path;
  /// The triple of --target.
  std::string target;

  bool openmp = true;
  bool mpi = false;
  bool optimised = false;
  /// Off under -g0: Ferry's messages then have no names and lines.
  bool names = true;
  std::vector<std::string> sanitizers;
  /// The source is the test program of CMake's `check_function_exists`.
  bool probes_for_function = false;

  /// -v, -### and -save-temps.
  bool is_verbose = false;
  bool only_prints_jobs = false;
  bool saves_temporaries = false;
  bool print_offload_config = false;
  bool report_kernels = false;
  ClangConfig clang_config = ClangConfig::none;

private:
  bool take_own_option(std::string_view word);
  bool take_offload_option(const llvm::opt::Arg &argument);
  void read_targets(const llvm::opt::Arg &argument);
  void observe(const llvm::opt::Arg &argument);
  void observe_linker_word(const std::string &word);
};

} // namespace ferry::compiler
