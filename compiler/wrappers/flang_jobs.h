// Flang's driver has no flags for the GPU's compilation alone, and no LTO for NVIDIA's GPUs. So the wrapper
// has the driver plan its jobs, and runs them itself, replacing those for the GPU.
#pragma once

#include "compiler/wrappers/build.h"

namespace ferry::compiler {

/// Makes SIGINT, SIGTERM and SIGHUP end `run_flang_jobs` after its current job, so that the wrapper can
/// remove its files.
void defer_interruptions();

/// `command` is the whole command line of flang's driver. Returns the exit status.
int run_flang_jobs(const Build &build, const Command &command, const std::filesystem::path &scratch);

} // namespace ferry::compiler
