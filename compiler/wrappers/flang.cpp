// Runs flang with all that an offload program needs to build for Ferry.
#include "compiler/wrappers/build_tools.h"
#include "compiler/wrappers/flang_jobs.h"
#include "compiler/wrappers/mpi_module.h"
#include "compiler/wrappers/tools.h"
#include "support/base/text.h"
#include "support/os/scratch_folder.h"

namespace ferry::compiler {

int run_fortran(const Installation &installation, const Command &arguments) {

  const Compiler compiler(installation, installation.flang);
  CommandLine line(arguments, CommandLine::Driver::flang);
  Command command{compiler.path};
  if (line.mpi && !line.openmp)
    fail("--mpi cannot be combined with -fno-openmp");
  if (line.asks_for_help)
    print_own_options(CommandLine::Driver::flang);
  if (!line.openmp || !(line.has_input || line.print_offload_config)) {
    append(command, line.arguments);
    exec_compiler(command);
  }
  if (line.cpu_image == true)
    fail("flang cannot build an image for the CPU device");
  if (line.llvm_device_runtime || line.lto == false)
    fail("flang works only with Ferry's device runtime, and with LTO");
  if (line.saves_temporaries)
    fail("-save-temps splits the job in which Ferry repairs flang's code; set FERRY_PRINT_IR=on to see "
         "that code");
  line.cpu_image = false;

  Build build(installation, compiler, line, LinkInputs(line));
  if (line.print_offload_config) {
    build.print_config("flang");
    return 0;
  }
  defer_interruptions();
  const ScratchFolder scratch;
  if (line.mpi)
    add_mpi(build, scratch.path());
  if (line.links()) {
    build.add_device_link_tools();
    build.add_device_runtime_link();
    build.add_libraries();
    build.add_fortran_link();
  }
  // Flang takes OpenMP 3.1 by default, which has no target construct.
  append(command,
         {"-fopenmp", "-fopenmp-version=52", "--offload-arch=" + join(build.images.architectures, ",")});
  for (const Command &flags : {build.leading, build.arguments(), build.trailing})
    append(command, flags);
  command.push_back("-I" + (installation.prefix() / "include").string());

  // Flang finds the toolkit only through its ptxas.
  const char *path = std::getenv("PATH");
  setenv("PATH",
         fmt::format("{}/bin:{}", installation.cuda_root.string(), path != nullptr ? path : "/usr/bin:/bin")
             .c_str(),
         1);
  if (line.only_prints_jobs)
    return run_tool(command);
  return run_flang_jobs(build, command, scratch.path());
}

} // namespace ferry::compiler
