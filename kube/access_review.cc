#include "kube/access_review.h"

#include "support/json_output.h"

namespace nodeledger::kube {
namespace {

JsonDocument CreateReview(Writer& api, const char* path, JsonOutput spec) {
  return api.Create(path, JsonOutput::Object().Set("spec", std::move(spec)).Compact());
}

}  // namespace

Access ReviewAccess(Writer& api, const std::string& token, const std::string& path) {
  const JsonDocument identity =
      CreateReview(api, "/apis/authentication.k8s.io/v1/tokenreviews", JsonOutput::Object().Set("token", token));
  const JsonView status = identity.root()["status"];
  if (!status["authenticated"].Boolean()) return Access::kUnauthenticated;

  const JsonView user = status.Require("user");
  JsonOutput spec = JsonOutput::Object()
                        .Set("user", user["username"].Text())
                        .Set("uid", user["uid"].Text())
                        .Set("groups", ArrayOf(user["groups"].Texts()))
                        .Set("extra", JsonOutput::CopyOf(user["extra"]))
                        .Set("nonResourceAttributes", JsonOutput::Object().Set("path", path).Set("verb", "get"));
  const JsonDocument verdict = CreateReview(api, "/apis/authorization.k8s.io/v1/subjectaccessreviews", std::move(spec));
  return verdict.root()["status"]["allowed"].Boolean() ? Access::kAllowed : Access::kForbidden;
}

}  // namespace nodeledger::kube
