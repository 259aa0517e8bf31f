#include "compiler/driver/missing_symbols.h"
#include "compiler/driver/tools.h"
#include "support/attached_ptx.h"
#include "support/files.h"
#include "support/scratch_folder.h"

#include <algorithm>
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
  /// Their contents, by their places among the arguments.
  std::map<std::size_t, std::string> inputs;
};

Command toolkit_command(const Installation &installation, const char *tool, Command arguments) {
  arguments.insert(arguments.begin(), installation.cuda_root / "bin" / tool);
  return arguments;
}

} // namespace

int run_ptxas(const Installation &installation, const Command &arguments) {
  const ToolFiles files(arguments, {".s", ".ptx"});
  const ScratchFolder scratch;
  Command passed = arguments;
  std::vector<std::string_view> modules;
  for (const auto &[place, ptx] : files.inputs) {
    modules.push_back(ptx);
    if (const std::string plain = with_plain_file_names(ptx); plain != ptx)
      append_to_file(passed[place] = scratch.path() / fmt::format("{}.ptx", place), plain);
  }
  const int status = run_process(toolkit_command(installation, "ptxas", passed));
  if (status == 0) files.attach(modules);
  return status;
}

int run_nvlink(const Installation &installation, const Command &arguments) {
  const Descriptor errors = anonymous_file("errors");
  const int status =
      run_process(toolkit_command(installation, "nvlink", arguments), {.errors = errors.get()});
  const ToolFiles files(arguments, {".cubin"});
  std::vector<std::string_view> modules;
  for (const auto &[place, cubin] : files.inputs)
    std::ranges::copy(attached_ptx(as_bytes(cubin)), std::back_inserter(modules));

  const std::string messages = read_all(errors.get());
  std::cerr << (status == 0 ? messages : explain_missing_symbols(messages, modules));
  if (status == 0) files.attach(modules);
  return status;
}

} // namespace ferry::compiler
