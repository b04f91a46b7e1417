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

void FreeGroup(cgroup* group) { cgroup_free(&group); }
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

// A group that was read would write all its values back, so this one is made fresh.
bool SetThroughLibcgroup(const std::string& cgroup_path, const char* controller, const char* file,
                         const std::string& value) {
  const std::lock_guard lock(Lock());
  const Handle<cgroup, FreeGroup> group(cgroup_new_cgroup(cgroup_path.c_str()));
  cgroup_controller* settings = group ? cgroup_add_controller(group.get(), controller) : nullptr;
  // Only "set" marks the value as one whose failure counts.
  return settings != nullptr && cgroup_add_value_string(settings, file, "") == 0 &&
         cgroup_set_value_string(settings, file, value.c_str()) == 0 && cgroup_modify_cgroup(group.get()) == 0;
}

}  // namespace nodeledger::cgroups
