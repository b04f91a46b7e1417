import subprocess

import pytest

from harness import TOP, binary, eventually
from harness.api import LEASE, OWN, collection_of, load, path_of
from harness.manual import commands
from harness.objects import manifest


@pytest.mark.parametrize(
    "version, kind, fields",
    [("topology.node.k8s.io/v1alpha2", "NodeResourceTopology", {"zones": []}), ("nodeledger.io/v1alpha1", "NodeUsage", {}), ("nodeledger.io/v1alpha1", "NodeState", {})],
)
def test_an_agent_writes_its_own_nodes_objects_and_no_others(api, live_node, start, tmp_path, version, kind, fields):
    api.ensure(*load("deploy/admission-policy.yaml"))
    own = api.token_of("nodeledger", "nodeledger", boundObjectRef={"apiVersion": "v1", "kind": "Node", "name": live_node.name})
    other = manifest(version, kind, "other", **fields)
    for token in (own, api.token_of("nodeledger", "nodeledger")):
        eventually(lambda: "only the objects of the node" in api.request("POST", collection_of(other) + "?dryRun=All", other, token=token)[1]["message"])

    start(*live_node.flags, "--kubeconfig", api.write_kubeconfig(tmp_path / "config", token=own))
    eventually(lambda: api.topology(live_node.name) and all(api.get(f"{OWN}/{kind}/{live_node.name}") for kind in ("nodeusages", "nodestates")))


def test_an_agent_that_may_delete_cannot_delete_another_nodes_object(api, live_node):
    api.ensure(*load("deploy/admission-policy.yaml"), *load("deploy/rbac-host.yaml"))
    token = api.token_of("nodeledger", "nodeledger", boundObjectRef={"apiVersion": "v1", "kind": "Node", "name": live_node.name})
    own, other = (api.create(manifest("nodeledger.io/v1alpha1", "NodeUsage", name)) for name in (live_node.name, "another"))
    eventually(lambda: "only the objects of the node" in api.request("DELETE", path_of(other) + "?dryRun=All", token=token)[1]["message"])
    api.must("DELETE", path_of(own), token=token)


def test_the_manuals_commands_give_kubeconfigs_that_the_policy_lets_work(api, live_node, start, tmp_path):
    api.ensure(*load("deploy/admission-policy.yaml"))
    (tmp_path / "deploy").symlink_to(TOP / "deploy")
    script = commands("install.md", "2. Make a kubeconfig for each node")[0].replace("NODE", live_node.name)
    script += "deploy/kubeconfig-for aggregator >aggregator.kubeconfig"
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=binary.ENVIRONMENT | {"KUBECONFIG": str(api.kubeconfig), "HOME": str(tmp_path)}, check=True)
    start(*live_node.flags, "--kubeconfig", tmp_path / "kubeconfig")
    start("aggregate", "--kubeconfig", tmp_path / "aggregator.kubeconfig")
    eventually(lambda: api.topology(live_node.name) and api.get(LEASE))
