#include "compiler/driver/host_sources.h"

#include "compiler/driver/response_files.h"
#include "support/files.h"
#include "support/text.h"

#include <unistd.h>

#include <iostream>

namespace ferry::compiler {
namespace {

/// For a line of preprocessed text. In doubt the answer is yes, which leaves the first failure standing.
bool may_be_offload_directive(const std::string &line) {
  const std::vector<std::string> words = split(line, " \t()[]:,#");
  if (!contains(words, "omp")) return false;
  // An attribute may go on over several lines.
  return words.front() != "pragma" || contains(words, "target") || contains(words, "requires") ||
         contains(words, "mapper");
}

bool offloads_nothing(Command host_command) {
  host_command.insert(host_command.end(),
                      {"-E", "-P", "-w", "-Qunused-arguments", "-MF", "/dev/null", "-o", "-"});
  const Outcome preprocessed = capture(fit_command_line(host_command));
  return preprocessed.succeeded &&
         std::ranges::none_of(split(preprocessed.output, "\n"), may_be_offload_directive);
}

} // namespace

bool may_compile_for_host_alone(const CommandLine &line) {
  // Standard input could not be read again.
  return line.has_machine_options && contains(line.arguments, "-c") && !contains(line.arguments, "-");
}

int compile_for_devices_or_host(Command command) {
  // The user's own choice of colours comes later, and so wins.
  if (isatty(STDERR_FILENO) != 0) command.insert(command.begin() + 1, "-fcolor-diagnostics");
  const Descriptor messages = anonymous_file("messages");
  const int status = run_process(fit_command_line(command), {.errors = messages.get()});
  command.emplace_back("--offload-host-only");
  if (status != 0 && offloads_nothing(command)) return run_process(fit_command_line(command));
  std::cerr << read_all(messages.get());
  return status;
}

} // namespace ferry::compiler
