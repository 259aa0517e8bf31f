#include "compiler/driver/command_line.h"

#include "compiler/driver/installation.h"
#include "compiler/driver/response_files.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <array>

namespace ferry::compiler {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string value_of(const std::string &option) { return option.substr(option.find('=') + 1); }

/// Whether the next word is this option's value, even if that word looks like an option.
bool takes_next_word(const std::string &option) {
  return option.starts_with("-X") ||
         is_one_of(option, {"-mllvm", "-o", "-MF", "-MT", "-MQ", "-I", "-L", "-D", "-U", "-include",
                            "-isystem", "-J", "-module-dir", "-mmlir"});
}

/// Hardening and instrumentation, which need the host's libraries or instructions.
bool is_for_host_only(std::string_view option) {
  constexpr std::array prefixes{"-fcf-protection",
                                "-fstack-protector",
                                "-fno-stack-protector",
                                "-fstack-clash-protection",
                                "-fsplit-stack",
                                "-fzero-call-used-regs",
                                "-finstrument-function",
                                "-fpatchable-function-entry",
                                "-fxray-",
                                "-fsanitize-coverage",
                                "-fprofile-",
                                "-fno-profile-",
                                "-fcs-profile-generate",
                                "-ftest-coverage",
                                "-fcoverage-",
                                "-fmemory-profile"};
  return is_one_of(option, {"--coverage", "-coverage", "-pg", "-mfentry"}) ||
         std::ranges::any_of(prefixes, [option](const char *prefix) { return option.starts_with(prefix); });
}

} // namespace

CommandLine::CommandLine(const Command &given) {
  const Command words = expand_response_files(given);
  for (auto word = words.begin(); word != words.end();) {
    const std::string &argument = *word++;
    const bool is_last = word == words.end();
    if (read_own_option(argument)) continue;
    if (argument == "-Xopenmp-target" || argument.starts_with("-Xopenmp-target=nvptx64")) {
      if (is_last) fail("{} needs an argument", argument);
      const std::string &option = *word++;
      if (option.starts_with("-march=") || option.starts_with("--offload-arch="))
        architectures.push_back(value_of(option));
      else
        arguments.insert(arguments.end(), {std::string("-Xopenmp-target=") + gpu_triple, option});
    } else if (is_for_host_only(argument)) {
      arguments.insert(arguments.end(), {"-Xarch_host", argument});
    } else if (argument == "-l" && !is_last) {
      observe(arguments.emplace_back(argument + *word++));
    } else if (!is_last && (argument == "-x" || takes_next_word(argument))) {
      if (argument == "-x" || argument == "-o") observe(argument + *word);
      arguments.insert(arguments.end(), {argument, *word++});
    } else {
      observe(argument);
      arguments.push_back(argument);
    }
  }
}

/// Returns false for an argument that is for the compiler.
bool CommandLine::read_own_option(const std::string &argument) {
  if (argument == "--offload-arch=") fail("--offload-arch= names no architecture");
  if (argument.starts_with("--offload-arch="))
    architectures.push_back(value_of(argument));
  else if (argument.starts_with("-fopenmp-targets="))
    read_targets(value_of(argument));
  else if (is_one_of(argument, {"--cpu-image", "--no-cpu-image"}))
    cpu_image = argument == "--cpu-image";
  else if (argument == "--no-gpu-image")
    gpu_image = false;
  else if (argument == "--llvm-device-runtime")
    llvm_device_runtime = true;
  else if (is_one_of(argument, {"-foffload-lto", "-foffload-lto=full", "-fno-offload-lto"}))
    lto = argument != "-fno-offload-lto";
  else if (argument == "--mpi")
    mpi = true;
  else if (argument == "--report-kernels")
    report_kernels = true;
  else if (argument == "--print-offload-config")
    print_offload_config = true;
  else if (is_one_of(argument, {"--print-clang-config", "--print-clang-config=whole"})) {
    clang_config = argument.ends_with("=whole") ? ClangConfig::whole : ClangConfig::movable;
    has_input = true;
  } else {
    return false;
  }
  return true;
}

/// The wrapper writes -fopenmp-targets itself; the user's list only says which images to keep.
void CommandLine::read_targets(std::string_view triples) {
  gpu_image = false;
  for (const std::string &triple : split(triples, ",")) {
    if (triple.starts_with("nvptx64"))
      gpu_image = true;
    else if (!triple.starts_with("x86_64"))
      fail("Ferry cannot run code for '{}'; its targets are {} and {}", triple, gpu_triple, cpu_triple);
  }
}

void CommandLine::observe(const std::string &argument) {
  if (is_one_of(argument, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--precompile", "-r"}) ||
      (argument.starts_with("-x") && argument.ends_with("-header")))
    stops_before_link = true;
  else if (is_one_of(argument, {"-g0", "-ggdb0"}))
    names = false;
  else if (is_one_of(argument, {"-g", "-g1", "-g2", "-g3", "-glldb", "-gfull"}) ||
           argument.starts_with("-ggdb") || argument.starts_with("-gdwarf"))
    names = true;
  else if (argument.starts_with("-O"))
    optimised = !is_one_of(argument, {"-O", "-O0", "-O1", "-Og"});
  else if (argument.starts_with("-fsanitize="))
    std::ranges::move(split(value_of(argument), ","), std::back_inserter(sanitizers));
  else if (is_one_of(argument, {"-fopenmp", "-fno-openmp"}) || argument.starts_with("-fopenmp="))
    openmp = argument != "-fno-openmp";
  else if (argument.starts_with("-o") && !argument.starts_with("-obj"))
    output = argument.substr(2);
  else if (argument.starts_with("-DCHECK_FUNCTION_EXISTS="))
    probes_for_function = true;
  else if (argument.starts_with("-m"))
    has_machine_options = true;
  else if (argument.starts_with("--cuda-path="))
    cuda_path = value_of(argument);
  else if (argument == "-" || !argument.starts_with('-') || argument.starts_with("-l") ||
           argument.starts_with("-Wl,"))
    has_input = true;
}

} // namespace ferry::compiler
