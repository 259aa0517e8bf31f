// The `ferry` command line. Each subcommand's work is in a file of its own, so that only this file includes
// the CLI11 header, which is slow to compile.
#include "support/base/error.h"
#include "utils/ferry/binary_report.h"
#include "utils/ferry/doctor.h"
#include "utils/ferry/info.h"
#include "utils/ferry/replay.h"
#include "utils/ferry/report.h"
#include "utils/ferry/run.h"
#include "utils/ferry/serve.h"
#include "utils/ferry/settings_table.h"

#include <CLI/CLI.hpp>

#include <iostream>
#include <span>

namespace {

void add_remote_option(CLI::App &command) {
  command
      .add_option_function<std::string>(
          "--remote", [](const std::string &address) { ferry::use_remote(address); },
          "Use another machine's devices, through a command that runs 'ferry serve' there, or through its "
          "socket")
      ->type_name("COMMAND|SOCKET");
}

CLI::App *add_run(CLI::App &app, ferry::RunOptions &options) {
  CLI::App *run =
      app.add_subcommand("run", "Run a program on Ferry: ferry run [OPTIONS] -- PROGRAM [ARGUMENT]...");
  run->add_flag("--profile{on}", options.profile,
                "Print a profile at exit; --profile=content also compares bytes")
      ->check(CLI::IsMember({"on", "off", "content"}).description(""));
  run->add_option("--profile-json", options.profile_json,
                  "Write the profile as JSON; %r is the rank, %p the process id")
      ->type_name("FILE");
  run->add_option("--trace", options.trace, "Write a trace for Perfetto or Chrome; %r and %p as above")
      ->type_name("FILE");
  CLI::Option *check =
      run->add_flag("--check", options.check, "Look for mapping bugs, and exit with 1 if there are any");
  run->add_flag("--strict", options.strict, "With --check: exit with 1 after a warning too")->needs(check);
  run->add_option("--suppress", options.suppressions,
                  "With --check: leave out the findings that match a line of this file")
      ->needs(check)
      ->check(CLI::ExistingFile.description(""))
      ->type_name("FILE");
  CLI::Option *record = run->add_option("--record", options.record,
                                        "Save a launch of the target region at this line, for 'ferry replay'")
                            ->type_name("[FILE:]LINE");
  run->add_option("--record-launch", options.record_launch, "Which launch; the default is the first")
      ->needs(record)
      ->type_name("N|last");
  run->add_option("--record-file", options.record_file, "Where; the default is launch.ferry")
      ->needs(record)
      ->type_name("FILE");
  run->add_flag("--unified-memory", options.unified_memory,
                "Load Ferry's heap, for a library or a child process that requires unified shared memory");
  add_remote_option(*run);
  return run->prefix_command();
}

CLI::App *add_report(CLI::App &app, ferry::ReportOptions &options) {
  CLI::App *report =
      app.add_subcommand("report", "Merge the JSON profiles of a job's ranks, and show the imbalance");
  report->add_option("FILES", options.files, "Profiles from 'ferry run --profile-json'")->required();
  report->add_flag("--all", options.all, "List every line, and not only the ten costliest");
  report->add_flag("--by-function", options.by_function, "Add up the lines of each function");
  report->add_flag("--html", options.html, "Print a web page that needs no other file");
  return report;
}

CLI::App *add_replay(CLI::App &app, ferry::ReplayOptions &options) {
  CLI::App *replay =
      app.add_subcommand("replay", "Run a recorded launch alone, compare its result, and time it");
  replay->add_option("FILE", options.file, "From 'ferry run --record'")->required();
  replay->add_option("--device", options.device, "Where, as with FERRY_DEVICE")
      ->check(CLI::IsMember({"gpu", "sim", "cpu"}));
  const auto positive = CLI::Range(1, INT32_MAX).description("");
  replay->add_option("--teams", options.teams, "Use this many teams")->check(positive);
  replay->add_option("--threads", options.threads, "Use at most this many threads in a team")
      ->check(positive);
  replay->add_option("--repeat", options.repeats, "Launch it so often, each time on the recorded memory")
      ->check(positive);
  replay->add_flag("--check", options.check, "On the simulator, check each of the kernel's accesses");
  add_remote_option(*replay);
  return replay;
}

/// A command whose result is its output has failed if that output cannot be written.
int flush_output(int status) {
  if (!std::cout.flush())
    ferry::fail("cannot write to standard output: {}", std::generic_category().message(errno));
  return status;
}

int start_run(const CLI::App &run, ferry::RunOptions options, std::span<char *> after_dashes) {
  options.command = run.remaining();
  if (!options.command.empty() && options.command.front().starts_with('-'))
    ferry::fail("'ferry run' has no option {}; see 'ferry run --help'", options.command.front());
  // A `--` after the program's name is an argument of the program, and is kept.
  if (options.command.empty() && !after_dashes.empty())
    after_dashes = after_dashes.subspan(1);
  options.command.insert(options.command.end(), after_dashes.begin(), after_dashes.end());
  if (options.command.empty())
    ferry::fail("'ferry run' needs a program: ferry run [OPTIONS] -- PROGRAM [ARGUMENT]...");
  return ferry::run_program(options);
}

} // namespace

int main(int argc, char **argv) try {
  CLI::App app("Tools for Ferry, the OpenMP offload runtime.", "ferry");
  app.set_version_flag("--version", "ferry " FERRY_VERSION);
  // Requiring a subcommand would hide a misspelt name behind "a subcommand is required".
  app.require_subcommand(0, 1);

  ferry::RunOptions run_options;
  const CLI::App *run = add_run(app, run_options);
  ferry::ReportOptions report_options;
  const CLI::App *report = add_report(app, report_options);
  ferry::ReplayOptions replay_options;
  const CLI::App *replay = add_replay(app, replay_options);
  std::string binary;
  CLI::App *doctor =
      app.add_subcommand("doctor", "Check the compiler, toolkit, driver and GPU, or one program's images");
  doctor->add_option("PROGRAM", binary, "An executable or shared library");
  add_remote_option(*doctor);
  CLI::App *info = app.add_subcommand("info", "Show the devices, drivers, compilers and settings");
  add_remote_option(*info);
  std::string socket;
  CLI::App *serve = app.add_subcommand(
      "serve", "Lend this machine's devices to 'ferry run --remote', through standard input and output");
  const CLI::Option *listens =
      serve->add_option("--socket", socket, "Serve this user's programs at a Unix socket instead")
          ->type_name("PATH");
  const CLI::App *settings =
      app.add_subcommand("settings", "Explain every environment variable, in Markdown");

  // A program's own arguments must not pass through the parser.
  const std::span<char *> words(argv, argc);
  const bool runs = argc > 1 && std::string_view(argv[1]) == "run";
  const auto dashes = runs ? std::ranges::find(words, std::string_view("--")) : words.end();
  CLI11_PARSE(app, static_cast<int>(dashes - words.begin()), argv);
  if (run->parsed())
    return start_run(*run, run_options, {dashes, words.end()});
  if (report->parsed())
    return flush_output(ferry::print_report(report_options));
  if (replay->parsed())
    return flush_output(ferry::replay_launch(replay_options));
  if (doctor->parsed())
    return binary.empty() ? ferry::examine_machine() : ferry::examine_binary(binary);
  if (*listens)
    ferry::serve_socket(socket);
  if (serve->parsed())
    return ferry::serve_standard_streams();
  if (info->parsed())
    return flush_output(ferry::run_info());
  if (settings->parsed())
    return flush_output(ferry::print_settings_table());
  std::cerr << app.help();
  return 2;
} catch (const std::exception &error) {
  ferry::print_error(error.what());
  return 1;
}
