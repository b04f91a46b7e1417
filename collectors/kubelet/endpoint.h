#pragma once

#include <stop_token>
#include <string>

#include "kube/credentials.h"

namespace nodeledger {

// How to call the kubelet's HTTPS port.
struct KubeletAccess {
  kube::Credentials* credentials = nullptr;  // the cluster's; null if there are none
  std::string authority_file;                // empty means the cluster's authority
  std::string token_file;                    // empty means the cluster's credentials
  bool insecure = false;
};

inline bool IsHttpUrl(std::string_view uri) { return uri.starts_with("https://") || uri.starts_with("http://"); }

// The body of a 200. Throws kube::TransportError if there is no response, and std::runtime_error for any other status.
std::string GetFromKubelet(const std::string& url, const KubeletAccess& access, const std::stop_token& stop);

}  // namespace nodeledger
