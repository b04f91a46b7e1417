"""Flags, then the environment, then the config file, then the defaults."""

import re

import pytest
import yaml

from harness import TOP, attributes, binary, eventually


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "config.yaml").write_text(text)
        return tmp_path / "config.yaml"

    return write


def settings(*arguments, **options):
    result = binary.run("config", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)


def test_a_flag_wins_over_the_environment_and_that_over_the_file(node, config):
    flags = ["--root", node.root, "--config", config("node-name: from-file")]
    assert binary.dump(*flags)["node"] == "from-file"
    assert binary.dump(*flags, env={"NODE_NAME": "plain"})["node"] == "plain"
    both = {"NODE_NAME": "plain", "NODELEDGER_NODE_NAME": "prefixed"}
    assert binary.dump(*flags, env=both)["node"] == "prefixed"
    assert binary.dump(*flags, "--node-name=from-flag", env=both)["node"] == "from-flag"


def test_switches_and_lists_are_replaced_whole_by_a_higher_layer(node, config):
    def published(*flags, **env):
        file = config("exclude-resources: [memory, hugepages-2Mi]\nno-owner: yes\nfingerprint-method: none")
        topology = binary.dump(*node.one_shot_flags(), *flags, env=env | {"NODELEDGER_CONFIG": str(file)})["nodeResourceTopology"]
        assert "nodeTopologyPodsFingerprint" not in attributes(topology)
        return [resource["name"] for resource in topology["zones"][0]["resources"]], "ownerReferences" in topology["metadata"]

    node.objects.append({"apiVersion": "v1", "kind": "Node", "metadata": {"name": node.name, "uid": "u"}})
    assert published() == (["cpu"], False)
    assert published(NODELEDGER_EXCLUDE_RESOURCES="cpu,memory", NODELEDGER_NO_OWNER="false") == (["hugepages-2Mi"], True)
    assert published("--exclude-resources=cpu", "--no-owner=false", NODELEDGER_NO_OWNER="1") == (["hugepages-2Mi", "memory"], True)


@pytest.mark.parametrize(
    "text, said",
    [
        ("intervall: 5s", 'line 1: intervall: unknown key "intervall"; the nearest is "interval"'),
        ("\nnodeName: a", 'line 2: nodeName: unknown key "nodeName"; the nearest is "node-name"'),
        ("bpf: false", 'the nearest is "no-bpf"'),
        ("intervall:", 'the nearest is "interval"'),
        ("dump: true", 'unknown key "dump"'),
        ("interval: 5", 'interval: "5" is not a duration'),
        ("interval: [5s]", "interval: expected a single value"),
        ("shadow: maybe", "neither true nor false"),
        ("enforce: [memory]", "enforce: memory not in"),
        ("kubelet-port: 70000", "kubelet-port"),
        ("listen: a\n---\nlisten: b", "set twice"),
        ("version: 2", "version 1 only"),
        ("- listen", "expected a mapping"),
        ("listen: [", "line "),
    ],
)
def test_a_bad_file_is_one_line_that_names_it_and_the_cause(config, text, said):
    result = binary.run("config", "--config", config(text))
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert str(config(text)) in result.stderr and said in result.stderr


def test_a_bad_variable_or_a_missing_file_is_named():
    assert "NODELEDGER_SHADOW: " in binary.run("config", env={"NODELEDGER_SHADOW": "maybe"}).stderr
    assert "NODELEDGER_INTERVAL: " in binary.run("config", env={"NODELEDGER_INTERVAL": "5"}).stderr
    assert "/nonexistent" in binary.run("config", "--config=/nonexistent").stderr


def test_a_services_variables_are_passed_over():
    assert settings(env={"NODELEDGER_PORT": "tcp://10.0.0.1:80", "NODELEDGER_SERVICE_HOST": "10.0.0.1"}) == {"version": 1}


def test_the_printed_settings_read_back_the_same(config):
    printed = binary.run("config", "--listen=", "--shadow", "--exclude-pods=a/b,c/*", "--node-name", 'a: "b" #c').stdout
    expected = {"version": 1, "listen": "", "shadow": True, "exclude-pods": ["a/b", "c/*"], "node-name": 'a: "b" #c'}
    assert yaml.safe_load(printed) == settings("--config", config(printed)) == expected


def test_a_version_1_file_still_reads():
    file = TOP / "tests/golden/config-v1.yaml"
    assert settings("--config", file) == yaml.safe_load(file.read_text())


def test_every_example_in_the_shipped_file_is_valid(config):
    examples = re.findall(r"^# ([a-z-]+: .*)", (TOP / "systemd/config.yaml").read_text(), re.M)
    assert len(examples) >= 5
    for example in examples:
        assert example.split(":")[0] in settings("--config", config(example))


def test_the_manual_lists_every_flag():
    flags = set(re.findall(r"--[a-z-]+", binary.run("--help").stdout.split("Examples")[0]))
    assert flags - set(re.findall(r"--[a-z-]+", (TOP / "docs/settings.md").read_text())) == set()


def test_the_agent_takes_the_kubeconfig_beside_its_file_unless_told_otherwise(api, live_node, start, config, tmp_path):
    file = config("interval: 30s")
    (tmp_path / "kubeconfig").write_text(api.agent_kubeconfig.read_text())
    assert "kubeconfig" not in settings("--config", file, env={"KUBECONFIG": "/elsewhere"})
    start(*live_node.flags, "--config", file)
    eventually(lambda: api.topology(live_node.name))
    assert "kubeconfig" not in settings("--config", config("kubeconfig: /a"), env={"KUBECONFIG": "/elsewhere"})
