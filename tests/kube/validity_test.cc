#include "kube/validity.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "helpers/dice.h"
#include "support/text.h"

namespace nodeledger::kube {
namespace {

std::string TokenWith(const std::string& claims) {
  std::string payload = EncodeBase64(claims);
  std::erase(payload, '=');
  std::ranges::replace(payload, '+', '-');
  std::ranges::replace(payload, '/', '_');
  return "header." + payload + ".signature";
}

TEST(Validity, ATokensExpiryIsReadAtEveryLengthAndWithTheUrlAlphabet) {
  Dice dice(1);
  for (int i = 0; i < 200; ++i) {
    const int expiry = dice.Between(0, 2'000'000'000);
    const std::string subject(dice.Between(0, 9), dice.OneIn(2) ? '?' : '>');
    const std::optional<Validity> validity =
        ValidityOfToken(TokenWith(R"({"sub":")" + subject + R"(","exp":)" + std::to_string(expiry) + '}'));
    ASSERT_TRUE(validity);
    EXPECT_EQ(validity->expires.time_since_epoch().count(), expiry);
    EXPECT_EQ(validity->issued, std::nullopt);
  }
}

TEST(Validity, WhatStatesNoExpiryHasNone) {
  for (const std::string& token : {std::string(), std::string("a.b.c"), TokenWith("[]"), TokenWith(R"({"iat":1})"),
                                   TokenWith(R"({"exp":"soon"})")})
    EXPECT_FALSE(ValidityOfToken(token)) << token;
  EXPECT_FALSE(ValidityOfCertificate("-----BEGIN CERTIFICATE-----"));
}

}  // namespace
}  // namespace nodeledger::kube
