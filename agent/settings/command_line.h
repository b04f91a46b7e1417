#pragma once

#include <memory>

#include "agent/options.h"
#include "agent/settings/setting.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace nodeledger {

// Reads arguments and settings into an Options. Its calls throw std::runtime_error, naming the flag or the setting's
// origin.
class CommandLine {
 public:
  // `options` must outlive it.
  explicit CommandLine(Options& options);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  ~CommandLine();

  // The flags that the environment and the config file can set too.
  [[nodiscard]] std::vector<Key> Keys() const;
  // And those that they cannot, but for the commands' own.
  [[nodiscard]] std::vector<Key> AllFlags() const;

  // False if it printed the help or the like instead. Without `may_run_agent`, no command means the help.
  bool Parse(const std::vector<std::string>& arguments, bool may_run_agent);

  // What Parse found.
  [[nodiscard]] Settings Flags() const;

  // For a key that Parse did not find.
  void Apply(const Setting& setting);

 private:
  Options& options_;
  bool dump_ = false;
  std::string shell_;
  std::unique_ptr<CLI::App> app_;
};

}  // namespace nodeledger
