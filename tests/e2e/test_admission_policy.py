import pytest

from harness import eventually
from harness.api import OWN, collection_of, load, path_of
from harness.objects import manifest


@pytest.mark.parametrize(
    "version, kind, fields",
    [("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", {"zones": []}), ("nodeledger.io/v1alpha1", "NodeUsage", {})],
)
def test_an_agent_writes_its_own_nodes_objects_and_no_others(api, live_node, start, tmp_path, version, kind, fields):
    api.ensure(*load("deploy/admission-policy.yaml"))
    own = api.token_of("nodeledger", "nodeledger", boundObjectRef={"apiVersion": "v1", "kind": "Node", "name": live_node.name})
    other = manifest(version, kind, "other", **fields)
    for token in (own, api.token_of("nodeledger", "nodeledger")):
        eventually(lambda: "only the objects of the node" in api.request("POST", collection_of(other) + "?dryRun=All", other, token=token)[1]["message"])

    start(*live_node.flags, "--kubeconfig", api.write_kubeconfig(tmp_path / "config", token=own))
    eventually(lambda: api.topology(live_node.name) and api.get(f"{OWN}/nodeusages/{live_node.name}"))


def test_an_agent_that_may_delete_cannot_delete_another_nodes_object(api, live_node):
    api.ensure(*load("deploy/admission-policy.yaml"), *load("deploy/rbac-host.yaml"))
    token = api.token_of("nodeledger", "nodeledger", boundObjectRef={"apiVersion": "v1", "kind": "Node", "name": live_node.name})
    own, other = (api.create(manifest("nodeledger.io/v1alpha1", "NodeUsage", name)) for name in (live_node.name, "another"))
    eventually(lambda: "only the objects of the node" in api.request("DELETE", path_of(other) + "?dryRun=All", token=token)[1]["message"])
    api.must("DELETE", path_of(own), token=token)
