#include "lib/distributed/world.h"

#include <map>

#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

absl::StatusOr<World> From(
    const std::map<std::string, std::string>& variables) {
  return ReadWorld([&](const char* name) {
    return variables.contains(name) ? variables.at(name).c_str() : nullptr;
  });
}

std::map<std::string, std::string> Slurm(const std::string& nodes) {
  return {{"SLURM_PROCID", "6"},
          {"SLURM_LOCALID", "0"},
          {"SLURM_NODEID", "3"},
          {"SLURM_STEP_NUM_TASKS", "7"},
          {"SLURM_STEP_TASKS_PER_NODE", "2(x3),1"},
          {"SLURM_JOB_ID", "4561234"},
          {"SLURM_STEP_NODELIST", nodes}};
}

TEST(ReadWorld, AloneByDefaultAndInABatchShell) {
  EXPECT_FALSE(From({})->launched);
  EXPECT_FALSE(From({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}})->launched);
}

TEST(ReadWorld, Slurm) {
  auto variables = Slurm("a[01-03,7],r[0-1]_b[0-3]");
  const World world = From(variables).value();
  EXPECT_EQ(std::tie(world.rank, world.size, world.local_size, world.host,
                     world.port),
            std::tuple(6, 7, 1, "a01", 16234));
  variables["SLURM_NODEID"] = "2";
  EXPECT_EQ(From(variables)->local_size, 2);
  EXPECT_EQ(From(Slurm("r[5,7]_b[00-3],x"))->host, "r5_b00");
  EXPECT_EQ(From(Slurm("node-1,node-2"))->host, "node-1");
  EXPECT_EQ(From(Slurm("cut["))->host, "cut");
}

TEST(ReadWorld, TorchrunWinsAndMayOwnTheStore) {
  auto variables = Slurm("a");
  variables.insert({{"RANK", "0"},
                    {"WORLD_SIZE", "2"},
                    {"MASTER_ADDR", "b"},
                    {"MASTER_PORT", "7"}});
  EXPECT_EQ(From(variables)->size, 2);
  EXPECT_TRUE(From(variables)->serves_store);
  variables.insert({{"TORCHELASTIC_USE_AGENT_STORE", "True"},
                    {"TORCHELASTIC_RESTART_COUNT", "3"}});
  EXPECT_FALSE(From(variables)->serves_store);
  EXPECT_EQ(From(variables)->attempt, "3");
}

TEST(ReadWorld, RefusesHalfAnEnvironment) {
  EXPECT_THAT(From({{"RANK", "0"}, {"WORLD_SIZE", "2"}}),
              IsBadInput("MASTER_PORT"));
  EXPECT_THAT(From({{"RANK", "2"},
                    {"WORLD_SIZE", "2"},
                    {"MASTER_ADDR", "a"},
                    {"MASTER_PORT", "1"}}),
              IsBadInput("rank 2 of 2"));
}

}  // namespace
}  // namespace quintet
