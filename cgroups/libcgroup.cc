#include "cgroups/libcgroup.h"

#include <libcgroup.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <span>
#include <string_view>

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

// cgroup_init clears 0.8 MiB of static tables and fills only a few rows. That would be a quarter of the agent's private
// memory. So give the pages that hold only zeros back to the kernel, which supplies zeros if they are used again.
int DropZeroPages(dl_phdr_info* library, std::size_t /*size*/, void* /*context*/) {
  if (std::string_view(library->dlpi_name).find("/libcgroup.so") == std::string_view::npos) return 0;
  const auto page_size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::string zeros(page_size, '\0');
  for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    // Only the pages beyond the segment's part of the file are anonymous.
    const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
    for (std::uintptr_t address = (start + segment.p_filesz + page_size - 1) / page_size * page_size;
         address + page_size <= start + segment.p_memsz; address += page_size) {
      auto* page = reinterpret_cast<char*>(address);  // NOLINT(*-reinterpret-cast,performance-no-int-to-ptr)
      if (std::string_view(page, page_size) == zeros) madvise(page, page_size, MADV_DONTNEED);
    }
  }
  return 1;
}

}  // namespace

std::vector<std::vector<std::string>> ListMounts(const std::vector<const char*>& controllers) {
  const std::lock_guard lock(Lock());
  cgroup_set_logger([](void* /*context*/, int /*level*/, const char* /*format*/, va_list /*arguments*/) {},
                    CGROUP_LOG_ERROR, nullptr);
  std::vector<std::vector<std::string>> mounts(controllers.size());
  if (cgroup_init() == 0) std::ranges::transform(controllers, mounts.begin(), MountsOf);
  dl_iterate_phdr(DropZeroPages, nullptr);
  return mounts;
}

}  // namespace nodeledger::cgroups
