"""The static binary, the Debian package, the units, an install from source and the image."""

import json
import os
import re
import subprocess
import tarfile
from pathlib import Path

import pytest

from harness import TOP, binary, output, require

BUILD = Path(binary.BINARY).parent
pytestmark = pytest.mark.release


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """Unpacked, with its control files in DEBIAN."""
    folder = tmp_path_factory.mktemp("package")
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    output("dpkg-deb", "--raw-extract", folder / "nodeledger.deb", folder / "root")
    return folder / "root"


def test_the_package_has_its_files_and_no_dependencies(package):
    units = {f"usr/lib/systemd/system/nodeledger{role}.service" for role in ("", "-aggregator", "-withdraw")}
    shared = ["man/man1/nodeledger.1", "bash-completion/completions/nodeledger", "zsh/vendor-completions/_nodeledger"]
    shared += ["nodeledger/bpf.conf", "nodeledger/enforce.conf", "doc/nodeledger/copyright"]
    assert files_in(package) >= units | {"usr/share/" + file for file in shared} | {"usr/bin/kubectl-nodeledger", "usr/bin/kubectl_complete-nodeledger"}
    assert "Depends:" not in (package / "DEBIAN/control").read_text()
    (config,) = (package / "DEBIAN/conffiles").read_text().split()
    assert output(package / "usr/bin/nodeledger", "config", "--config", f"{package}{config}", env=binary.ENVIRONMENT) == "version: 1\n"


def test_an_install_from_source_has_the_same_but_leaves_etc_alone(package, tmp_path):
    output("cmake", "--install", BUILD, "--prefix", "/usr", env=os.environ | {"DESTDIR": str(tmp_path)})
    assert files_in(tmp_path) == {file for file in files_in(package) if file.startswith("usr/")}


def test_the_units_run_the_binary_from_where_it_was_installed(package, tmp_path):
    output("cmake", "--install", BUILD, "--prefix", "/opt/nodeledger", env=os.environ | {"DESTDIR": str(tmp_path)})
    for root, prefix in ((package, "usr"), (tmp_path, "opt/nodeledger")):
        units = "".join(unit.read_text() for unit in (root / prefix / "lib/systemd/system").iterdir())
        assert set(re.findall(r"^Exec\w+=[-+]*(\S*nodeledger) ", units, re.M)) == {f"/{prefix}/bin/nodeledger"}


@pytest.mark.parametrize(
    "unit, drop_ins", [("nodeledger", []), ("nodeledger", ["bpf", "enforce"]), ("nodeledger-aggregator", []), ("nodeledger-withdraw", [])]
)
def test_each_unit_scores_2_5_or_better(tmp_path, unit, drop_ins):
    require("systemd-analyze")
    parts = [f"{unit}.service", *(f"{name}.conf" for name in drop_ins)]
    file = tmp_path / f"{unit}.service"
    file.write_text("\n".join((TOP / "systemd" / part).read_text() for part in parts))
    report = output("systemd-analyze", "security", "--offline=true", file)
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", report)[1]) <= 2.5


def test_the_image_has_the_binary_alone_and_names_its_libraries(tmp_path):
    output(TOP / "scripts/image", tmp_path / "image.tar")
    root = tmp_path / "root"
    with tarfile.open(tmp_path / "image.tar") as image:
        (manifest,) = json.load(image.extractfile("manifest.json"))
        config = json.load(image.extractfile(manifest["Config"]))["config"]
        tarfile.open(fileobj=image.extractfile(manifest["Layers"][0])).extractall(root)
    programs = {file for file in files_in(root) if not file.startswith(("etc/", "var/", "usr/share/"))}
    assert programs == {"usr/bin/nodeledger", "usr/bin/nfd-topology-updater", "usr/bin/resource-topology-exporter"}
    assert f"ENTRYPOINT {json.dumps(config['Entrypoint'])}" in (TOP / "Containerfile").read_text()
    assert "Source: openssl" in (root / "var/lib/dpkg/status.d/libssl-dev").read_text()

    licences = root / "usr/share/doc/nodeledger/licences"
    names = [row.split("\t")[0] for row in (licences / "libraries.tsv").read_text().splitlines()[1:]]
    assert {"curl", "glibc", "hwloc", "openssl"} <= set(names)
    assert all((licences / f"{name}.txt").stat().st_size > 500 for name in names)


def test_the_libraries_are_not_built_over_a_folder_with_files(tmp_path):
    (tmp_path / "mine").write_text("kept")
    result = subprocess.run([TOP / "scripts/libraries", "amd64", tmp_path], capture_output=True, text=True)
    assert (result.returncode, files_in(tmp_path)) == (2, {"mine"})
    assert "is not empty" in result.stderr


def test_the_binary_needs_no_loader_and_gets_a_random_address():
    assert "static-pie linked" in output("file", "--brief", binary.BINARY)


def test_the_api_client_works_with_high_descriptors_and_ignores_the_hosts_openssl_config(api, tmp_path):
    """A libcurl that has fallen back to select() fails above 1023."""
    config = tmp_path / "openssl.cnf"
    config.write_text("openssl_conf = all\n[all]\nproviders = providers\n[providers]\nfips = fips\n[fips]\nactivate = 1\n")
    crowded = 'ulimit -n 4096; for fd in {3..1100}; do eval "exec $fd</dev/null"; done; exec "$@"'
    command = ["bash", "-c", crowded, "bash", binary.BINARY, "quotas", "-ojson", "--kubeconfig", api.kubeconfig]
    assert json.loads(output(*command, env=binary.ENVIRONMENT | {"OPENSSL_CONF": str(config)}))["quotas"] == []
