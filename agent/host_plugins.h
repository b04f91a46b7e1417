#pragma once

namespace nodeledger {

// A static binary would crash in a plugin that was built for the host's libraries. So it resolves names by /etc/hosts
// and DNS alone, whatever nsswitch.conf says, and it does not read openssl.cnf. Call this before anything else.
void ShunHostPluginsIfStatic();

}  // namespace nodeledger
