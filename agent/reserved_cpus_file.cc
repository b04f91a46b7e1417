#include "agent/reserved_cpus_file.h"

#include <sys/stat.h>

#include "support/files.h"

namespace nodeledger {

void ReservedCpusFile::Write(const CpuSet& cpus) {
  if (path_.empty() || cpus == written_) return;
  log_.Report(Attempt([&] {
    ReplaceFile(path_, cpus.ToString() + '\n');
    if (chmod(path_.c_str(), 0644) != 0) ThrowErrno("cannot make " + path_ + " readable");
    written_ = cpus;
  }));
}

CpuSet ReservedCpusFile::Read() const {
  const Result<CpuSet> cpus = CpuSet::Parse(path_.empty() ? "" : TryReadFile(path_).value_or(""));
  return cpus ? *cpus : CpuSet();
}

}  // namespace nodeledger
