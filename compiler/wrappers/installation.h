// What the compiler wrappers know of the Ferry that they belong to.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ferry::compiler {

constexpr const char *gpu_triple = "nvptx64-nvidia-cuda";

/// Passes the toolkit that the user has named with --cuda-path to the tools that a wrapper starts.
constexpr const char *toolkit_variable = "_FERRY_CUDA_PATH";

struct Installation {
  /// A version of LLVM that Ferry has plugins for.
  struct Version {
    std::string clang;
    /// What it builds for unless it is told otherwise.
    std::string triple;
    /// From its configuration file, as conda's clang has one.
    std::string sysroot;
    /// The GPUs that its back end knows.
    std::vector<std::string> architectures;
  };

  /// Reads lib/ferry/compilers.json, which CMake writes.
  explicit Installation(std::filesystem::path library_folder);

  std::filesystem::path prefix() const { return libraries.parent_path(); }
  /// Stands for the CUDA toolkit in a device link. Its ptxas and nvlink are Ferry's: see tools.h.
  std::filesystem::path link_toolkit() const { return libraries / "ferry/toolkit"; }
  bool has_toolkit() const;

  std::filesystem::path libraries;
  std::string default_clang;
  /// These two are empty if Ferry was built without them.
  std::string flang;
  std::filesystem::path cuda_root;
  std::map<int, Version> versions;
};

/// A clang or flang, and the parts of Ferry that go with its version.
struct Compiler {
  /// Throws unless `command` is a clang or flang of a version that Ferry has plugins for.
  Compiler(const Installation &installation, const std::string &command);

  /// Clang 19 optimises GPU code in its linker wrapper. Later ones leave that to the device linker.
  bool has_device_linker_lto() const { return major >= 20; }

  /// The folder of its bin, lib and include.
  std::filesystem::path root() const { return std::filesystem::canonical(path).parent_path().parent_path(); }

  std::string path;
  int major = 0;
  /// What it builds for unless it is told otherwise.
  std::string triple;
  /// The GPUs that its back end knows.
  std::vector<std::string> architectures;
  std::filesystem::path runtime_folder;
  /// The pass plugin.
  std::string plugin;
};

/// Prints a line that starts with the wrapper's name.
void print_diagnostic(std::string_view level, std::string_view message);

} // namespace ferry::compiler
