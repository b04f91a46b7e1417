"""What scripts/release has built, tried as a user would."""

import hashlib
import json
import platform
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
import yaml

from harness import TOP, binary, output

OUT = TOP / "build-release"
MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
(NATIVE,) = [arch for arch, machine in MACHINES.items() if machine == platform.machine()]
each_architecture = pytest.mark.parametrize("arch", MACHINES)


def only(pattern, folder=OUT):
    (found,) = folder.glob(pattern)
    return found


def unpacked(archive, folder):
    with tarfile.open(archive) as files:
        files.extractall(folder)
    return only("nodeledger*", folder)


def emulator(arch):
    return [] if arch == NATIVE else [f"qemu-{MACHINES[arch]}"]


@pytest.fixture(scope="module", params=["empty", "debian-11"])
def root(request, tmp_path_factory):
    """A root folder with the tarball in /opt."""
    folder = tmp_path_factory.mktemp("root")
    if request.param == "debian-11":
        output("debootstrap", "--variant=minbase", "--include=libnss-myhostname", "bullseye", folder)
        (folder / "etc/nsswitch.conf").write_text("hosts: myhostname files dns\n")  # a plugin for another C library
    unpacked(only(f"*-linux-{NATIVE}.tar.gz"), folder / "opt").rename(folder / "opt/nodeledger")
    return folder


def run_in(root, name, *arguments):
    return output(shutil.which("chroot"), root, f"/opt/nodeledger/{name}", *arguments, env={})


def test_the_checksums_cover_every_file():
    checked = output("sha256sum", "--check", "SHA256SUMS", cwd=OUT)
    assert {line.removesuffix(": OK") for line in checked.splitlines()} == {file.name for file in OUT.iterdir()} - {"SHA256SUMS"}


def test_the_dump_is_golden_in_another_root(root, recording):
    shutil.copytree(recording[1].parent, root / "node", symlinks=True)
    flags = [str(flag).replace(str(recording[1].parent), "/node") for flag in recording]
    binary.matches_golden("mixed-node.json", run_in(root, "nodeledger", "--dump", "--sample=0s", *flags).replace("/node/root", "ROOT"))


def test_the_plugin_asks_a_server_by_name_over_tls_in_another_root(root, api, town):
    (root / "etc").mkdir(exist_ok=True)
    (root / "etc/hosts").write_text("127.0.0.1 api.lab.test\n")
    api.write_kubeconfig(root / "kubeconfig", api.cluster | {"server": api.cluster["server"].replace("127.0.0.1", "api.lab.test")}, token=api.token)
    answer = run_in(root, "kubectl-nodeledger", "fit", "--all-nodes", "-f", "/opt/nodeledger/examples/trainer.yaml", "--kubeconfig=/kubeconfig")
    assert answer.startswith("Deployment/ml/trainer fits on 1 of 6 nodes, with room for 2 replicas")


@each_architecture
def test_the_tarball_gives_the_golden_dump(arch, recording, tmp_path):
    program = unpacked(only(f"*-linux-{arch}.tar.gz"), tmp_path) / "nodeledger"
    dump = output(*emulator(arch), program, "--dump", "--sample=0s", *recording, env=binary.ENVIRONMENT)
    binary.matches_golden("mixed-node.json", dump.replace(str(recording[1]), "ROOT"))


@each_architecture
def test_the_unit_tests_pass(arch):
    command = ["bash", "-c", 'source scripts/common.sh && run_unit_tests "$@"', "bash", *emulator(arch), f"build-{arch}/unit_tests"]
    assert subprocess.run(command, cwd=TOP).returncode == 0


@each_architecture
def test_the_packages_and_the_image_have_the_tarballs_binary(arch, tmp_path):
    wanted = (unpacked(only(f"*-linux-{arch}.tar.gz"), tmp_path / "tarball") / "nodeledger").read_bytes()
    deb, rpm = only(f"*_{arch}.deb"), only(f"*.{MACHINES[arch]}.rpm")
    assert output("dpkg-deb", "--show", "--showformat=${Architecture}:${Depends}", deb) == f"{arch}:"
    assert {line for line in output("rpm", "-qp", "--requires", rpm).splitlines() if not line.startswith(("rpmlib(", "config(nodeledger)"))} == {"/bin/sh"}
    assert output("rpm", "-qp", "--configfiles", rpm) == "/etc/nodeledger/config.yaml\n"

    output("dpkg-deb", "--extract", deb, tmp_path / "deb")
    output("rpm", "--install", "--root", tmp_path / "rpm", "--nodeps", "--noscripts", "--ignorearch", rpm)
    output("skopeo", "--insecure-policy", "--override-arch", arch, "copy", f"oci-archive:{only('*-image.tar')}", f"dir:{tmp_path}/blobs")
    (layer,) = json.loads((tmp_path / "blobs/manifest.json").read_text())["layers"]
    with tarfile.open(tmp_path / "blobs" / layer["digest"].removeprefix("sha256:")) as files:
        files.extractall(tmp_path / "image")
    for form in ("deb", "rpm", "image"):
        assert (tmp_path / form / "usr/bin/nodeledger").read_bytes() == wanted, form
        assert (tmp_path / form / "usr/share/doc/nodeledger/licences/glibc.txt").exists(), form


def test_the_krew_manifest_matches_the_tarballs():
    platforms = yaml.safe_load((OUT / "nodeledger.yaml").read_text())["spec"]["platforms"]
    assert [each["selector"]["matchLabels"]["arch"] for each in platforms] == list(MACHINES)
    for each in platforms:
        archive = OUT / Path(each["uri"]).name
        assert hashlib.sha256(archive.read_bytes()).hexdigest() == each["sha256"]
        with tarfile.open(archive) as files:
            assert all(member.isfile() or member.isdir() for member in files), "krew refuses links"
            assert {file["from"] for file in each["files"]} <= set(files.getnames())


def test_the_chart_uses_the_releases_image():
    with tarfile.open(only("*-image.tar")) as image:
        name = json.load(image.extractfile("index.json"))["manifests"][0]["annotations"]["io.containerd.image.name"]
    rendered = output("helm", "template", "nodeledger", only("*.tgz"), "--kube-version=1.34.0")
    assert {line.split()[-1].strip('"') for line in rendered.splitlines() if " image: " in line} == {name}


def test_each_library_under_the_lgpl_comes_with_its_source(tmp_path):
    sources = unpacked(only("*-sources.tar.gz"), tmp_path)
    rows = [row.split("\t") for row in (OUT / "libraries.tsv").read_text().splitlines()]
    wanted = {f"{name}_{version}.dsc" for name, version, licence in rows if licence.startswith("LGPL")}
    assert len(wanted) >= 3 and {file.name for file in sources.glob("libraries/*.dsc")} == wanted
    assert (sources / "nodeledger/scripts/libraries").exists()
