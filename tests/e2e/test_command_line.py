import socket

import pytest

from harness import binary


@pytest.mark.parametrize(
    "arguments, named",
    [
        (["--frobnicate"], "--frobnicate"),
        (["--dump", "--root", "/nonexistent"], "--root"),
        (["--dump", "--root", "/usr"], "no sys folder"),
        (["--dump", "--sample", "5"], "--sample"),
        (["--dump", "--objects", "/nonexistent"], "/nonexistent"),
        (["--dump", "--kubeconfig", "/nonexistent"], "/nonexistent"),
        (["--dump", "--fingerprint-method", "some"], "--fingerprint-method"),
        (["--listen", "nonsense"], "--listen"),
        (["--dump", "--objects", "/no\x1b[2Jfile"], "\\x1b[2J"),
    ],
)
def test_a_bad_flag_or_file_is_one_clear_line(node, arguments, named):
    result = binary.run(*node.flags, *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert named in result.stderr


def test_a_dump_succeeds_without_kubelet_or_cluster_and_writes_nothing(node):
    before = sorted(node.root.rglob("*"))
    dump = binary.dump(*node.flags)
    assert dump["sources"]["topology"] == {"ok": True}
    assert "is the kubelet running?" in dump["sources"]["podresources"]["error"]
    assert "--kubeconfig" in dump["sources"]["pods"]["error"]
    assert (dump["schemaVersion"], dump["nodeResourceTopology"]) == (1, None)
    assert sorted(node.root.rglob("*")) == before


def test_this_machine_has_a_zone_with_cpus(node):
    elsewhere = ["--podresources-socket", node.socket, "--kubelet-state-dir", node.state]
    assert binary.dump(*elsewhere, "--no-bpf")["zones"][0]["cpus"]


def test_the_node_name_comes_from_flag_then_environment_then_host(node):
    assert binary.dump(*node.flags, env={"NODE_NAME": "other"})["node"] == node.name
    assert binary.dump("--root", node.root, env={"NODE_NAME": "other"})["node"] == "other"
    assert binary.dump("--root", node.root)["node"] == socket.gethostname().lower()
