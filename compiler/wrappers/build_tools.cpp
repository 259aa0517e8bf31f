#include "compiler/wrappers/build_tools.h"

#include "compiler/wrappers/installation.h"
#include "support/base/error.h"
#include "support/base/text.h"
#include "support/os/files.h"
#include "support/os/scratch_folder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include <iostream>
#include <set>

namespace ferry::compiler {
namespace {

bool has_offload_directive(llvm::StringRef preprocessed) {
  const llvm::Regex directive("^#pragma omp .*target");
  return llvm::any_of(llvm::split(preprocessed, '\n'), [&directive](llvm::StringRef line) {
    return line.starts_with("#pragma omp ") && directive.match(line);
  });
}

/// As the line markers quote them.
std::set<llvm::StringRef> list_marked_files(llvm::StringRef preprocessed) {
  std::set<llvm::StringRef> files;
  for (const llvm::StringRef line : llvm::split(preprocessed, '\n'))
    if (line.starts_with("# 1 \"") && !line.starts_with("# 1 \"<"))
      files.insert(line.slice(line.find('"'), line.rfind('"') + 1));
  return files;
}

Command with_output(Command command, const std::string &file) {
  append(command, {"-o", file});
  return command;
}

} // namespace

void print_own_options(CommandLine::Driver driver) {
  std::cout << "FERRY'S OPTIONS:\n"
               "  --offload-arch=LIST     The GPUs to build for, such as sm_90 (FERRY_ARCH)\n"
               "  --report-kernels        Have the link describe each kernel (FERRY_REPORT_KERNELS)\n"
               "  --print-offload-config  Print the compiler, toolkit and images that a build would use\n";
  if (driver == CommandLine::Driver::flang)
    std::cout
        << "  -stdpar[=gpu]           Offload `do concurrent`, and keep arrays on the GPU by unified memory\n"
           "  --mpi                   Provide the modules mpi and mpi_f08, and link the MPI library\n";
  else
    std::cout << "  --[no-]cpu-image        Whether to build for the CPU device too (FERRY_CPU_IMAGE)\n"
                 "  --no-gpu-image          Build for the CPU device alone\n"
                 "  --llvm-device-runtime   Use LLVM's GPU-side runtime in place of Ferry's\n"
                 "  --print-clang-config    Print the flags as a configuration file for plain clang\n";
  std::cout << '\n' << std::flush;
}

void refuse_preprocessed_sources(const CommandLine &line) {
  for (const CommandLine::Input &input : line.inputs)
    if ((input.word.ends_with(".i") || input.word.ends_with(".ii")) &&
        std::filesystem::is_regular_file(input.word) && has_offload_directive(read_file(input.word)))
      throw Error(fmt::format("{} has been preprocessed for the host alone, and so cannot give GPU code",
                              input.word) +
                  help("compile the source itself; distcc does that in its pump mode"));
}

int preprocess_for_all_targets(const Command &command, const CommandLine &line) {
  const ScratchFolder scratch;
  const bool has_file = line.output != "a.out" && line.output != "-";
  const std::string output = has_file ? line.output : (scratch.path() / "host").string();
  const int status = run_tool(with_output(command, output));
  const std::string text = std::filesystem::is_regular_file(output) ? read_file(output) : "";
  std::string addition;
  Command for_gpu = with_output(command, scratch.path() / "gpu");
  // Only the host's run is to write the dependency file.
  append(for_gpu, {"--offload-device-only", "-MF", scratch.path() / "dependencies", "-w"});
  std::ranges::replace_if(
      for_gpu, [](const std::string &word) { return word.starts_with("-fopenmp-targets="); },
      std::string("-fopenmp-targets=") + gpu_triple);
  if (status == 0 && has_offload_directive(text) && query_tool(for_gpu).succeeded) {
    const std::string of_gpu = read_file(scratch.path() / "gpu");
    const std::set<llvm::StringRef> known = list_marked_files(text);
    for (const llvm::StringRef file : list_marked_files(of_gpu))
      if (!known.contains(file))
        addition += fmt::format("# 1 {}\n", file.str());
    addition += fmt::format("#pragma ferry gpu_source {:x}\n", llvm::xxh3_64bits(of_gpu));
  }
  if (!has_file)
    std::cout << text << addition;
  else if (!addition.empty())
    append_to_file(output, addition);
  return status;
}

bool writes_precompiled_header(const CommandLine &line) {
  return line.precompiles_header && line.inputs.size() == 1 && !line.preprocesses &&
         !contains(line.arguments, "-fsyntax-only") && !contains(line.arguments, "-M") &&
         !contains(line.arguments, "-MM");
}

int write_precompiled_header(Command command, const CommandLine &line) {
  const std::string header = line.inputs.front().word;
  const std::string output = line.output != "a.out" ? line.output : header + ".pch";
  if (const int status = run_tool(with_output(std::move(command), output));
      status != 0 || !std::filesystem::is_regular_file(output))
    return status;
  std::filesystem::remove(output);
  append_to_file(output, fmt::format("#include \"{}\"\n", std::filesystem::absolute(header).string()));
  return 0;
}

Command with_headers_as_text(const Command &arguments) {
  Command changed;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    const bool is_for_front_end = !changed.empty() && changed.back() == "-Xclang";
    // The driver would take a file beside the header for its precompiled form.
    const bool has_precompiled_form =
        *word == "-include" && word + 1 != arguments.end() &&
        (std::filesystem::exists(word[1] + ".pch") || std::filesystem::exists(word[1] + ".gch"));
    if (!is_for_front_end && word + 1 != arguments.end() && (has_precompiled_form || *word == "-include-pch"))
      append(changed, {"-Xpreprocessor", "-include", "-Xpreprocessor", *++word});
    else
      changed.push_back(*word == "-include-pch" ? "-include" : *word);
  }
  return changed;
}

std::string keep_host_link(const std::string &messages) {
  std::string kept;
  for (const llvm::StringRef line : llvm::split(messages, '\n')) {
    const llvm::StringRef link = line.split("--linker-path=").second;
    if (!link.empty())
      kept += " " + llvm::Regex(" -lomptarget\\.devicertl").sub("", link) + '\n';
    else if (!line.empty() && !line.contains(": mode ") &&
             !(line.ltrim().starts_with("\"") && line.contains(" -L")))
      kept += line.str() + '\n';
  }
  return kept;
}

} // namespace ferry::compiler
