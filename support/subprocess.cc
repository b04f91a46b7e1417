#include "support/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <system_error>

#include "support/files.h"
#include "support/handle.h"
#include "support/sleep.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr std::chrono::milliseconds kPollInterval(10);
constexpr std::chrono::seconds kLongestUnattendedRun(60);
constexpr std::size_t kErrorTail = 300;

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> Environment(std::map<std::string, std::string> added) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view value = *entry;
    const std::string_view name = TakeUntil(value, '=');
    added.emplace(name, value);
  }
  std::vector<std::string> entries;
  entries.reserve(added.size());
  for (const auto& [name, value] : added) entries.push_back(std::string(name).append("=").append(value));
  return entries;
}

pid_t Spawn(const Program& program, int output, int errors) {
  std::vector<std::string> command = program.command;
  std::vector<std::string> environment = Environment(program.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const Handle<posix_spawn_file_actions_t, posix_spawn_file_actions_destroy> own_actions(&actions);
  if (!program.shares_input) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!program.is_attended) posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);

  // The signals that we block or ignore must work in the child.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const Handle<posix_spawnattr_t, posix_spawnattr_destroy> own_attributes(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command.at(0).c_str(), &actions, &attributes, Pointers(command).data(),
                                 Pointers(environment).data());
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  return pid;
}

std::string ReadBack(const UniqueFd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return ReadAll(file.get(), "a program's output");
}

}  // namespace

std::string RunProgram(const Program& program, const std::stop_token& stop) {
  const std::vector<std::string>& command = program.command;
  // Use memfds, not pipes, so that reading never blocks, even if the program leaves a child that keeps them open.
  const UniqueFd output(memfd_create("stdout", MFD_CLOEXEC));
  const UniqueFd errors(memfd_create("stderr", MFD_CLOEXEC));
  if (!output || !errors) ThrowErrno("cannot run " + command.at(0));
  const pid_t pid = Spawn(program, output.get(), errors.get());

  const auto deadline = std::chrono::steady_clock::now() + kLongestUnattendedRun;
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    if (Sleep(kPollInterval, stop) && (program.is_attended || std::chrono::steady_clock::now() < deadline)) continue;
    kill(pid, SIGKILL);
    waitpid(pid, &status, 0);
    if (stop.stop_requested()) throw std::runtime_error(command[0] + " was stopped");
    throw std::runtime_error(command[0] + " did not finish within " + std::to_string(kLongestUnattendedRun.count()) +
                             "s");
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return ReadBack(output);
  if (program.is_attended) throw std::runtime_error(command[0] + " failed");
  const std::string said(Trim(ReadBack(errors)));
  throw std::runtime_error(command[0] + " failed: " + said.substr(said.size() - std::min(said.size(), kErrorTail)));
}

}  // namespace nodeledger
