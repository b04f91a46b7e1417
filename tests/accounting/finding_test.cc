#include "accounting/finding.h"

#include <gtest/gtest.h>

namespace nodeledger {
namespace {

TEST(NamespaceOfSubject, IsTheMiddlePartOrTheNamespaceItself) {
  EXPECT_EQ(NamespaceOfSubject("Pod/team/web"), "team");
  EXPECT_EQ(NamespaceOfSubject("Namespace/team"), "team");
}

TEST(NamespaceOfSubject, IsEmptyForWhatBelongsToNoNamespace) {
  for (const char* subject : {"Node/team", "team", "", "File/team/quota.yaml"})
    EXPECT_EQ(NamespaceOfSubject(subject), "") << subject;
}

}  // namespace
}  // namespace nodeledger
