#include "cgroups/pod_cgroups.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace nodeledger::cgroups {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUid = "2b43bd30-0b55-4452-9673-0ad6ef917c0a";

// One pod on cgroup v2, which has been read once and has had an OOM kill counted since.
class SecondPass : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(pod_);
    std::ofstream(root_ / "sys/fs/cgroup/cgroup.controllers") << "cpu memory\n";
    Write("cpu.stat", "usage_usec 5\n");
    Write("memory.current", "4096\n");
    Write("memory.stat", "inactive_file 0\n");
    ReadFirst();
  }
  void TearDown() override { fs::remove_all(root_); }

  void Write(const std::string& file, const char* text) const {
    fs::create_directories((pod_ / file).parent_path());
    std::ofstream(pod_ / file) << text;
  }
  void ReadFirst() {
    Write("memory.events", "oom_kill 0\n");
    first_.pods = cgroups_.ReadAll();
    Write("memory.events", "oom_kill 1\n");
  }
  CgroupSample ReadAgain() { return cgroups_.ReadAll(&first_).at(kUid).total; }
  CgroupSample ReadContainerAgain(const std::string& id) { return cgroups_.ReadAll(&first_).at(kUid).children.at(id); }
  CgroupSample ReadInFull() { return cgroups_.ReadAll(&first_, IdleReading::kOutsideChanges).at(kUid).total; }
  std::size_t ContainersNow() { return cgroups_.ReadAll(&first_).at(kUid).children.size(); }
  std::size_t PodsNow() { return cgroups_.ReadAll(&first_).size(); }
  void Remove(const std::string& name) const { fs::remove_all(pod_ / name); }
  const CgroupSample& first() const { return first_.pods.at(kUid).total; }

 private:
  fs::path root_ = fs::path(testing::TempDir()) / ("nodeledger-" + std::to_string(getpid()));
  fs::path pod_ = root_ / "sys/fs/cgroup/kubepods" / (std::string("pod") + kUid);
  PodCgroups cgroups_{root_};
  CgroupPass first_;
};

TEST_F(SecondPass, ReadsAContainerOnlyIfItIsNewOrItsPodHasRun) {
  const std::string id(64, 'a');
  Write(id + "/cpu.stat", "usage_usec 2\n");
  Write(id + "/memory.current", "4096\n");
  EXPECT_EQ(ReadContainerAgain(id).cpu_time, std::chrono::microseconds(2));
  ReadFirst();
  Write(id + "/cpu.stat", "usage_usec 3\n");
  EXPECT_EQ(ReadContainerAgain(id).cpu_time, std::chrono::microseconds(2));
  EXPECT_GT(ReadContainerAgain(id).taken, first().taken);
  Write("cpu.stat", "usage_usec 6\n");
  EXPECT_EQ(ReadContainerAgain(id).cpu_time, std::chrono::microseconds(3));
}

TEST_F(SecondPass, CarriesOverACgroupAtRestWithANewTime) {
  const CgroupSample sample = ReadAgain();
  EXPECT_EQ(sample.oom_kills, 0U);
  EXPECT_EQ(sample.working_set, 4096U);
  EXPECT_GT(sample.taken, first().taken);
}

TEST_F(SecondPass, ReadsACgroupAtRestIfAskedTo) { EXPECT_EQ(ReadInFull().oom_kills, 1U); }

TEST_F(SecondPass, ReadsACgroupThatHasRun) {
  Write("cpu.stat", "usage_usec 6\n");
  EXPECT_EQ(ReadAgain().oom_kills, 1U);
}

TEST_F(SecondPass, ReadsACgroupThatHasShrunk) {
  Write("memory.current", "0\n");
  EXPECT_EQ(ReadAgain().oom_kills, 1U);
}

TEST_F(SecondPass, ReadsACgroupWhosePressureIsStillFalling) {
  Write("cpu.pressure", "some avg10=1.00 avg60=0.00 avg300=0.00 total=9\n");
  ReadFirst();
  EXPECT_EQ(ReadAgain().oom_kills, 1U);
}

TEST_F(SecondPass, DoesNotTakeTwoUnknownsForRest) {
  Write("cpu.stat", "garbled\n");
  ReadFirst();
  EXPECT_EQ(ReadAgain().oom_kills, 1U);
}

std::ptrdiff_t OpenDescriptors() { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); }

// The pod has been found idle, so two of its files are open.
class ThirdPass : public SecondPass {
 protected:
  void SetUp() override {
    SecondPass::SetUp();
    descriptors_before_ = OpenDescriptors();
    ASSERT_TRUE(ReadAgain().is_carried_over);
    ASSERT_EQ(KeptDescriptors(), 2);
  }
  [[nodiscard]] std::ptrdiff_t KeptDescriptors() const { return OpenDescriptors() - descriptors_before_; }

 private:
  std::ptrdiff_t descriptors_before_ = 0;
};

TEST_F(ThirdPass, KeepsTheFilesOfAnIdlePodThroughAFullPass) {
  EXPECT_EQ(ReadAgain().oom_kills, 0U);
  EXPECT_EQ(ReadInFull().oom_kills, 1U);
  EXPECT_EQ(KeptDescriptors(), 2);
}

TEST_F(ThirdPass, ReadsAPodThatHasRunAndClosesItsFiles) {
  Write("cpu.stat", "usage_usec 6\n");
  EXPECT_EQ(ReadAgain().oom_kills, 1U);
  EXPECT_EQ(KeptDescriptors(), 0);
}

TEST_F(ThirdPass, ReadsAPodThatHasShrunk) {
  Write("memory.current", "0\n");
  EXPECT_EQ(ReadAgain().working_set, 0U);
}

TEST_F(ThirdPass, ReadsAFileThatWasReplaced) {
  Remove("cpu.stat");
  Write("cpu.stat", "usage_usec 6\n");
  EXPECT_EQ(ReadAgain().cpu_time, std::chrono::microseconds(6));
}

TEST_F(ThirdPass, SeesAContainerComeAndGoInAnIdlePod) {
  const std::string id(64, 'a');
  Write(id + "/cpu.stat", "usage_usec 0\n");
  EXPECT_EQ(ContainersNow(), 1U);
  EXPECT_EQ(ContainersNow(), 1U);
  Remove(id);
  EXPECT_EQ(ContainersNow(), 0U);
}

TEST_F(ThirdPass, ClosesTheFilesOfAPodThatHasGone) {
  Remove("");
  EXPECT_EQ(PodsNow(), 0U);
  EXPECT_EQ(KeptDescriptors(), 0);
}

TEST_F(SecondPass, KeepsOpenAtMostAQuarterOfTheDescriptors) {
  for (int pod = 10; pod < 50; ++pod) {
    const std::string folder = "../pod" + std::to_string(pod) + std::string(kUid).substr(2);
    Write(folder + "/cpu.stat", "usage_usec 5\n");
    Write(folder + "/memory.current", "4096\n");
  }
  ReadFirst();
  const std::ptrdiff_t before = OpenDescriptors();
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit low{200, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &low);
  EXPECT_EQ(PodsNow(), 41U);
  EXPECT_EQ(PodsNow(), 41U);
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_EQ(OpenDescriptors() - before, 50);
}

}  // namespace
}  // namespace nodeledger::cgroups
