#include "compiler/wrappers/image_checks.h"
#include "compiler/wrappers/kernel_report.h"
#include "compiler/wrappers/missing_symbols.h"
#include "compiler/wrappers/toolkit.h"
#include "compiler/wrappers/tools.h"
#include "include/contract/jobs.h"
#include "support/base/error.h"
#include "support/os/files.h"
#include "support/os/scratch_folder.h"
#include "support/ptx/attached_ptx.h"
#include "support/ptx/version.h"

#include <algorithm>
#include <fstream>
#include <iostream>

namespace ferry::compiler {
namespace {

/// The files of one run of ptxas or nvlink.
struct ToolFiles {
  ToolFiles(const Command &arguments, std::initializer_list<std::string_view> input_endings) {
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
      const auto is_its_ending = [&](std::string_view ending) { return word->ends_with(ending); };
      if ((*word == "-o" || *word == "--output-file") && word + 1 != arguments.end())
        output = *++word;
      else if (std::ranges::any_of(input_endings, is_its_ending) && std::filesystem::is_regular_file(*word))
        inputs.emplace(word - arguments.begin(), read_file(*word));
    }
  }

  void attach(std::span<const std::string_view> modules) const {
    if (!modules.empty() && std::filesystem::is_regular_file(output))
      append_to_file(output, format_attached_ptx(modules));
  }

  std::string output;
  /// The contents of the input files, by their positions among the arguments.
  std::map<std::size_t, std::string> inputs;
};

Command toolkit_command(const Installation &installation, const char *tool, Command arguments) {
  arguments.insert(arguments.begin(), installation.cuda_root / "bin" / tool);
  return arguments;
}

/// The toolkit may be older than the one that clang has been told of.
std::string for_assembler(const Installation &installation, std::string ptx) {
  return for_cuda_version(with_plain_file_names(std::move(ptx)), toolkit_version(installation.cuda_root));
}

bool is_whole_program(std::span<const std::string_view> modules) {
  return modules.size() == 1 && modules[0].find(contract::whole_program_mark) != std::string_view::npos;
}

/// Clang hands only relocatable files to nvlink, so a whole program is labelled as one until it gets there.
void set_elf_type(const std::filesystem::path &file, Elf64_Half type) {
  std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
  stream.seekp(offsetof(Elf64_Ehdr, e_type)).write(reinterpret_cast<const char *>(&type), sizeof type);
  if (!stream.flush())
    fail("cannot write to '{}'", file.string());
}

/// For a cubin that was assembled as a whole program, but must be linked with objects built without LTO.
int assemble_for_linker(const Installation &installation, const Command &link_arguments,
                        const std::string &cubin, const std::filesystem::path &output) {
  const auto architecture =
      std::ranges::find_if(link_arguments, [](const std::string &word) { return word.starts_with("sm_"); });
  if (architecture == link_arguments.end())
    fail("the device link names no architecture");
  const std::string source = output.string() + ".ptx";
  append_to_file(source, for_assembler(installation, std::string(attached_ptx(as_bytes(cubin)).at(0))));
  return run_tool(
      toolkit_command(installation, "ptxas", {"-c", "-arch", *architecture, source, "-o", output}));
}

int link(const Installation &installation, const Command &arguments, const ToolFiles &files) {
  if (files.inputs.size() == 1 && is_whole_program(attached_ptx(as_bytes(files.inputs.begin()->second)))) {
    std::filesystem::copy_file(arguments[files.inputs.begin()->first], files.output,
                               std::filesystem::copy_options::overwrite_existing);
    set_elf_type(files.output, ET_EXEC);
    return 0;
  }
  const ScratchFolder scratch;
  Command passed = arguments;
  for (const auto &[place, cubin] : files.inputs) {
    if (!is_whole_program(attached_ptx(as_bytes(cubin))))
      continue;
    passed[place] = scratch.path() / fmt::format("{}.cubin", place);
    if (const int status = assemble_for_linker(installation, arguments, cubin, passed[place]))
      return status;
  }
  std::vector<std::string_view> modules;
  for (const auto &[place, cubin] : files.inputs)
    std::ranges::copy(attached_ptx(as_bytes(cubin)), std::back_inserter(modules));
  check_ptx_modules(modules);
  // The Fortran library recurses over derived types, so this would warn of programs that do not.
  passed.emplace_back("--suppress-stack-size-warning");
  std::string messages;
  const int status = run_tool(toolkit_command(installation, "nvlink", passed), &messages);
  std::cerr << (status == 0 ? messages : explain_missing_symbols(messages, modules));
  if (status == 0)
    files.attach(modules);
  return status;
}

} // namespace

int run_ptxas(const Installation &installation, const Command &arguments) {
  const ToolFiles files(arguments, {".s", ".ptx"});
  const ScratchFolder scratch;
  Command passed = arguments;
  std::vector<std::string_view> modules;
  for (const auto &[place, ptx] : files.inputs) {
    modules.push_back(ptx);
    if (const std::string plain = for_assembler(installation, ptx); plain != ptx)
      append_to_file(passed[place] = scratch.path() / fmt::format("{}.ptx", place), plain);
  }
  const auto keeps_linkable = [](const std::string &word) {
    return word == "-c" || word == "--compile-only";
  };
  const bool skips_linker = is_whole_program(modules) && std::erase_if(passed, keeps_linkable) != 0;
  const int status = run_tool(toolkit_command(installation, "ptxas", passed));
  if (status == 0)
    files.attach(modules);
  if (status == 0 && skips_linker)
    set_elf_type(files.output, ET_REL);
  return status;
}

int run_nvlink(const Installation &installation, const Command &arguments) {
  const ToolFiles files(arguments, {".cubin"});
  const int status = link(installation, arguments, files);
  if (status != 0 || !std::filesystem::is_regular_file(files.output))
    return status;
  const std::string cubin = read_file(files.output);
  check_resource_records(as_bytes(cubin));
  std::cerr << report_kernels(as_bytes(cubin));
  return 0;
}

} // namespace ferry::compiler
