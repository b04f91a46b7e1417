#include "kube/access_review.h"

#include <nlohmann/json.hpp>

namespace nodeledger::kube {
namespace {

JsonDocument CreateReview(Writer& api, const char* path, const nlohmann::json& spec) {
  return api.Create(path, nlohmann::json{{"spec", spec}}.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
}

}  // namespace

Access ReviewAccess(Writer& api, const std::string& token, const std::string& path) {
  const JsonDocument identity = CreateReview(api, "/apis/authentication.k8s.io/v1/tokenreviews", {{"token", token}});
  const JsonView status = identity.root()["status"];
  if (!status["authenticated"].Boolean()) return Access::kUnauthenticated;

  const JsonView user = status.Require("user");
  nlohmann::json spec = {{"user", user["username"].Text()},
                         {"uid", user["uid"].Text()},
                         {"groups", user["groups"].Texts()},
                         {"nonResourceAttributes", {{"path", path}, {"verb", "get"}}}};
  for (const auto& [key, values] : user["extra"].Members()) spec["extra"][key] = values.Texts();
  const JsonDocument verdict = CreateReview(api, "/apis/authorization.k8s.io/v1/subjectaccessreviews", spec);
  return verdict.root()["status"]["allowed"].Boolean() ? Access::kAllowed : Access::kForbidden;
}

}  // namespace nodeledger::kube
