"""`fit` and `check` on files and folders as people keep them."""

import gzip
import json
import resource
import tarfile

import pytest
import yaml

from harness import MI, TOP, binary
from harness.host import write
from harness.objects import IS_PARENT, container, elastic_quota, manifest, member, placed, pod, resource_quota

NODE = ["--from", TOP / "examples/two-zones.tar.gz"]
SMALL = pod("small", container(cpu="10m", memory="16Mi"))
HUGE = pod("", container(cpu="64"))["spec"]
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
      - name: main
        resources:
          limits:
            cpu: 64
"""
QUOTA = "apiVersion: v1\nkind: ResourceQuota\nmetadata:\n  name: q\nspec:\n  hard:\n    pods: 5\n"


def says(result, code, *phrases):
    said = result.stdout + result.stderr
    assert result.returncode == code and all(phrase in said for phrase in phrases), said


def text_of(items):
    return "---\n".join(item if isinstance(item, str) else yaml.safe_dump(item) for item in items)


@pytest.fixture
def fit(tmp_path):
    def ask(*items, cluster=(), flags=()):
        write(tmp_path / "cluster.yaml", text_of(cluster))
        return binary.run("fit", "-f-", *NODE, "--objects", tmp_path / "cluster.yaml", *flags, input=text_of(items))

    return ask


def check(*items):
    return binary.run("check", "--objects=-", input=text_of(items))


def plugin_quota(space, max, min):
    return manifest("scheduling.x-k8s.io/v1alpha1", "ElasticQuota", "q", space, spec={"max": max, "min": min})


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("resources:", "resourses:", "line 10: spec.template.spec.containers[0].resourses: unknown field; did you mean resources?"),
        ("limits:", "Limit:", "did you mean limits?"),
        ("  limits:\n    ", "limits:\n  ", "did you mean spec.template.spec.containers.resources.limits?"),
        ("  cpu:", "cpu:", "did you mean spec.template.spec.containers.resources.limits.cpu?"),
        ("resources:", "size:", "the amounts in it would be ignored"),
        ("  template:", "  nodeSelector: {pool: a}\n  template:", "line 6: spec.nodeSelector: unknown field; did you mean spec.template.spec.nodeSelector?"),
        ("      containers:", "      nodeSelector: {gpu: yes}\n      containers:", "put it in quotes"),
        ("Deployment", "Deploymnet", "line 2: kind: there is no Deploymnet of apps/v1; did you mean Deployment of apps/v1?"),
        ("apps/v1", "v1", "did you mean Deployment of apps/v1?"),
        ("Deployment", "\uff24eployment Set", "there is no"),
        ("  name: web", "  name: web\n  namespace: Shop", "line 5: metadata.namespace: is not a namespace's name"),
        ("metadata:", "Metadata:", "metadata is missing"),
    ],
)
def test_a_slip_that_could_change_the_answer_names_its_line_and_intent(fit, old, new, message):
    says(fit(DEPLOYMENT.replace(old, new), SMALL), 2, "standard input: ", message)


def test_json_has_lines_too(fit):
    says(fit(json.dumps(yaml.safe_load(DEPLOYMENT), indent=1).replace("limits", "limts")), 2, "line 14: ", "did you mean limits?")


def test_a_slip_that_cannot_change_the_answer_is_only_named(fit):
    says(fit(DEPLOYMENT.replace("64", "10m").replace("- name", "- imagePulPolicy: Never\n        name")), 0, "Not judged: the unknown field spec.template.spec.containers[0].imagePulPolicy")


@pytest.mark.parametrize(
    "spec, subject",
    [
        ({"template": {"spec": HUGE}}, "Thing/default/t does"),
        ({"roles": {"worker": {"podSpec": HUGE}}}, "Thing/default/t does"),
        ({"tasks": [{"template": {"spec": SMALL["spec"]}}, {"template": {"spec": HUGE}}]}, "Thing/default/t at spec.tasks[1].template.spec does"),
    ],
)
def test_a_template_is_found_in_any_kind_at_any_depth(fit, spec, subject):
    says(fit(manifest("example.com/v1", "Thing", "t", spec=spec), SMALL), 1, subject + " not fit", "Pod/default/small fits")


def test_amounts_without_a_template_cannot_be_judged(fit):
    machine = manifest("kubevirt.io/v1", "VirtualMachine", "vm", spec={"domain": {"resources": {"requests": {"memory": "1Ti"}}}})
    says(fit(machine, SMALL), 2, "cannot tell whether VirtualMachine/default/vm", "no pod template", "Pod/default/small fits")
    half_read = manifest("example.com/v1", "Thing", "t", spec={"lead": {"spec": SMALL["spec"]}, "crew": {"spec": {"contianers": HUGE["containers"]}}})
    says(fit(half_read), 2, "Thing/default/t at spec.lead.spec fits", "spec.crew.spec.contianers[0].resources")


def test_the_summary_counts_what_was_judged_and_skipped(tmp_path):
    policy = manifest("kyverno.io/v1", "ClusterPolicy", "p", spec={"pattern": {"spec": HUGE}})
    write(tmp_path / "a.yaml", text_of([SMALL, manifest("v1", "Service", "s"), policy, QUOTA]))
    write(tmp_path / "deep/values.YML", "replicas: 3\n")
    write(tmp_path / "README.md", "")
    says(binary.run("fit", "-f", tmp_path, *NODE), 0, "Files: 2 read, 1 skipped. Objects: 2 judged, 3 skipped (ClusterPolicy, Service, without a kind).")


def test_rules_in_the_same_input_count_and_follow_the_namespace_flag(fit):
    limits = manifest("v1", "LimitRange", "l", spec={"limits": [{"type": "Container", "default": {"cpu": "1"}}]})
    bare = pod("bare") | {"metadata": {"name": "bare"}}
    says(fit(bare, QUOTA.replace("pods: 5", "limits.cpu: 500m"), limits, flags=["-n", "games"]), 1, "charged 1 of limits.cpu in ResourceQuota/games/q")


@pytest.mark.parametrize("space, code", [("default", 2), ("elsewhere", 0)])
def test_an_unreadable_object_leaves_the_verdict_open_only_if_it_could_matter(fit, space, code):
    for broken in (resource_quota(space, "q", {"memory": "1GB"}), manifest("v1", "LimitRange", "l", space, spec={"limits": [{"type": "Pod", "max": {"memory": "1GB"}}]})):
        says(fit(SMALL, cluster=[broken]), code, "1GB")
        says(fit(SMALL, broken), code, "1GB")


def test_a_default_that_is_left_to_chance_refuses_nothing(fit):
    ranges = [manifest("v1", "LimitRange", name, spec={"limits": [{"type": "Container", "default": {"cpu": cpu}}]}) for name, cpu in (("a", "64"), ("b", "10m"))]
    says(fit(pod("a"), *ranges, QUOTA.replace("pods", "cpu")), 2, "may take either")


def test_a_class_that_the_files_lack(fit):
    boxed = pod("a", runtimeClassName="kata")
    says(fit(boxed, cluster=[manifest("node.k8s.io/v1", "RuntimeClass", "other")]), 1, "there is no RuntimeClass kata")
    says(fit(pod("a", priorityClassName="gold")), 0, "Not judged: whether the PriorityClass gold exists")


@pytest.mark.parametrize("version, cpu", [("v1.36.0", "2"), ("v1.37.0", "25m")])
def test_pod_level_requests_follow_the_limit_ranges_from_1_37(fit, version, cpu):
    limits = manifest("v1", "LimitRange", "l", spec={"limits": [{"type": "Container", "defaultRequest": {"cpu": "25m"}}]})
    node = manifest("v1", "Node", "node-2", status={"nodeInfo": {"kubeletVersion": version}})
    (verdict,) = json.loads(fit(pod("a", resources={"limits": {"cpu": "2"}}), cluster=[limits, node], flags=["-ojson"]).stdout)["verdicts"]
    assert verdict["charge"]["requests"] == {"cpu": cpu}


@pytest.mark.parametrize(
    "pressure, item, code",
    [("Disk", SMALL, 1), ("PID", SMALL, 1), ("Memory", SMALL, 0), ("Memory", pod("a"), 1), ("Memory", pod("a", tolerations=[{"operator": "Exists"}]), 0), ("Disk", pod("a", priorityClassName="system-node-critical"), 0)],
)
def test_a_node_under_pressure(fit, pressure, item, code):
    status = {"allocatable": {"cpu": "6", "memory": "4Gi", "pods": "110"}, "conditions": [{"type": pressure + "Pressure", "status": "True"}]}
    says(fit(item, cluster=[manifest("v1", "Node", "node-1", status=status)]), code, *[pressure + "Pressure"] * code)


def test_scheduler_plugins_pool_their_mins_and_read_an_omitted_max_as_zero(fit):
    room = {"cpu": "4", "memory": "4Gi"}
    quotas = [plugin_quota("default", room, {"cpu": "1", "memory": "64Mi"}), plugin_quota("other", room, {"cpu": "1"})]
    waiting = pod("big", container(cpu="2"), namespace="other")
    says(fit(SMALL, cluster=[*quotas, waiting]), 0, "room for 4 replicas")
    says(fit(SMALL, cluster=[*quotas, placed(waiting)]), 1, "10m of cpu in the sum of the mins")
    says(fit(SMALL, cluster=[plugin_quota("default", {"cpu": "4"}, {"cpu": "1"}), plugin_quota("other", room, room)]), 1, "16Mi of memory", "max omits")


def test_waiting_pods_do_not_fill_an_elastic_quota(fit):
    cluster = [elastic_quota("q", {"cpu": "4"}), placed(pod("a", container(cpu="1"), labels=member("q"))), pod("b", container(cpu="8"), labels=member("q"))]
    says(fit(pod("c", container(cpu="3100m"), labels=member("q")), cluster=cluster), 1, "which has 3 available")


PARENT = elastic_quota("top", {"cpu": "4", "memory": "4Gi"}, {"cpu": "2"}, labels=IS_PARENT)


def test_a_koordinator_parent_takes_no_pods(fit):
    says(fit(pod("a", labels=member("top")), PARENT), 1, "is-parent")


@pytest.mark.parametrize(
    "objects, code, phrase",
    [
        ([PARENT, elastic_quota("sub", {"cpu": "8", "memory": "1Gi"}, parent="top")], 0, "warning exceeds-ancestor"),
        ([elastic_quota("top", {"cpu": "4"}), elastic_quota("sub", {"cpu": "1"}, parent="top")], 1, "unfit-parent ElasticQuota/default/sub"),
        ([PARENT, elastic_quota("sub", {"cpu": "1", "memory": "1Gi"}, parent="top", labels={"tree-id": "a"})], 1, "another tree-id"),
        ([PARENT, elastic_quota("sub", {"cpu": "1"}, parent="top")], 1, "mismatched-keys ElasticQuota/default/sub: memory"),
        ([PARENT, elastic_quota("sub", {"cpu": "1", "memory": "1Gi", "a.b/c": "1"}, parent="top")], 1, "mismatched-keys ElasticQuota/default/sub: a.b/c"),
        ([PARENT, elastic_quota("sub", {"cpu": "1", "memory": "1Gi"}, {"memory": "0"}, parent="top")], 1, "its min has this key, but that of its parent"),
        ([elastic_quota("q", {"cpu": "1"}, {"memory": "1Gi"})], 1, "its min has this key, but its max does not"),
        ([resource_quota(space, "tenant-quota", {"limits.cpu": cpu}) for space, cpu in (("tenant-a", "2"), ("tenant-a-b", "8"))], 0, "2 quotas checked"),
        ([QUOTA.replace("  hard:\n  ", "")], 1, "line 6: spec.pods: unknown field; did you mean spec.hard.pods?"),
        ([QUOTA.replace("pods", "storage")], 1, "the API server knows no such key"),
        ([QUOTA.replace("Quota", "Qouta")], 1, "did you mean ResourceQuota of v1?"),
    ],
)
def test_check_follows_each_systems_own_rules(objects, code, phrase):
    says(check(*objects), code, phrase)


def test_one_bad_file_is_one_finding_and_the_rest_is_checked(tmp_path):
    write(tmp_path / "a.yaml", "name: {{ .Release.Name }}\n")
    write(tmp_path / "b.yaml", text_of([elastic_quota("q", {"cpu": "1"}, {"cpu": "2"}), SMALL]))
    says(binary.run("check", "--objects", tmp_path), 2, f"error unreadable-file File/{tmp_path}/a.yaml", "not rendered", "min-exceeds-max", "Files: 1 read, 1 unreadable")
    says(binary.run("fit", "-f", tmp_path, *NODE), 2, "cannot tell whether Pod/default/small", "a.yaml: line 1")


@pytest.mark.parametrize("marker, command", [("kustomization.yaml", "kubectl kustomize"), ("Chart.yaml", "helm template")])
def test_what_must_be_rendered_is_not_judged_as_it_lies(tmp_path, marker, command):
    write(tmp_path / "my app" / marker, "name: app\n")
    write(tmp_path / "my app/templates/all.yaml", text_of([SMALL, QUOTA]))
    says(binary.run("fit", "-f", "my app", *NODE, cwd=tmp_path), 2, f"{command} 'my app' | nodeledger fit -f -")
    says(binary.run("check", "--objects", ".", cwd=tmp_path), 2, f"{command} './my app' | nodeledger check --objects -", "0 quotas checked")


AS_JSON = json.dumps(yaml.safe_load(QUOTA))
ITEM = {key: value for key, value in yaml.safe_load(QUOTA).items() if key in ("metadata", "spec")}


@pytest.mark.parametrize(
    "content",
    [
        *(QUOTA.replace("5", number).encode() for number in ("05", "0x5", "0b101", "0_5", "+5", "5.0", "5e0", "!!int '5'")),
        b"\xef\xbb\xbfkind: Other\n---\n\xef\xbb\xbf" + QUOTA.encode(),
        b"# caf\xe9\n" + QUOTA.encode(),
        QUOTA.encode("utf-16"),
        AS_JSON.encode("utf-16"),
        AS_JSON.replace("5}", "5,}").encode(),
        f"{AS_JSON}\n---\n{AS_JSON}".encode(),
        b"{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 5}}}",
        yaml.safe_dump({"apiVersion": "v1", "items": [ITEM], "kind": "ResourceQuotaList"}).encode(),
        b"items:\n- {kind: Service, apiVersion: &v v1, metadata: &m {name: q}}\n- {kind: ResourceQuota, apiVersion: *v, metadata: *m, spec: {hard: {pods: 5}}}\nkind: List",
        json.dumps({"apiVersion": "v1", "items": [ITEM], "kind": "ResourceQuotaList"}).encode(),
    ],
)
def test_a_file_is_read_as_kubectl_reads_it(tmp_path, content):
    (tmp_path / "q.yaml").write_bytes(content)
    write(tmp_path / "clean.yaml", QUOTA)
    saved, clean = (binary.run("quotas", "-ojson", "--objects", tmp_path / name) for name in ("q.yaml", "clean.yaml"))
    assert (saved.returncode, saved.stdout) == (0, clean.stdout) and '"5"' in clean.stdout


def sparse(path):
    with open(path, "wb") as file:
        file.truncate(1100 * MI)


def lying_header(path):
    entry = tarfile.TarInfo("root/big")
    entry.size = 1000 * MI
    path.write_bytes(gzip.compress(entry.tobuf()))


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(4))


@pytest.mark.release
@pytest.mark.parametrize(
    "flag, make, phrase",
    [
        ("--objects", lambda path: path.write_text('{"items":[' + (json.dumps(SMALL) + ",") * 200_000), "the JSON ends too soon"),
        ("--objects", lambda path: path.write_text("[" * 20 * MI), "nested more than 100 deep"),
        ("--objects", lambda path: path.write_text("a: " + "[" * 20 * MI), "nested more than 100 deep"),
        ("--objects", lambda path: path.write_text("---\n".join([BOMB] * 100)), "aliases expand"),
        ("--objects", sparse, "over 1 GiB"),
        ("--from", lying_header, "cut short"),
    ],
)
def test_input_past_a_limit_is_refused_before_the_memory_is_spent(tmp_path, flag, make, phrase):
    make(tmp_path / "input")
    says(binary.run("check", flag, tmp_path / "input", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (256 * MI, 256 * MI))), 2, phrase)


def test_a_quoted_count_of_replicas_is_refused_as_the_server_refuses_it(fit):
    says(fit(DEPLOYMENT.replace("  template:", '  replicas: "3"\n  template:')), 2, "spec.replicas", "without quotes")


@pytest.mark.parametrize("command", [["zones", "--all-nodes"], ["stranded", "--all-nodes"], ["findings", "--all-nodes"]])
def test_a_broken_file_stops_a_command_that_looks_for_other_kinds(tmp_path, command):
    write(tmp_path / "cut.json", '{"items": [{"apiVersion": "v1", "ki')
    says(binary.run(*command, "--objects", tmp_path / "cut.json"), 2, "cut.json")
