// This process's place in a parallel job, read from the launcher's environment so that no MPI is linked.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ferry {

struct JobPlace {
  /// Empty unless the job has several ranks.
  std::optional<std::size_t> rank;
  /// Among the ranks on this node; empty without a launcher.
  std::optional<std::size_t> local_rank;
  std::size_t local_ranks = 1;
};

/// Knows Open MPI, MVAPICH, MPICH, Cray PALS, Flux and Slurm.
JobPlace read_job_place();
/// The result of `read_job_place`, which is read only at the first call.
const JobPlace &job_place();
/// The names of the variables that may give the local rank, as a list for a message.
std::string list_local_rank_variables();

/// Replaces %r with the rank, %p with the process id and %% with %. A rank whose pattern has neither gets
/// ".rankN" before the extension, so that ranks never share a file.
std::string expand_file_name(std::string_view pattern, std::optional<std::size_t> rank);

} // namespace ferry
