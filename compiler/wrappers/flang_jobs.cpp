#include "compiler/wrappers/flang_jobs.h"

#include "compiler/wrappers/flang_messages.h"
#include "compiler/wrappers/rewrites/rewrite.h"
#include "include/contract/jobs.h"
#include "support/base/error.h"
#include "support/base/text.h"
#include "support/os/files.h"

#include <clang/Basic/DiagnosticDriver.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Driver/InputInfo.h>
#include <clang/Driver/Job.h>
#include <clang/Driver/ToolChain.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

#include <csignal>
#include <iostream>
#include <map>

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

/// CMake and Autoconf read a language's libraries from a linker's command in this output. So it has the
/// host's link, and nothing of the device's.
void print_job(const Job &job) {
  const Command words = words_of(job);
  const auto linker =
      std::ranges::find_if(words, [](const std::string &word) { return word.starts_with("--linker-path="); });
  if (linker == words.end()) {
    job.Print(llvm::errs(), "\n", /*Quote=*/true);
    return;
  }
  llvm::errs() << ' ' << llvm::StringRef(*linker).split('=').second << ' '
               << join({linker + 1, words.end()}, " ") << '\n';
}

struct Outcome {
  int status = 0;
  std::string messages;
  std::string explained;
};

Outcome run_and_explain(const Command &command) {
  Outcome outcome;
  outcome.status = run_tool(command, &outcome.messages);
  outcome.explained = explain_flang_messages(without_layout_warnings(outcome.messages), command.back());
  // Flang aborts at a feature that it lacks, and after some errors it goes on to write wrong code.
  if (outcome.explained.find("ferry: error: ") != std::string::npos)
    outcome.status = 1;
  return outcome;
}

/// `subject` is a pattern.
bool declares(const std::string &file, const std::string &subject) {
  return llvm::Regex("declare[ _]*" + subject, llvm::Regex::IgnoreCase).match(read_file(file));
}

/// The folder to which the job writes module files, and then those in which it looks for them.
std::vector<std::string> list_module_folders(const Command &job) {
  std::vector<std::string> folders{".", "."};
  for (auto word = job.begin(); word + 1 != job.end(); ++word)
    if (*word == "-module-dir")
      folders.front() = word[1];
    else if (*word == "-I")
      folders.push_back(word[1]);
  folders.push_back(folders.front());
  return folders;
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
Outcome compile_for_gpu(const Build &build, const Command &job) {
  // With these flags most array operations are inline, and small temporary arrays can become registers.
  Command compile{job[0], job[1], "-O2", "-fstack-arrays", "-mmlir", "--flang-inline-matmul-as-elemental"};
  // The job gets the host's triple, and the plugin is told the GPU. See compiler/compat/flang.h.
  Command gpu;
  for (auto word = job.begin() + 2; word != job.end(); ++word) {
    if (*word == "-fopenmp-host-ir-file-path")
      setenv(contract::flang_host_variable, word[1].c_str(), 1);
    if (*word == "-triple")
      append(compile, {*word++, build.host_triple});
    else if (*word == "-target-cpu" || *word == "-target-feature")
      gpu.push_back(*++word);
    else if (*word != "-O0" && *word != "-O1" && !word->starts_with("-debug-info-kind="))
      compile.push_back(*word);
  }
  if (build.images.needs_ptx_9())
    gpu.emplace_back("+ptx90");
  setenv(contract::flang_gpu_variable, join(gpu, ",").c_str(), 1);
  Outcome outcome = run_and_explain(with_plugin(build, compile));
  // No kernel may need the pure procedure that flang has failed on.
  if (outcome.status != 0 && contains(job, "-fdo-concurrent-to-openmp=device")) {
    setenv(contract::flang_named_only_variable, "1", 1);
    outcome = run_and_explain(with_plugin(build, compile));
    unsetenv(contract::flang_named_only_variable);
  }
  unsetenv(contract::flang_gpu_variable);
  return outcome;
}

/// Runs the jobs of one command. The host's job for a source comes before the GPU's.
class JobRunner {
public:
  JobRunner(const Build &build, std::filesystem::path folder) : build_(build), folder_(std::move(folder)) {}

  int run(const Job &job) {
    Command words = words_of(job);
    const bool is_for_gpu = job.getSource().isDeviceOffloading(clang::driver::Action::OFK_OpenMP);
    setenv(contract::flang_modules_variable, join(list_module_folders(words), "\n").c_str(), 1);
    // The GPU's compilation reads a file as the host's does, so it has no errors of syntax of its own.
    if (is_for_gpu && contains(words, "-fsyntax-only"))
      return 0;
    // Some builds make their module files in this way, and only the plugin completes those.
    if (reads_fortran(job) && contains(words, "-fsyntax-only") &&
        declares(words.back(), "(target|reduction)")) {
      std::ranges::replace(words, std::string("-fsyntax-only"), std::string("-emit-llvm-bc"));
      words.insert(words.end() - 1, {"-o", "/dev/null"});
    }
    if (reads_fortran(job) && is_for_gpu && contains(words, "-S"))
      return report(without_repetition(compile_for_gpu(build_, with_rewritten_source(words))));
    if (reads_fortran(job) && contains(words, "-emit-llvm-bc"))
      return report(compile_for_host(words));
    // The pass plugin spares the host's module a second optimisation.
    if (llvm::isa<clang::driver::BackendJobAction, clang::driver::AssembleJobAction>(job.getSource()) &&
        words[1] == "-fc1")
      words.insert(words.begin() + 2, "-fpass-plugin=" + build_.compiler.plugin);
    if (!is_for_gpu || !llvm::isa<clang::driver::AssembleJobAction>(job.getSource()))
      return report(run_and_explain(words));
    // The bitcode takes the place of the assembler's output, and so reaches the link.
    std::filesystem::copy_file(job.getInputInfos().at(0).getFilename(), job.getOutputFilenames().at(0),
                               std::filesystem::copy_options::overwrite_existing);
    return 0;
  }

private:
  /// Flang stops at the first kind of error, so a rewritten source may show further ones.
  Outcome compile_for_host(const Command &job) {
    std::string preprocessed;
    std::string messages;
    std::string tried;
    // Returns whether there is a new source to try.
    const auto rewrite = [&] {
      if (preprocessed.empty())
        preprocessed = preprocess(job);
      const std::string text = rewrite_fortran(preprocessed, messages, list_module_folders(job));
      if (text.empty() || std::exchange(tried, text) == text)
        return false;
      rewritten_[job.back()] = folder_ / fmt::format("rewritten-{}.f90", ++rewrite_count_);
      append_to_file(rewritten_[job.back()], text);
      return true;
    };
    // Other files can use a module's reductions only in their rewritten form.
    const bool is_rewritten_first = declares(job.back(), "reduction") && rewrite();
    Outcome outcome;
    do {
      outcome = run_and_explain(with_plugin(build_, with_rewritten_source(job)));
      messages += outcome.messages;
    } while (outcome.status != 0 && interruption == 0 && rewrite());
    if (outcome.status == 0 || !is_rewritten_first)
      return outcome;
    // Within their own file, flang has a few uses that the rewrite lacks, as on `sections`.
    rewritten_.erase(job.back());
    const Outcome plain = run_and_explain(with_plugin(build_, with_rewritten_source(job)));
    return plain.status == 0 ? plain : outcome;
  }

  /// Empty if that fails too.
  std::string preprocess(Command job) {
    const std::string file = folder_ / fmt::format("preprocessed-{}", ++rewrite_count_);
    std::ranges::replace(job, std::string("-emit-llvm-bc"), std::string("-E"));
    *std::next(std::ranges::find(job, "-o")) = file;
    job.insert(job.begin() + 2, "-fpreprocess-include-lines");
    return query_tool(job).succeeded ? read_file(file) : "";
  }

  Command with_rewritten_source(Command job) const {
    const auto found = rewritten_.find(job.back());
    unsetenv(contract::flang_text_variable);
    if (found == rewritten_.end())
      return job;
    setenv(contract::flang_text_variable, found->second.c_str(), 1);
    job.insert(job.end() - 1, {"-ffree-form", "-nocpp"});
    return job;
  }

  Outcome without_repetition(Outcome outcome) const {
    if (std::ranges::all_of(split(outcome.explained, "\n"), [this](const std::string &line) {
          return printed_.find(line) != std::string::npos;
        }))
      outcome.explained.clear();
    return outcome;
  }

  int report(const Outcome &outcome) {
    if (build_.line.is_verbose && outcome.status != 0)
      std::cerr << outcome.messages;
    std::cerr << outcome.explained;
    printed_ += outcome.explained;
    return outcome.status;
  }

  const Build &build_;
  const std::filesystem::path folder_;
  /// By the source's name, the file that flang reads in its place.
  std::map<std::string, std::string> rewritten_;
  unsigned rewrite_count_ = 0;
  std::string printed_;
};

} // namespace

void defer_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(number, [](int signal) { interruption = signal; }) == SIG_IGN)
      std::signal(number, SIG_IGN);
}

int run_flang_jobs(const Build &build, const Command &command, const std::filesystem::path &scratch) {
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(llvm::errs(), options);
  printer.setPrefix(program_invocation_short_name);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &printer,
                                       /*ShouldOwnClient=*/false);
  // The wrapper itself has chosen the version of OpenMP that this warns of.
  diagnostics.setSeverity(clang::diag::warn_openmp_incomplete, clang::diag::Severity::Ignored, {});
  // Build systems give the link the compilation's flags.
  diagnostics.setSeverity(clang::diag::warn_drv_unused_argument, clang::diag::Severity::Ignored, {});

  llvm::InitializeAllTargetInfos();
  const std::string flang = std::filesystem::canonical(command.front());
  clang::driver::Driver driver(flang, llvm::sys::getDefaultTargetTriple(), diagnostics,
                               "flang LLVM compiler");
  driver.setTargetAndMode(clang::driver::ToolChain::getTargetAndModeFromProgramName("flang"));
  std::vector<const char *> words{flang.c_str(), "--driver-mode=flang"};
  for (const std::string &word : std::span(command).subspan(1))
    if (word != "-v")
      words.push_back(word.c_str());
  // The compilation removes its temporary files when it is destroyed.
  const std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(words));
  if (compilation == nullptr || compilation->containsError() || diagnostics.hasErrorOccurred())
    return 1;

  // Naming the functions in the report of a crash takes longer than compiling.
  if (!build.line.is_verbose)
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 1);
  if (build.line.is_verbose)
    driver.PrintVersion(*compilation, llvm::errs());
  JobRunner runner(build, scratch);
  for (const Job &job : compilation->getJobs()) {
    if (build.line.is_verbose)
      print_job(job);
    const int status = runner.run(job);
    if (status == 0 && interruption == 0)
      continue;
    compilation->CleanupFileMap(compilation->getResultFiles(), nullptr);
    return interruption != 0 ? 128 + interruption : status;
  }
  return 0;
}

} // namespace ferry::compiler
