#include "compiler/wrappers/flang_jobs.h"

#include "compiler/wrappers/flang_messages.h"
#include "include/contract/jobs.h"
#include "support/base/error.h"
#include "support/base/text.h"

#include <clang/Basic/DiagnosticDriver.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Driver/InputInfo.h>
#include <clang/Driver/Job.h>
#include <clang/Driver/ToolChain.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

#include <csignal>
#include <iostream>

namespace ferry::compiler {
namespace {

using Job = clang::driver::Command;

volatile std::sig_atomic_t interruption = 0;

Command words_of(const Job &job) {
  Command words{job.getExecutable()};
  words.insert(words.end(), job.getArguments().begin(), job.getArguments().end());
  return words;
}

bool reads_fortran(const Job &job) {
  return llvm::any_of(job.getInputInfos(), [](const clang::driver::InputInfo &input) {
    return input.getType() == clang::driver::types::TY_Fortran ||
           input.getType() == clang::driver::types::TY_PP_Fortran;
  });
}

int run_and_explain(const Build &build, const Command &command) {
  std::string messages;
  const int status = run_tool(command, &messages);
  const std::string explained = explain_flang_messages(without_layout_warnings(messages), command.back());
  if (build.line.is_verbose && status != 0)
    std::cerr << messages;
  std::cerr << explained;
  // Flang aborts at a feature that it lacks, and after some errors it goes on to write wrong code.
  return explained.find("ferry: error: ") != std::string::npos ? 1 : status;
}

/// The plugin's action writes bitcode.
Command with_plugin(const Build &build, const Command &job) {
  Command changed{job[0], job[1], "-load", build.compiler.runtime_folder / "fortran.so", "-plugin", "ferry"};
  changed.push_back("-fpass-plugin=" + build.compiler.plugin);
  std::ranges::copy_if(std::span(job).subspan(2), std::back_inserter(changed),
                       [](const std::string &word) { return word != "-S" && word != "-emit-llvm-bc"; });
  // Messages and profiles get their files and lines from the line tables.
  const auto asks_for_lines = [](const std::string &word) { return word.starts_with("-debug-info-kind="); };
  if (build.line.names && std::ranges::none_of(job, asks_for_lines))
    changed.insert(changed.begin() + 2, "-debug-info-kind=line-tables-only");
  return changed;
}

/// Leaves bitcode where the job would have left PTX.
int compile_for_gpu(const Build &build, const Command &job) {
  // With these flags most array operations are inline, and small temporary arrays can become registers.
  Command compile{job[0], job[1], "-O2", "-fstack-arrays", "-mmlir", "--flang-inline-matmul-as-elemental"};
  // The job gets the host's triple, and the plugin is told the GPU. See compiler/compat/flang.h.
  Command gpu;
  for (auto word = job.begin() + 2; word != job.end(); ++word) {
    if (*word == "-fopenmp-host-ir-file-path")
      setenv(contract::flang_host_variable, word[1].c_str(), 1);
    if (*word == "-triple")
      append(compile, {*word++, cpu_triple});
    else if (*word == "-target-cpu" || *word == "-target-feature")
      gpu.push_back(*++word);
    else if (*word != "-O0" && *word != "-O1" && !word->starts_with("-debug-info-kind="))
      compile.push_back(*word);
  }
  setenv(contract::flang_gpu_variable, join(gpu, ",").c_str(), 1);
  const int status = run_and_explain(build, with_plugin(build, compile));
  unsetenv(contract::flang_gpu_variable);
  return status;
}

int run_job(const Build &build, const Job &job) {
  const Command words = words_of(job);
  const bool is_for_gpu = job.getSource().isDeviceOffloading(clang::driver::Action::OFK_OpenMP);
  if (reads_fortran(job) && is_for_gpu && contains(words, "-S"))
    return compile_for_gpu(build, words);
  if (reads_fortran(job) && contains(words, "-emit-llvm-bc"))
    return run_and_explain(build, with_plugin(build, words));
  if (!is_for_gpu || !llvm::isa<clang::driver::AssembleJobAction>(job.getSource()))
    return run_and_explain(build, words);
  // The bitcode takes the place of the assembler's output, and so reaches the link.
  std::filesystem::copy_file(job.getInputInfos().at(0).getFilename(), job.getOutputFilenames().at(0),
                             std::filesystem::copy_options::overwrite_existing);
  return 0;
}

} // namespace

void defer_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(number, [](int signal) { interruption = signal; }) == SIG_IGN)
      std::signal(number, SIG_IGN);
}

int run_flang_jobs(const Build &build, const Command &command) {
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(llvm::errs(), options);
  printer.setPrefix(program_invocation_short_name);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &printer,
                                       /*ShouldOwnClient=*/false);
  // The wrapper itself has chosen the version of OpenMP that this warns of.
  diagnostics.setSeverity(clang::diag::warn_openmp_incomplete, clang::diag::Severity::Ignored, {});

  llvm::InitializeAllTargetInfos();
  const std::string flang = std::filesystem::canonical(command.front());
  clang::driver::Driver driver(flang, llvm::sys::getDefaultTargetTriple(), diagnostics,
                               "flang LLVM compiler");
  driver.setTargetAndMode(clang::driver::ToolChain::getTargetAndModeFromProgramName("flang"));
  std::vector<const char *> words{flang.c_str(), "--driver-mode=flang"};
  for (const std::string &word : std::span(command).subspan(1))
    words.push_back(word.c_str());
  // The compilation removes its temporary files when it is destroyed.
  const std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(words));
  if (compilation == nullptr || compilation->containsError() || diagnostics.hasErrorOccurred())
    return 1;

  for (const Job &job : compilation->getJobs()) {
    if (build.line.is_verbose)
      job.Print(llvm::errs(), "\n", /*Quote=*/true);
    const int status = run_job(build, job);
    if (status == 0 && interruption == 0)
      continue;
    compilation->CleanupFileMap(compilation->getResultFiles(), nullptr);
    return interruption != 0 ? 128 + interruption : status;
  }
  return 0;
}

} // namespace ferry::compiler
