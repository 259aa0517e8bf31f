#include "support/os/job.h"
#include "test/unit/fixtures.h"

namespace ferry::test {
namespace {

JobPlace place_with(std::initializer_list<std::pair<const char *, const char *>> variables) {
  for (const auto &[name, value] : variables)
    setenv(name, value, 1);
  const JobPlace place = read_job_place();
  for (const auto &[name, value] : variables)
    unsetenv(name);
  return place;
}

TEST(Job, SlurmListsItsNodesInOrder) {
  for (const auto &[node, tasks] : {std::pair{"0", 2U}, {"1", 8U}, {"3", 8U}, {"4", 3U}, {"5", 1U}})
    EXPECT_EQ(
        place_with(
            {{"SLURM_LOCALID", "0"}, {"SLURM_NODEID", node}, {"SLURM_STEP_TASKS_PER_NODE", "2,8(x3),3"}})
            .local_ranks,
        tasks)
        << node;
  for (const char *list : {"", "(x)", "x,,(", "4(x0)"})
    EXPECT_EQ(place_with({{"SLURM_LOCALID", "1"}, {"SLURM_STEP_TASKS_PER_NODE", list}}).local_ranks, 2U)
        << list;
}

TEST(Job, ALauncherInsideAnAllocationComesFirst) {
  for (const JobPlace &place : {place_with({{"SLURM_PROCID", "0"},
                                            {"SLURM_LOCALID", "0"},
                                            {"PALS_RANKID", "6"},
                                            {"PALS_LOCAL_RANKID", "2"},
                                            {"PALS_LOCAL_SIZE", "4"}}),
                                place_with({{"SLURM_PROCID", "0"},
                                            {"SLURM_LOCALID", "0"},
                                            {"FLUX_TASK_RANK", "6"},
                                            {"FLUX_TASK_LOCAL_ID", "2"},
                                            {"FLUX_JOB_SIZE", "8"},
                                            {"FLUX_JOB_NNODES", "2"}}),
                                place_with({{"SLURM_PROCID", "0"},
                                            {"SLURM_LOCALID", "0"},
                                            {"MV2_COMM_WORLD_RANK", "6"},
                                            {"MV2_COMM_WORLD_LOCAL_RANK", "2"},
                                            {"MV2_COMM_WORLD_LOCAL_SIZE", "4"}})}) {
    EXPECT_EQ(place.rank, 6U);
    EXPECT_EQ(place.local_rank, 2U);
    EXPECT_EQ(place.local_ranks, 4U);
  }
}

} // namespace
} // namespace ferry::test
