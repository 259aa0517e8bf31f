#include "support/os/job.h"

#include "support/base/range.h"
#include "support/base/text.h"
#include "support/base/values.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace ferry {
namespace {

std::optional<std::size_t> number_in(const char *variable) {
  const char *value = std::getenv(variable);
  return value != nullptr ? parse_count(value) : std::nullopt;
}

/// Slurm lists the nodes in order: "4(x2),3" is two nodes with 4 tasks, and then one with 3.
std::optional<std::size_t> count_slurm_tasks() {
  const char *list = std::getenv("SLURM_STEP_TASKS_PER_NODE");
  std::size_t node = number_in("SLURM_NODEID").value_or(0);
  for (const std::string &item : split(list != nullptr ? list : "", ",")) {
    const std::vector<std::string> numbers = split(item, "(x)");
    const std::size_t nodes = numbers.size() == 2 ? parse_count(numbers[1]).value_or(1) : 1;
    if (node < nodes)
      return numbers.empty() ? std::nullopt : parse_count(numbers[0]);
    node -= nodes;
  }
  return std::nullopt;
}

/// Flux gives no count for the node, but spreads its tasks evenly unless it is told otherwise.
std::optional<std::size_t> count_flux_tasks() {
  const auto tasks = number_in("FLUX_JOB_SIZE");
  const auto nodes = number_in("FLUX_JOB_NNODES");
  return tasks && nodes > 0 ? std::optional(divide_up(*tasks, *nodes)) : std::nullopt;
}

struct Launcher {
  const char *rank;
  const char *ranks;
  const char *local_rank;
  std::optional<std::size_t> (*count_local_ranks)();
};

/// The order matters: a launcher may run inside a job of a later one, whose variables its ranks inherit.
constexpr std::array launchers{
    Launcher{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
             [] { return number_in("OMPI_COMM_WORLD_LOCAL_SIZE"); }},
    Launcher{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK",
             [] { return number_in("MV2_COMM_WORLD_LOCAL_SIZE"); }},
    Launcher{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", [] { return number_in("MPI_LOCALNRANKS"); }},
    Launcher{"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", [] { return number_in("PALS_LOCAL_SIZE"); }},
    Launcher{"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", count_flux_tasks},
    Launcher{"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", count_slurm_tasks}};

} // namespace

JobPlace read_job_place() {
  JobPlace place;
  const auto sets = [](const char *Launcher::*variable) {
    return std::ranges::find_if(launchers,
                                [&](const Launcher &one) { return number_in(one.*variable).has_value(); });
  };
  if (const auto *launcher = sets(&Launcher::rank);
      launcher != launchers.end() && number_in(launcher->ranks) != 1)
    place.rank = number_in(launcher->rank);
  if (const auto *launcher = sets(&Launcher::local_rank); launcher != launchers.end()) {
    place.local_rank = number_in(launcher->local_rank);
    place.local_ranks = std::max(
        {launcher->count_local_ranks().value_or(1), place.local_rank.value_or(0) + 1, std::size_t{1}});
  }
  return place;
}

std::string list_local_rank_variables() {
  std::string text;
  for (const Launcher &launcher : launchers)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", launcher.local_rank);
  return text;
}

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
    if (code == 'r' || code == 'p' || code == '%')
      ++at;
  }
  if (is_own || !rank)
    return name;
  const std::size_t dot = name.find_last_of("./");
  return name.insert(dot != std::string::npos && name[dot] == '.' ? dot : name.size(),
                     fmt::format(".rank{}", *rank));
}

} // namespace ferry
