#pragma once

#include <memory>

namespace nodeledger {

template <auto Free>
struct CallToFree {
  template <typename T>
  void operator()(T* handle) const {
    Free(handle);
  }
};

// Owns a C library's handle: Handle<CURL, curl_easy_cleanup>.
template <typename T, auto Free>
using Handle = std::unique_ptr<T, CallToFree<Free>>;

}  // namespace nodeledger
