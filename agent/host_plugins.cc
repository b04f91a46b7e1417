#include "agent/host_plugins.h"

#include <nss.h>
#include <openssl/crypto.h>
#include <sys/auxv.h>

namespace nodeledger {

void ShunHostPluginsIfStatic() {
  const bool has_loader = getauxval(AT_BASE) != 0;
  if (has_loader) return;
  __nss_configure_lookup("hosts", "files dns");
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
}

}  // namespace nodeledger
