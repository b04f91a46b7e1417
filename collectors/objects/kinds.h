#pragma once

#include "kube/paths.h"

// The kinds that are read from the API server, across all namespaces.

namespace nodeledger {

struct Kind {
  const char* group;
  const char* name;
  const char* path;
};

inline constexpr Kind kPods{"", "Pod", "/api/v1/pods"};
inline constexpr Kind kNodes{"", "Node", "/api/v1/nodes"};
inline constexpr Kind kNamespaces{"", "Namespace", "/api/v1/namespaces"};
inline constexpr Kind kLimitRanges{"", "LimitRange", "/api/v1/limitranges"};
inline constexpr Kind kRuntimeClasses{"node.k8s.io", "RuntimeClass", "/apis/node.k8s.io/v1/runtimeclasses"};
inline constexpr Kind kResourceQuotas{"", "ResourceQuota", "/api/v1/resourcequotas"};
inline constexpr Kind kKoordinatorQuotas{"scheduling.sigs.k8s.io", "ElasticQuota",
                                         "/apis/scheduling.sigs.k8s.io/v1alpha1/elasticquotas"};
inline constexpr Kind kPluginQuotas{"scheduling.x-k8s.io", "ElasticQuota",
                                    "/apis/scheduling.x-k8s.io/v1alpha1/elasticquotas"};
inline constexpr Kind kTenants{"apps.cozystack.io", "Tenant", "/apis/apps.cozystack.io/v1alpha1/tenants"};
inline constexpr Kind kGpuClasses{"gpu.cozystack.io", "GPUClass", "/apis/gpu.cozystack.io/v1alpha1/gpuclasses"};
inline constexpr Kind kNodeUsages{"nodeledger.io", "NodeUsage", kNodeUsagesPath};

}  // namespace nodeledger
