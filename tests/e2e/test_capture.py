import gzip
import io
import itertools
import json
import tarfile

import pytest

from harness import GI, MI, TOP, amount, binary, codes, triples
from harness.objects import container, pod, resource_quota


def capture(tmp_path, *flags):
    result = binary.run("capture", tmp_path / "node.tar.gz", *flags)
    assert result.returncode == 0, result.stderr
    return tmp_path / "node.tar.gz"


def test_a_capture_replays_to_the_same_ledger(recording, tmp_path):
    assert binary.dump("--from", capture(tmp_path, *recording, "--sample=0s")) == binary.dump(*recording)


def test_sources_that_failed_fail_the_same_way_in_a_replay(node, tmp_path):
    node.add_cgroup({"metadata": {"uid": "1234"}}, memory=MI)
    (node.root / "var/log/pods/demo_web_1234").mkdir(parents=True)
    replayed = binary.dump("--from", capture(tmp_path, *node.flags, "--sample=0s"))
    assert replayed == binary.dump(*node.flags)
    assert replayed["pods"][0]["name"] == "web"


def test_rates_are_kept_and_survive_another_capture(node, burner, tmp_path):
    burner.demands[node.add_cgroup(node.admit(pod("busy")))] = 0.5
    archive = capture(tmp_path, *node.one_shot_flags()).rename(tmp_path / "first.tar.gz")
    replayed = binary.dump("--from", archive)
    assert float(amount(replayed["pods"][0]["usage"]["cpu"])) == pytest.approx(0.5, rel=0.2)
    assert binary.dump("--from", capture(tmp_path, "--from", archive)) == replayed


def test_a_capture_of_a_live_cluster_holds_no_secret(api, space, live_node, tmp_path):
    leaky = container(cpu="1", memory="1Gi") | {"env": [{"name": "A", "value": "SECRET"}], "command": ["SECRET"], "args": ["SECRET"], "image": "secret"}
    marks = {"labels": {"x": "SECRET"}, "annotations": {"kubectl.kubernetes.io/last-applied-configuration": "SECRET"}}
    ended = {"name": "main", "image": "secret", "imageID": "", "ready": False, "restartCount": 0, "state": {"terminated": {"exitCode": 1, "message": "SECRET"}}}
    running = api.start_pod(pod("a", leaky, namespace=space, **marks), live_node.name, containerStatuses=[ended])
    api.create(resource_quota(space, "team", {"cpu": "2"}))
    live_node.admit(running, main={"cpus": [1], "memory": [("memory", GI, [0])], "devices": [("example.com/nic", "d0", [0])]})
    devices = live_node.state / "device-plugins/kubelet_internal_checkpoint"
    devices.write_text(devices.read_text().replace('"PodUID"', '"AllocResp": "SECRET", "PodUID"'))
    live_node.configure(topologyManagerPolicy="restricted", staticPodURLHeader={"Authorization": ["SECRET"]})
    flags = [*live_node.flags, "--kubeconfig", api.kubeconfig, "--sample=0s"]

    archive = capture(tmp_path, *flags)

    content = gzip.decompress(archive.read_bytes()).decode(errors="replace").lower()
    assert "secret" not in content.replace(str(tmp_path).lower(), "") and api.token not in content
    assert binary.dump("--from", archive) == binary.dump(*flags)
    assert archive.stat().st_mode & 0o077 == 0


def test_the_labs_recordings_are_read_too(recording):
    replayed = binary.dump("--from", TOP / "tests/data/mixed-node.tar.gz")
    assert (replayed["node"], triples(replayed["nodeResourceTopology"])) == ("node-1", ["4/2/0", "4/4/2"])
    assert replayed["pods"] == binary.dump(*recording)["pods"]


def test_objects_can_be_laid_over_a_capture():
    tight = json.dumps(resource_quota("demo", "new", {"limits.example.com/gpu": "1"}))
    assert "inert-key" in codes(binary.dump("--from", TOP / "tests/data/mixed-node.tar.gz", "--objects", "-", input=tight))


def test_a_capture_keeps_numbers_as_numbers(node, tmp_path):
    node.objects.append(resource_quota("default", "team", {"cpu": 1.5, "pods": 10, "memory": "1.5"}))
    with tarfile.open(capture(tmp_path, *node.one_shot_flags(), "--sample=0s")) as archive:
        (member,) = [name for name in archive.getnames() if name.endswith("objects.json")]
        items = json.load(archive.extractfile(member))["items"]
    assert [item["spec"]["hard"] for item in items if item["kind"] == "ResourceQuota"] == [{"cpu": 1.5, "pods": 10, "memory": "1.5"}]


def archive_of(path, *entries):
    with tarfile.open(path, "w:gz") as archive:
        for name, kind, content in entries:
            info = tarfile.TarInfo(name)
            info.type = kind
            if kind == tarfile.REGTYPE:
                info.size = len(content)
            else:
                info.linkname = content
            archive.addfile(info, io.BytesIO(content.encode()))
    return path


@pytest.mark.parametrize("way", ["dots", "absolute", "symbolic link", "hard link"])
def test_an_archive_never_writes_outside_its_folder(tmp_path, way):
    (temporary := tmp_path / "temporary").mkdir()
    (outside := tmp_path / "outside").write_text("untouched")
    entries = {
        "dots": [("../../outside", tarfile.REGTYPE, "written")],
        "absolute": [(str(outside), tarfile.REGTYPE, "written")],
        "symbolic link": [("up", tarfile.SYMTYPE, str(tmp_path)), ("up/outside", tarfile.REGTYPE, "written")],
        "hard link": [("same", tarfile.LNKTYPE, str(outside)), ("same", tarfile.REGTYPE, "written")],
    }[way]
    result = binary.run("--dump", "--from", archive_of(tmp_path / "bad.tar.gz", *entries), env={"TMPDIR": str(temporary)})
    assert (result.returncode, outside.read_text(), list(temporary.iterdir())) == (2, "untouched", [])


def test_a_file_that_is_no_whole_capture_is_named(recording, tmp_path):
    whole = capture(tmp_path, *recording, "--sample=0s").read_bytes()
    huge = tarfile.TarInfo("huge")
    huge.size = 2**32
    newer = archive_of(tmp_path / "newer", ("root/sys/x", tarfile.REGTYPE, ""), ("capture.json", tarfile.REGTYPE, '{"version": 2}'))
    for content, cause in [(whole[:-900], "cut short"), (b"kind: Pod\n" * 99, "not a tar"), (huge.tobuf(), "1 GiB"), (newer.read_bytes(), "later nodeledger")]:
        (tmp_path / "bad").write_bytes(content)
        result = binary.run("zones", "--from", tmp_path / "bad")
        assert result.returncode == 2 and cause in result.stderr and f"{tmp_path}/bad" in result.stderr


def test_an_allocation_during_a_capture_is_not_caught_halfway(node, tmp_path):
    honest, lists = node.tamper, itertools.count(1)

    def move_after_the_last_list(reply, _):
        if b"web" in reply and next(lists) == 2:
            node.tamper = honest
            node.admit(web, main={"cpus": [6]})
        return reply

    web = node.admit(pod("web", container(cpu="1")), main={"cpus": [4]})
    node.start_kubelet().tamper = move_after_the_last_list
    replayed = binary.dump("--from", capture(tmp_path, *node.flags, "--sample=0s"))
    assert [each["exclusiveCpus"] for each in replayed["pods"]] == ["6"]
