# Compatible with the CRD that other exporters and the scheduler plugin install: if you have theirs, keep it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: noderesourcetopologies.topology.node.k8s.io
  annotations:
    # The API server requires this of every group under k8s.io.
    api-approved.kubernetes.io: https://github.com/kubernetes/enhancements/pull/1870
spec:
  group: topology.node.k8s.io
  scope: Cluster
  names:
    kind: NodeResourceTopology
    listKind: NodeResourceTopologyList
    plural: noderesourcetopologies
    singular: noderesourcetopology
    shortNames: [node-res-topo]
  versions:
    - name: v1alpha2
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: What each NUMA zone of the Node of the same name has, and has left.
          type: object
          required: [zones]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            topologyPolicies: &policies
              description: The kubelet's topology policy and scope in one word. Superseded by attributes.
              type: array
              items: {type: string}
            attributes: &attributes
              description: Named facts, such as topologyManagerPolicy.
              type: array
              items:
                type: object
                required: [name, value]
                properties:
                  name: {type: string}
                  value: {type: string}
            zones: &zones
              description: The NUMA zones, by ascending id.
              type: array
              items:
                type: object
                required: [name, type]
                properties:
                  name: {type: string, description: "node-<id>, with the kernel's id."}
                  type: {type: string, description: Node for a NUMA zone.}
                  parent: {type: string, description: The zone that contains this one.}
                  attributes: *attributes
                  costs:
                    description: The distance to each zone; 10 to itself.
                    type: array
                    items:
                      type: object
                      required: [name, value]
                      properties:
                        name: {type: string}
                        value: {type: integer, format: int64}
                  resources:
                    type: array
                    items:
                      type: object
                      required: [name, capacity, allocatable, available]
                      properties:
                        name: {type: string, description: As in a pod's requests.}
                        capacity:
                          description: What the zone has.
                          <<: &quantity
                            x-kubernetes-int-or-string: true
                            pattern: '^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([numkMGTPE]|[KMGTPE]i|[eE][+-]?[0-9]+)?$'
                        allocatable:
                          description: The part of it that pods may have.
                          <<: *quantity
                        available:
                          description: The part of that which the kubelet could still give to a pod exclusively.
                          <<: *quantity
    - name: v1alpha1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          description: The same object without node attributes, for older consumers.
          type: object
          required: [topologyPolicies, zones]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            topologyPolicies: *policies
            zones: *zones
