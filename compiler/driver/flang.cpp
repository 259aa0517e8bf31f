// Runs flang for Ferry. Flang's driver has no flags for the GPU's compilation alone, and no LTO for NVIDIA's
// GPUs. So the wrapper asks the driver for its jobs and runs them itself, replacing those for the GPU.
#include "compiler/driver/build.h"
#include "compiler/driver/flang_messages.h"
#include "compiler/driver/link_inputs.h"
#include "compiler/driver/mpi_module.h"
#include "compiler/driver/response_files.h"
#include "compiler/driver/tools.h"
#include "compiler/fortran/gpu_job.h"
#include "support/files.h"
#include "support/scratch_folder.h"
#include "support/text.h"

#include <csignal>
#include <iostream>

namespace ferry::compiler {
namespace {

std::string word_after(const Command &job, std::string_view option) {
  const auto found = std::ranges::find(job, option);
  if (job.end() - found < 2) fail("{} has no {} in the jobs of flang", job.front(), option);
  return found[1];
}

class FlangJobs {
public:
  explicit FlangJobs(const Build &build) : build_(build) {}

  int run(const Command &job) {
    if (contains(job, "-fc1") && contains(job, "-fopenmp-is-target-device") && contains(job, "-S"))
      return compile_for_gpu(job);
    if (contains(job, "-emit-llvm-bc") && contains(job, "-fc1") && word_after(job, "-x") != "ir")
      return run_compiler(with_plugin(job));
    if (!job.front().ends_with("/ptxas")) return run_compiler(job);
    copy_file(bitcode_, word_after(job, "--output-file"), std::filesystem::copy_options::overwrite_existing);
    return 0;
  }

private:
  static int run_compiler(const Command &job) {
    const Descriptor messages = anonymous_file("messages");
    const int status = run_process(fit_command_line(job), {.errors = messages.get()});
    const std::string explained = explain_flang_messages(without_layout_warnings(read_all(messages.get())));
    std::cerr << explained;
    // Flang aborts at a feature that it lacks, and after some errors it goes on to write wrong code.
    return explained.find("ferry: error: ") != std::string::npos ? 1 : status;
  }

  /// The plugin's action writes bitcode.
  Command with_plugin(const Command &job) const {
    Command changed{job[0],    job[1], "-load", build_.compiler.runtime_folder / "fortran.so",
                    "-plugin", "ferry"};
    changed.push_back("-fpass-plugin=" + build_.compiler.plugin);
    std::ranges::copy_if(std::span(job).subspan(2), std::back_inserter(changed),
                         [](const std::string &word) { return word != "-S" && word != "-emit-llvm-bc"; });
    // Messages and profiles get their files and lines from the line tables.
    const auto asks_for_lines = [](const std::string &word) { return word.starts_with("-debug-info-kind="); };
    if (build_.line.names && std::ranges::none_of(job, asks_for_lines))
      changed.emplace_back("-debug-info-kind=line-tables-only");
    return changed;
  }

  /// Leaves bitcode where the job would have left PTX.
  int compile_for_gpu(const Command &job) {
    // With these flags most array operations are inline, and small temporary arrays can become registers.
    Command compile{job[0], job[1], "-O2", "-fstack-arrays", "-mmlir", "--flang-inline-matmul-as-elemental"};
    // The job gets the host's triple, and the plugin is told the GPU. See compiler/fortran/plugin.cpp.
    Command gpu;
    for (auto word = job.begin() + 2; word != job.end(); ++word)
      if (*word == "-triple")
        append(compile, {*word++, cpu_triple});
      else if (*word == "-target-cpu" || *word == "-target-feature")
        gpu.push_back(*++word);
      else if (*word != "-O0" && *word != "-O1" && !word->starts_with("-debug-info-kind="))
        compile.push_back(*word);
    setenv(fortran::gpu_variable, join(gpu, ",").c_str(), 1);
    const int status = run_compiler(with_plugin(compile));
    unsetenv(fortran::gpu_variable);
    if (status != 0) return status;

    bitcode_ = word_after(job, "-o");
    return 0;
  }

  const Build &build_;
  /// From the latest compilation for the GPU.
  std::filesystem::path bitcode_;
};

/// A signal is only noted here, so that the wrapper outlives an interrupted job and can remove its files.
volatile std::sig_atomic_t interruption = 0;

void defer_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(number, [](int signal) { interruption = signal; }) == SIG_IGN)
      std::signal(number, SIG_IGN);
}

int run_flang_jobs(const Build &build, const Command &command, const ScratchFolder &scratch) {
  Command query = command;
  query.emplace_back("-###");
  query = fit_command_line(query);
  query.insert(query.begin(), {"env", "TMPDIR=" + scratch.path().string()});
  const Outcome listing = capture(query);
  // The command is invalid, so flang's driver is run again to print its own message.
  if (!listing.succeeded) return run_process(fit_command_line(command));

  FlangJobs jobs(build);
  const bool verbose = contains(build.line.arguments, "-v");
  for (const std::string &line : split(listing.output, "\n")) {
    const bool is_job = line.starts_with(" \"");
    if (verbose || (!is_job && line.find(": warning: ") != std::string::npos && !is_version_notice(line)))
      std::cerr << line << '\n';
    if (const int status = is_job ? jobs.run(split_printed_command(line)) : 0) return status;
    if (interruption != 0) return 128 + interruption;
  }
  return 0;
}

} // namespace

int run_fortran(const Installation &installation, const Command &arguments) {
  if (installation.flang.empty())
    fail("Ferry was configured without flang; install flang-22 and configure it again");
  const Compiler compiler(installation, installation.flang);
  CommandLine line(arguments);
  Command command{compiler.path};
  if (line.mpi && !line.openmp) fail("--mpi cannot be combined with -fno-openmp");
  if (!line.openmp || !(line.has_input || line.print_offload_config)) {
    append(command, line.arguments);
    exec_compiler(command);
  }
  if (line.cpu_image == true) fail("flang cannot build an image for the CPU device");
  if (line.llvm_device_runtime || line.lto == false)
    fail("flang works only with Ferry's device runtime, and with LTO");
  const auto saves_temporaries = [](std::string_view word) {
    return word.starts_with("-save-temps") || word.starts_with("--save-temps");
  };
  if (std::ranges::any_of(line.arguments, saves_temporaries))
    fail("-save-temps splits the job in which Ferry repairs flang's code; set FERRY_PRINT_IR=on to see "
         "that code");
  line.cpu_image = false;

  Build build(installation, compiler, line);
  if (line.print_offload_config) return build.print_config("flang"), 0;
  defer_interruptions();
  const ScratchFolder scratch;
  if (line.mpi) add_mpi(build, scratch.path());
  if (line.links()) {
    build.add_device_link_tools();
    build.add_device_runtime_link();
    build.add_libraries();
    build.add_fortran_link();
  }
  // Flang takes OpenMP 3.1 by default, which has no target construct.
  append(command,
         {"-fopenmp", "-fopenmp-version=52", "--offload-arch=" + join(build.images.architectures, ",")});
  for (const Command &flags : {build.leading, build.arguments(), build.trailing}) append(command, flags);
  command.push_back("-I" + (installation.prefix() / "include").string());

  // Flang finds the toolkit only through its ptxas.
  const char *path = std::getenv("PATH");
  setenv("PATH",
         fmt::format("{}/bin:{}", installation.cuda_root.string(), path != nullptr ? path : "/usr/bin:/bin")
             .c_str(),
         1);
  if (contains(line.arguments, "-###")) return run_process(fit_command_line(command));
  return run_flang_jobs(build, command, scratch);
}

} // namespace ferry::compiler
