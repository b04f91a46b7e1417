// The floor of the exporters' benchmark: sends each line of standard input as a merge patch, and does nothing else.

#include <iostream>
#include <span>

#include "kube/api_client.h"

int main(int argc, char** argv) {
  namespace kube = nodeledger::kube;
  try {
    const std::span arguments(argv, argc);
    if (arguments.size() != 3) throw std::runtime_error("usage: bare_write KUBECONFIG PATH");
    kube::Cluster cluster(kube::LoadKubeconfig({arguments[1]}));
    kube::HttpClient client;
    kube::HttpRequest request{
        .method = "PATCH", .url = arguments[2], .headers = {"Content-Type: application/merge-patch+json"}};
    cluster.credentials().AddressAndAuthenticate(request, {});
    std::ios::sync_with_stdio(false);
    while (std::getline(std::cin, request.body)) {
      if (const kube::HttpResponse reply = client.Send(request, {}); reply.status != 200)
        throw std::runtime_error(reply.body);
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
