// Runs clang with all that an offload program needs to build for Ferry.
#include "compiler/wrappers/build.h"
#include "compiler/wrappers/build_tools.h"
#include "compiler/wrappers/link_checks.h"
#include "compiler/wrappers/response_files.h"
#include "compiler/wrappers/tools.h"
#include "include/contract/jobs.h"
#include "support/base/error.h"
#include "support/base/text.h"

#include <iostream>

namespace ferry::compiler {
namespace {

using ClangConfig = CommandLine::ClangConfig;

void add_pass_option(Build &build, const std::string &option) {
  append(build.leading, {"-Xclang", "-mllvm", "-Xclang", option});
}

void add_llvm_device_runtime(Build &build) {
  build.leading.push_back("--libomptarget-nvptx-bc-path=" + (build.compiler.root() / "lib").string());
  if (build.line.lto != true)
    return;
  build.leading.emplace_back("-foffload-lto");
  // Without optimisation all of LLVM's device runtime reaches the back end, which aborts on it.
  if (build.line.links())
    build.optimise_device_link();
}

void add_ferry_device_runtime(Build &build) {
  if (build.line.lto == false) {
    build.leading.push_back("--libomptarget-nvptx-bc-path=" +
                            (build.compiler.runtime_folder / "device.bc").string());
    add_pass_option(build, "-ferry-no-lto");
  } else {
    build.leading.emplace_back("-foffload-lto");
  }
  if (build.line.links())
    build.add_device_runtime_link();
}

void add_gpu_image(Build &build) {
  const CommandLine &line = build.line;
  const std::string for_gpu = std::string("-Xopenmp-target=") + gpu_triple;
  append(build.leading, {"--cuda-path=" + build.installation.cuda_root.string(), "-Wno-unknown-cuda-version",
                         "--ptxas-path=" + (build.installation.link_toolkit() / "bin/ptxas").string()});
  append(build.leading, {"-isystem", build.installation.libraries / "ferry/include"});
  if (line.clang_config != ClangConfig::movable)
    append(build.leading, {for_gpu, "--offload-arch=" + join(build.images.architectures, ",")});
  // Clang would give the GPU a signed `char` beside any host.
  if (!build.processor.has_signed_char)
    build.leading.emplace_back("-funsigned-char");
  if (build.images.needs_ptx_9())
    build.leading.emplace_back("--cuda-feature=+ptx90");
  // Messages about GPU code need its source lines. Even under -g it gets only those, as ptxas rejects the
  // names in clang's full debug data.
  if (line.names)
    append(build.trailing, {for_gpu, "-gline-directives-only"});
  if (line.links())
    build.add_device_link_tools();
  if (line.llvm_device_runtime)
    add_llvm_device_runtime(build);
  else
    add_ferry_device_runtime(build);
}

/// The CPU image is a shared object that is linked with all of the program's libraries. It can take neither a
/// static sanitizer runtime nor the start-up archive that clang adds to the shared AddressSanitizer.
void add_shared_sanitizer(Build &build) {
  const Compiler &compiler = build.compiler;
  const std::filesystem::path asan = ask(
      {compiler.path, fmt::format("-print-file-name=libclang_rt.asan-{}.so", build.processor.architecture)});
  if (!exists(asan))
    fail("{} has no sanitizer runtimes; Debian has them in libclang-rt-{}-dev", compiler.path,
         compiler.major);
  append(build.trailing, {"-shared-libsan", "-Xlinker", "-rpath", "-Xlinker", asan.parent_path()});
  if (contains(build.line.sanitizers, "address"))
    append(build.leading, {"-fno-sanitize-link-runtime", "-Xlinker", asan});
}

/// GNU's linkers need a plugin for LTO, which many builds of LLVM leave out.
void link_cpu_image_with_lld(Build &build) {
  const std::string for_image = fmt::format("-Wl,--device-compiler={}=", build.host_triple);
  build.trailing.push_back(for_image + "-fuse-ld=lld");
  // The clang that links the image reads no configuration file.
  if (const std::string &sysroot = build.installation.versions.at(build.compiler.major).sysroot;
      !sysroot.empty())
    build.trailing.push_back(for_image + "--sysroot=" + sysroot);
}

void add_cpu_image(Build &build) {
  // Without an architecture the image is named after -march, and objects whose images have different names do
  // not link together.
  append(build.leading,
         {"-Xopenmp-target=" + build.host_triple, std::string("--offload-arch=") + build.processor.baseline});
  if (!build.line.links())
    return;
  // Other objects may have been compiled with LTO, and their part of the image is then bitcode.
  if (build.line.lto == false && build.compiler.has_device_linker_lto())
    build.trailing.push_back(fmt::format("-Wl,--device-compiler={}=-flto=full", build.host_triple));
  if (build.compiler.has_device_linker_lto() && !exists(build.compiler.root() / "lib/LLVMgold.so"))
    link_cpu_image_with_lld(build);
  if (!build.line.sanitizers.empty())
    add_shared_sanitizer(build);
}

void add_plugins(Build &build) {
  const Compiler &compiler = build.compiler;
  build.leading.push_back("-fplugin=" + (compiler.runtime_folder / "front-end.so").string());
  // The plugin's explanation of a crash would be lost among clang's instructions for reporting it.
  if (!build.line.is_verbose)
    build.leading.emplace_back("-fno-crash-diagnostics");
  // -fplugin loads the pass plugin early enough for clang to accept the plugin's options.
  append(build.leading, {"-fpass-plugin=" + compiler.plugin, "-fplugin=" + compiler.plugin});
  if (!build.line.llvm_device_runtime)
    return;
  build.leading.push_back(std::string("-fplugin-arg-ferry-") + contract::llvm_runtime_argument);
  add_pass_option(build, "-ferry-llvm-runtime");
}

void add_offload_flags(Build &build, const LinkInputs &inputs) {
  Command targets;
  if (build.images.gpu())
    targets.emplace_back(gpu_triple);
  if (build.images.cpu)
    targets.push_back(build.host_triple);
  build.leading = {"-fopenmp", "-fopenmp-targets=" + join(targets, ",")};
  add_plugins(build);
  if (build.images.gpu())
    add_gpu_image(build);
  if (build.images.cpu)
    add_cpu_image(build);
  // Asking for remarks, even none, makes clang pass names and lines to the runtime without debug sections.
  if (build.line.names)
    append(build.leading, {"-Xarch_host", "-Rpass=^$"});
  if (build.line.links())
    build.add_libraries();
  // On a GPU, maths and wide atomics need no library; the same source must link for the host. But CMake's
  // probes get neither library, since their answer must also hold for other linkers.
  if (build.line.links() && !build.line.probes_for_function)
    append(build.trailing, {"-Wl,--push-state,--as-needed", "-lm", "-latomic", "-Wl,--pop-state"});
  if (build.installation.has_toolkit())
    append(build.trailing,
           {"-idirafter", build.installation.cuda_root / "include", "-idirafter",
            build.installation.cuda_root / "targets" / build.processor.cuda_target / "include"});
  if (inputs.has(contract::ObjectStamp::fortran))
    build.add_fortran_link();
  append(build.trailing, {"-isystem", build.installation.libraries / "ferry/overlay"});
  append(build.trailing, {"-idirafter", build.installation.libraries / "ferry/libomp", "-idirafter",
                          build.installation.prefix() / "include"});
}

/// The flags as a configuration file for plain clang, which must serve every step of a build.
void print_clang_config(const Build &build) {
  const std::string prefix = build.installation.prefix() / "";
  for (const Command &flags : {build.leading, build.trailing})
    for (std::string flag : flags) {
      if (const std::size_t at = flag.find(prefix);
          at != std::string::npos && build.line.clang_config == ClangConfig::movable)
        flag.replace(at, prefix.size(), "<CFGDIR>/../../");
      std::cout << quote_argument(flag) << '\n';
    }
}

int link_with_filtered_messages(const Command &command, bool is_verbose) {
  if (!is_verbose) {
    std::string messages;
    const int status = run_tool(command, &messages);
    std::cerr << without_layout_warnings(messages);
    return status;
  }
  const Answer answer = query_tool(command);
  std::cerr << keep_host_link(without_layout_warnings(answer.text));
  return answer.succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

std::string choose_clang(const Installation &installation, const CommandLine &line) {
  if (const char *chosen = std::getenv("FERRY_CLANG"); chosen != nullptr && *chosen != '\0')
    return chosen;
  // Distributions ship LLVM's device runtime only with the older version.
  return line.llvm_device_runtime ? installation.versions.begin()->second.clang : installation.default_clang;
}

int run_clang(const Installation &installation, const char *mode, const Command &arguments) {
  const CommandLine line(arguments, CommandLine::Driver::clang);
  const LinkInputs inputs(line);
  const Compiler compiler =
      choose_linker(installation, {installation, choose_clang(installation, line)}, line, inputs);
  if (line.mpi)
    fail("--mpi is for ferry-fortran; for C, run mpicc with OMPI_CC=ferry-cc");
  Command command{compiler.path, mode};
  if (line.asks_for_help)
    print_own_options(CommandLine::Driver::clang);
  // A build system that gives the linker only options wants to learn which linker it is.
  if (!line.openmp || (line.links() && line.inputs.empty() && line.clang_config == ClangConfig::none)) {
    append(command, line.arguments);
    // The installed omp.h may be another clang's.
    if (!line.openmp)
      append(command, {"--start-no-unused-arguments", "-idirafter", installation.libraries / "ferry/libomp",
                       "--end-no-unused-arguments"});
    exec_compiler(command);
  }

  refuse_preprocessed_sources(line);
  Build build(installation, compiler, line, inputs);
  if (line.print_offload_config) {
    build.print_config("clang");
    return 0;
  }
  add_offload_flags(build, inputs);
  if (line.clang_config != ClangConfig::none) {
    print_clang_config(build);
    return 0;
  }

  // Each step of a build uses only some of the added flags, which must not trouble -Werror.
  const auto add_quietly = [&command](const Command &flags) {
    command.emplace_back("--start-no-unused-arguments");
    append(command, flags);
    command.emplace_back("--end-no-unused-arguments");
  };
  add_quietly(build.leading);
  append(command, with_headers_as_text(build.arguments()));
  add_quietly(build.trailing);
  if (line.only_prints_jobs)
    exec_compiler(command);
  if (writes_precompiled_header(line))
    return write_precompiled_header(command, line);
  if (line.preprocesses && line.inputs.size() == 1 && build.images.gpu())
    return preprocess_for_all_targets(command, line);
  if (!line.links())
    exec_compiler(command);
  const bool mixes_versions = compiler.has_device_linker_lto() && !inputs.list_from_llvm(19).empty();
  const int status = mixes_versions || line.is_verbose ? link_with_filtered_messages(command, line.is_verbose)
                                                       : run_tool(command);
  if (status == 0)
    refuse_unregistered_objects(line, compiler);
  return status;
}

} // namespace

int run_cc(const Installation &installation, const Command &arguments) {
  return run_clang(installation, "--driver-mode=gcc", arguments);
}

int run_cxx(const Installation &installation, const Command &arguments) {
  return run_clang(installation, "--driver-mode=g++", arguments);
}

} // namespace ferry::compiler
