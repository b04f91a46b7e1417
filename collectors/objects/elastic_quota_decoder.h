#pragma once

#include "accounting/quota/objects.h"
#include "support/json.h"

namespace nodeledger {

// The fields that both API groups have. Throws FieldError.
ElasticQuota DecodePluginQuota(JsonView object);

// Those, and Koordinator's labels and annotations. An annotation that does not parse counts as missing, as it does
// for Koordinator; `on_ignored` is told why.
ElasticQuota DecodeKoordinatorQuota(JsonView object, const std::function<void(const std::string&)>& on_ignored);

}  // namespace nodeledger
