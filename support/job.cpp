#include "support/job.h"

#include "support/values.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace ferry {
namespace {

struct Launcher {
  const char *rank, *ranks, *local_rank, *local_ranks;
};

/// Slurm is last: `mpirun` inside an allocation leaves its ranks the batch script's Slurm variables.
constexpr std::array launchers{
    Launcher{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
             "OMPI_COMM_WORLD_LOCAL_SIZE"},
    Launcher{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    Launcher{"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}};

/// Slurm writes lists such as "4(x2),3", whose first number is the largest.
std::optional<std::size_t> leading_number(const char *variable) {
  const char *value = std::getenv(variable);
  const std::string_view text = value != nullptr ? value : "";
  return parse_count(text.substr(0, text.find_first_of("(,")));
}

JobPlace read_job_place() {
  JobPlace place;
  const auto sets = [](const char *Launcher::*variable) {
    return std::ranges::find_if(
        launchers, [&](const Launcher &one) { return leading_number(one.*variable).has_value(); });
  };
  if (const auto *launcher = sets(&Launcher::rank);
      launcher != launchers.end() && leading_number(launcher->ranks) != 1)
    place.rank = leading_number(launcher->rank);
  if (const auto *launcher = sets(&Launcher::local_rank); launcher != launchers.end()) {
    place.local_rank = leading_number(launcher->local_rank);
    place.local_ranks = std::max<std::size_t>(leading_number(launcher->local_ranks).value_or(1), 1);
  }
  return place;
}

} // namespace

const JobPlace &job_place() {
  static const JobPlace place = read_job_place();
  return place;
}

std::string expand_file_name(std::string_view pattern, std::optional<std::size_t> rank) {
  std::string name;
  bool is_own = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char code = pattern[at] == '%' && at + 1 < pattern.size() ? pattern[at + 1] : '\0';
    if (code == 'r' || code == 'p') {
      name += std::to_string(code == 'r' ? rank.value_or(0) : static_cast<std::size_t>(getpid()));
      is_own = true;
    } else {
      name += pattern[at];
    }
    if (code == 'r' || code == 'p' || code == '%') ++at;
  }
  if (is_own || !rank) return name;
  const std::size_t dot = name.find_last_of("./");
  return name.insert(dot != std::string::npos && name[dot] == '.' ? dot : name.size(),
                     fmt::format(".rank{}", *rank));
}

} // namespace ferry
