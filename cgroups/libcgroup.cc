#include "cgroups/libcgroup.h"

#include <libcgroup.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "support/handle.h"

namespace nodeledger::cgroups {
namespace {

std::mutex& Lock() {
  static std::mutex mutex;
  return mutex;
}

void EndIteration(void** iterator) {
  if (*iterator != nullptr) cgroup_get_subsys_mount_point_end(iterator);
}

std::vector<std::string> MountsOf(const char* controller) {
  void* iterator = nullptr;
  const Handle<void*, EndIteration> owned(&iterator);
  std::vector<std::string> paths;
  std::array<char, FILENAME_MAX> path{};
  for (int status = cgroup_get_subsys_mount_point_begin(controller, &iterator, path.data()); status == 0;
       status = cgroup_get_subsys_mount_point_next(&iterator, path.data())) {
    paths.emplace_back(path.data());
  }
  return paths;
}

}  // namespace

std::vector<std::vector<std::string>> ListMounts(const std::vector<const char*>& controllers) {
  const std::lock_guard lock(Lock());
  cgroup_set_logger([](void* /*context*/, int /*level*/, const char* /*format*/, va_list /*arguments*/) {},
                    CGROUP_LOG_ERROR, nullptr);
  std::vector<std::vector<std::string>> mounts(controllers.size());
  if (cgroup_init() == 0) std::ranges::transform(controllers, mounts.begin(), MountsOf);
  return mounts;
}

}  // namespace nodeledger::cgroups
