"""The tables and `explain`: on the capture that we ship, on a made-up node, and from a workstation."""

import json
import os
import pty
import re
import subprocess

import pytest
import yaml

from harness import TOP, binary, eventually
from harness.kubectl import kubectl
from harness.objects import container, elastic_quota, pod, resource_quota

DEMO = ["--from", TOP / "examples/two-zones.tar.gz"]
CLUSTER = ["--from", TOP / "examples/cluster.tar.gz"]


def answer(*arguments, **options):
    result = binary.run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/commands.md", "docs/history.md", "docs/advice.md"])
def test_the_manual_shows_real_output(page):
    shown = re.findall(r"^\$ scripts/demo (.*)\n((?:(?!\$ |```).*\n)*)", (TOP / page).read_text(), re.M)
    assert shown
    for command, output in shown:
        assert binary.run(*CLUSTER, *command.split(), cwd=TOP).stdout == output.rstrip("\n") + "\n"


@pytest.mark.parametrize("command", ["zones", "pods", "quotas"])
def test_wide_tables_match_their_golden_files_and_yaml_matches_json(command):
    binary.matches_golden(f"{command}-wide.txt", answer(command, "-o", "wide", *DEMO))
    assert yaml.safe_load(answer(command, "-o", "yaml", *DEMO)) == json.loads(answer(command, "-o", "json", *DEMO))


@pytest.mark.parametrize("text", ["\U0001f600", "k" * 1100, "a\ufffe\x85\u2028\x7f\ufeff", "no", "0o17", "1e3", "1:30", "~", " a: #b\n"], ids=lambda text: ascii(text[:5]))
def test_any_text_comes_back_whole_through_libyaml(node, text):
    node.objects.append(elastic_quota(text, {f"example.com/{text}": "1"}))
    as_yaml, as_json = (answer("quotas", "-o", output, "--sample=0s", *node.one_shot_flags()) for output in ("yaml", "json"))
    (quota,) = json.loads(as_json)["quotas"]
    assert quota["id"] == f"ElasticQuota/default/{text}" and f"example.com/{text}" in quota["resources"]
    assert yaml.load(as_yaml, yaml.CSafeLoader) == json.loads(as_json)


def test_a_namespace_narrows_pods_and_quotas():
    assert [line.split()[0] for line in answer("pods", "-n", "batch", *DEMO).splitlines()] == ["NAME", "burner-a", "burner-b"]
    assert [quota["id"] for quota in json.loads(answer("quotas", "-n", "demo", "-o", "json", *DEMO))["quotas"]] == ["ResourceQuota/demo/team"]


@pytest.mark.parametrize("env, has_colour", [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_is_for_terminals_that_want_it(env, has_colour):
    ours, theirs = pty.openpty()
    subprocess.run([binary.BINARY, "quotas", *DEMO], stdout=theirs, env=binary.ENVIRONMENT | env, check=True)
    assert (b"\x1b[" in os.read(ours, 65536)) == has_colour
    os.close(ours)
    os.close(theirs)


def test_names_cannot_send_escape_codes(node):
    name = "a\x1b[2J\x9b\nb"
    node.admit(pod(name, container(name, cpu="1", memory="1Gi")), **{name: {"cpus": [1]}})
    node.objects.append(resource_quota("default", name, {"cpu": "1"}))
    for command in (["zones"], ["pods", "-owide"], ["quotas"], ["pods", "-oyaml"], ["explain", name], ["fit", "-f", node.root / "objects.json"]):
        printed = binary.run(*command, "--sample=0s", *node.one_shot_flags()).stdout
        assert "[2J" in printed and re.fullmatch(r"[ -~\n]*", printed)


def test_a_watch_prints_again_on_change(node, tmp_path):
    with open(tmp_path / "out", "w") as out:
        watch = subprocess.Popen([binary.BINARY, "pods", "--watch", "--sample=0s", *node.one_shot_flags()], stdout=out, env=binary.ENVIRONMENT)
    try:
        for name in ("first", "second"):
            node.admit(pod(name))
            node.one_shot_flags()
            eventually(lambda: name in (tmp_path / "out").read_text())
    finally:
        watch.terminate()
        watch.wait()


@pytest.mark.parametrize(
    "spec, phrases",
    [
        (pod("a", container(cpu="20")), [
            "Burstable, because main has no memory limit; so its 20 CPUs come from the shared pool, and `available` does not move.",
            "To pin it: give main a memory limit"]),
        (pod("a", container(requests={"cpu": "1"}, cpu="2", memory="1Gi")), ["main requests less cpu than its limit", "raise the cpu request of main to 2"]),
        (pod("a", container(cpu="1500m", memory="1Gi")), ["not a whole number of CPUs", "such as 2"]),
        (pod("a", resources={"limits": {"cpu": "2"}}), ["pod-level resources"]),
        (pod("a", container(cpu="1"), initContainers=[container("setup", cpu="3")], overhead={"cpu": "250m"}),
         ["container main 1 / 1", "init peak, if larger 3 / 3", "overhead 250m / 250m", "total 3250m / 3250m"]),
    ],
)
def test_explain_says_why_and_what_to_change(node, spec, phrases):
    node.admit(spec)
    printed = re.sub(" +", " ", answer("explain", "default/a", "--sample=0s", *node.one_shot_flags()))
    assert all(phrase in printed for phrase in phrases), printed


def test_explain_names_a_pod_that_is_not_there():
    result = binary.run("explain", "demo/absent", *DEMO)
    assert (result.returncode, result.stderr) == (2, "nodeledger: there is no Pod/demo/absent\n")


def test_a_long_chain_of_quotas_is_drawn(node):
    node.objects = [elastic_quota(f"q{i}", {"cpu": "1"}, parent=f"q{i - 1}" if i else "") for i in range(10_000)]
    assert len(answer("quotas", "--sample=0s", *node.one_shot_flags()).splitlines()) == 10_001


def test_a_workstation_sees_what_is_published(api, space, new_node, busy_node, start_aggregator):
    api.create(resource_quota(space, "team", {"cpu": "500m"}))
    node = busy_node([(pod("a", container(cpu="100m"), namespace=space), 1)])
    start_aggregator()
    workstation = [*new_node().flags, "--kubeconfig", api.kubeconfig]

    def plugin(*arguments):
        return kubectl(api, "nodeledger", *arguments).stdout

    eventually(lambda: re.search(rf"ResourceQuota/{space}/team +500m +100m .*\((19|20)\d%\).* all nodes", plugin("quotas", *workstation)))
    eventually(lambda: "3 of 3 available, 4 in all" in plugin("zones", "--node", node.name, *workstation))
    explained = plugin("explain", f"{space}/a", *workstation)
    assert "cpu 100m (400m available)" in explained and "memory 10Mi" in explained and "unknown" not in explained
    assert "Examples:" in plugin()


def test_completion_and_the_man_page_know_every_command_and_flag():
    def complete(*words):
        script = answer("completion", "bash") + 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _nodeledger; echo "${COMPREPLY[@]}"'
        return subprocess.check_output(["bash", "-c", script, "-", "nodeledger", *words], text=True).split()

    assert (complete("ex"), complete("zones", "--wa"), complete("pods", "-o", "y")) == (["explain"], ["--watch"], ["yaml"])
    page, manual = answer("manual").replace("\\-", "-"), "".join(file.read_text() for file in (TOP / "docs").glob("*.md"))
    for word in set(complete("--") + complete("")) - {"--help", "--version"}:
        assert word in page and word in manual, word
