#include "compiler/wrappers/build.h"

#include "compiler/wrappers/link_checks.h"
#include "compiler/wrappers/toolkit.h"
#include "include/contract/jobs.h"
#include "support/base/error.h"
#include "support/base/text.h"
#include "support/os/fortran_units.h"
#include "support/ptx/version.h"

#include <llvm/TargetParser/Triple.h>

#include <iostream>

namespace ferry::compiler {
namespace {

const Processor &processor_of(const std::string &triple) {
  const Processor *processor = find_processor(triple);
  if (processor == nullptr)
    fail("Ferry cannot build for '{}'; its hosts are x86-64 and AArch64", triple);
  return *processor;
}

} // namespace

Build::Build(const Installation &ferry, const Compiler &chosen, const CommandLine &asked,
             const LinkInputs &inputs)
    : installation(ferry), compiler(chosen), line(asked), images(choose_images(ferry, chosen, asked)),
      host_triple(asked.target.empty() ? chosen.triple : llvm::Triple::normalize(asked.target)),
      processor(processor_of(host_triple)) {
  if (!line.cuda_path.empty())
    setenv(toolkit_variable, line.cuda_path.c_str(), 1);
  if (line.report_kernels && line.llvm_device_runtime)
    fail("--report-kernels describes kernels of Ferry's device runtime; leave out --llvm-device-runtime");
  if (line.report_kernels)
    setenv("FERRY_REPORT_KERNELS", "on", 1);
  check_link_inputs(inputs, line, images);
  if (line.lto == false || inputs.has(contract::ObjectStamp::without_lto))
    setenv(contract::unseen_code_variable, "1", 1);
  if (!line.makes_shared_library && inputs.library_symbols.empty())
    setenv(contract::only_image_variable, "1", 1);
  setenv(contract::library_symbols_variable, join(inputs.library_symbols, " ").c_str(), 1);
}

void Build::print_config(const char *kind) const {
  std::cout << fmt::format("{}: {} ({})\n", kind, compiler.path, ask({compiler.path, "-dumpversion"}));
  if (installation.has_toolkit()) {
    std::cout << fmt::format("CUDA toolkit: {} ({})\ndevice runtime: {}\n", installation.cuda_root.string(),
                             format_cuda_version(toolkit_version(installation.cuda_root)),
                             compiler.runtime_folder.string());
  } else {
    std::cout << "CUDA toolkit: none\n";
  }
  std::cout << fmt::format(
      "GPU image: {}\nCPU image: {}\nlibrary: {}\n",
      images.gpu() ? fmt::format("{} ({})", join(images.architectures, ","), images.source) : "off",
      images.cpu ? "on" : "off", installation.libraries.string());
}

Command Build::arguments() const {
  return line.links() && compiler.has_device_linker_lto() ? hide_repeated_archives(line) : line.arguments;
}

// Ferry's folder comes before the user's, which may well include LLVM's with its own libomptarget. The second
// folder has libomp, which need not be where the linker and the loader look.
void Build::add_libraries() {
  const std::string folder = installation.libraries;
  if (!exists(installation.libraries / "libomptarget.so"))
    fail("{}/libomptarget.so is missing; build Ferry first", folder);
  append(leading, {"-L" + folder, "-Xlinker", "-rpath", "-Xlinker", folder});
  append(trailing,
         {"-L" + folder + "/ferry/libomp", "-Xlinker", "-rpath", "-Xlinker", folder + "/ferry/libomp"});
  if (compiler.major >= 20)
    append(trailing, {"-Xlinker", folder + "/ferry/clang19-entries.o"});
  // The heap can replace malloc only if the executable itself depends on it; see
  // runtime/unified/heap/requirement.cpp. A configuration file's flags come before the objects, so the CMake
  // and pkg-config files add heap.ld.
  if (!line.makes_shared_library && line.clang_config == CommandLine::ClangConfig::none)
    append(trailing, {"-Xlinker", folder + "/ferry/heap.ld"});
  // LLD would collect the offload entries, which only their section's bounds refer to.
  if (line.uses_lld)
    trailing.emplace_back("-Wl,-z,nostart-stop-gc");
  add_toolkit_libraries();
  // See runtime/exports.map.
  if (!line.llvm_device_runtime)
    trailing.push_back(std::string("-Wl,--undefined=") + contract::version_function);
}

void Build::add_toolkit_libraries() {
  for (const char *name : {"lib64", "lib"}) {
    const std::filesystem::path folder = installation.cuda_root / name;
    const auto is_there = [&folder](const CommandLine::Input &input) {
      const std::string stem = "lib" + input.word.substr(std::min<std::size_t>(2, input.word.size()));
      return (input.word.starts_with("-lcu") || input.word.starts_with("-lnv") ||
              input.word.starts_with("-lnpp")) &&
             (exists(folder / (stem + ".so")) || exists(folder / (stem + ".a")));
    };
    if (installation.has_toolkit() && std::ranges::any_of(line.inputs, is_there))
      return append(trailing, {"-L" + folder.string(), "-Xlinker", "-rpath", "-Xlinker", folder});
  }
}

void Build::add_fortran_link() {
  // A CPU image of the C objects alone would lack Fortran's kernels. With its linker replaced, that image is
  // an empty file, which no device accepts.
  trailing.push_back(fmt::format("-Wl,--device-compiler={}=--ld-path=/bin/true", host_triple));
  // With these the runtime writes out what Fortran has printed before its own output, and formats that of
  // kernels.
  for (const char *function : fortran_exports)
    trailing.push_back(fmt::format("-Wl,--undefined={0},--export-dynamic-symbol={0}", function));
}

void Build::add_device_linker_flag(const std::string &flag) {
  append(
      leading,
      {compiler.has_device_linker_lto() ? std::string("-Xoffload-linker-") + gpu_triple : "-Xlinker", flag});
}

void Build::add_lto_option(const std::string &option) {
  add_device_linker_flag((compiler.has_device_linker_lto() ? "--plugin-opt=" : "--offload-opt=") + option);
}

void Build::add_device_link_tools() {
  add_device_linker_flag("--cuda-path=" + installation.link_toolkit().string());
  if (images.needs_ptx_9())
    trailing.push_back(fmt::format("-Wl,--device-compiler={}=--cuda-feature=+ptx90", gpu_triple));
  // After version 19, the linker cannot pass the plugin the option that leaves OpenMP to LLVM.
  if (line.llvm_device_runtime && compiler.has_device_linker_lto())
    return;
  add_lto_option("-load-pass-plugin=" + compiler.plugin);
  if (line.llvm_device_runtime)
    add_lto_option("-ferry-llvm-runtime");
}

void Build::add_device_runtime_link() {
  const std::string search = "-L" + compiler.runtime_folder.string();
  if (compiler.has_device_linker_lto())
    add_device_linker_flag(search);
  else
    leading.push_back(search);
  optimise_device_link();
}

// Below -O2 the link would not inline the device runtime. Code that was compiled with -O0 stays as it is.
void Build::optimise_device_link() {
  if (line.optimised)
    return;
  trailing.push_back(compiler.has_device_linker_lto()
                         ? fmt::format("-Wl,--device-compiler={}=-O2", gpu_triple)
                         : "-Wl,--opt-level=O2");
}

} // namespace ferry::compiler
