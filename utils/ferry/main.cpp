// The `ferry` command line. Each subcommand's work is in a file of its own, apart from the CLI11 header,
// which is slow to compile.
#include "support/error.h"
#include "utils/ferry/info.h"
#include "utils/ferry/settings_table.h"

#include <CLI/CLI.hpp>

#include <iostream>

int main(int argc, char **argv) try {
  CLI::App app("Tools for Ferry, the OpenMP offload runtime.", "ferry");
  app.set_version_flag("--version", "ferry " FERRY_VERSION);
  // Demanding one would hide a misspelt name behind "a subcommand is required".
  app.require_subcommand(0, 1);

  const CLI::App *info = app.add_subcommand("info", "Show the devices, drivers, compilers and settings");
  const CLI::App *settings =
      app.add_subcommand("settings", "Explain every environment variable, in Markdown");

  CLI11_PARSE(app, argc, argv);
  if (info->parsed()) return ferry::run_info();
  if (settings->parsed()) return ferry::print_settings_table();
  std::cerr << app.help();
  return 2;
} catch (const std::exception &error) {
  ferry::print_error(error.what());
  return 1;
}
