"""An administrator's view of a real API server."""

import base64
import http.client
import json
import ssl
import urllib.parse

import yaml

from harness import TOP, eventually
from harness.objects import manifest

CLUSTER_SCOPED = ("Node", "Namespace", "NodeResourceTopology", "NodeUsage", "NodeState", "UsageTotals", "UsageHistory", "ClusterQuotaUsage", "CustomResourceDefinition")
LEASE = "/apis/coordination.k8s.io/v1/namespaces/nodeledger/leases/nodeledger"
OWN = "/apis/nodeledger.io/v1alpha1"
TOPOLOGIES = "/apis/topology.node.k8s.io/v1alpha2/noderesourcetopologies"


def collection_of(item):
    kind, version = item["kind"], item["apiVersion"]
    plural = "usagetotals" if kind == "UsageTotals" else kind.lower().removesuffix("y") + ("ies" if kind.endswith("y") else "es" if kind.endswith("s") else "s")
    is_namespaced = kind not in CLUSTER_SCOPED and "namespace" in item["metadata"]
    place = f"/namespaces/{item['metadata']['namespace']}" if is_namespaced else ""
    return f"/{'apis' if '/' in version else 'api'}/{version}{place}/{plural}"


def path_of(item):
    return f"{collection_of(item)}/{item['metadata']['name']}"


def load(file):
    return [item for item in yaml.safe_load_all((TOP / file).read_text()) if item]


class Api:
    def __init__(self, kubeconfig):
        self.kubeconfig = kubeconfig
        config = yaml.safe_load(kubeconfig.read_text())
        self.cluster = config["clusters"][0]["cluster"]
        self.token = config["users"][0]["user"]["token"]
        self._tls = ssl.create_default_context(cadata=base64.b64decode(self.cluster["certificate-authority-data"]).decode())

    def connect(self):
        return http.client.HTTPSConnection(urllib.parse.urlsplit(self.cluster["server"]).netloc, context=self._tls)

    def request(self, method, path, body=None, content_type="application/json", token=None):
        connection = self.connect()
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": content_type}
        connection.request(method, path, body and json.dumps(body), headers)
        reply = connection.getresponse()
        text = reply.read().decode()
        connection.close()
        return reply.status, json.loads(text) if text.startswith("{") else text

    def must(self, *arguments, **options):
        status, reply = self.request(*arguments, **options)
        assert status < 300, reply
        return reply

    def get(self, path):
        """None if there is no such object."""
        status, reply = self.request("GET", path)
        return reply if status == 200 else None

    def create(self, item):
        created = self.must("POST", collection_of(item), item)
        if item["kind"] == "CustomResourceDefinition":
            spec = item["spec"]
            served = f"/apis/{spec['group']}/{next(each['name'] for each in spec['versions'] if each['storage'])}/{spec['names']['plural']}"
            eventually(lambda: self.get(served))
        return created

    def ensure(self, *items):
        for item in items:
            if not self.get(path_of(item)):
                self.create(item)

    def apply_manifests(self):
        for file in [*sorted((TOP / "deploy/crds").iterdir()), "deploy/rbac.yaml", "deploy/rbac-enforcement.yaml"]:
            self.ensure(*load(file))

    def patch(self, path, patch, manager="kubectl-patch"):
        return self.must("PATCH", f"{path}?fieldManager={manager}", patch, "application/merge-patch+json")

    def delete(self, item, options=""):
        self.request("DELETE", path_of(item) + options)
        eventually(lambda: not self.get(path_of(item)), seconds=180)

    def topology(self, node):
        return self.get(f"{TOPOLOGIES}/{node}")

    def usage(self, namespace, name):
        """The status of a QuotaUsage."""
        return self.get(f"{OWN}/namespaces/{namespace}/quotausages/{name}")["status"]

    def events(self, namespace, name):
        """The reasons of the Events about an object, oldest first."""
        items = self.get(f"/api/v1/namespaces/{namespace}/events?fieldSelector=involvedObject.name={name}")["items"]
        ours = [event for event in items if event["source"].get("component") == "nodeledger"]
        return [event["reason"] for event in sorted(ours, key=lambda event: int(event["metadata"]["resourceVersion"]))]

    def bind(self, role, namespace, account):
        subjects = [{"kind": "ServiceAccount", "name": account, "namespace": namespace}]
        return self.create(manifest("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", f"{role}-{namespace}-{account}", roleRef={"kind": "ClusterRole", "name": role}, subjects=subjects))

    def add_account(self, name, rights):
        """Returns its kubeconfig. `rights` maps "group/resource" to verbs."""
        rbac = "rbac.authorization.k8s.io"
        places = {tuple(what.split("/", 1)): verbs.split() for what, verbs in rights.items()}
        rules = [{"apiGroups": [group], "resources": [resource], "verbs": verbs} for (group, resource), verbs in places.items()]
        subjects = [{"kind": "ServiceAccount", "name": name, "namespace": "default"}]
        self.ensure(manifest(rbac + "/v1", "ClusterRole", name, rules=rules))
        self.ensure(manifest(rbac + "/v1", "ClusterRoleBinding", name, roleRef={"kind": "ClusterRole", "name": name}, subjects=subjects))
        self.ensure(manifest("v1", "ServiceAccount", name, "default"))
        return self.kubeconfig_of("default", name)

    def add_operator(self):
        """The kubeconfig of someone who has only the role that we ship for operators."""
        self.ensure(manifest("v1", "ServiceAccount", "operator", "default"))
        if not self.get("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/nodeledger-operator-default-operator"):
            self.bind("nodeledger-operator", "default", "operator")
        return self.kubeconfig_of("default", "operator")

    def token_of(self, namespace, account, **spec):
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        return self.must("POST", path, {"spec": {"expirationSeconds": 36000} | spec})["status"]["token"]

    def kubeconfig_of(self, space, account):
        token = self.token_of(space, account)
        eventually(lambda: self.request("GET", "/apis", token=token)[0], 200)
        return self.write_kubeconfig(self.kubeconfig.with_name(f"{space}-{account}.kubeconfig"), namespace=space, token=token)

    def write_kubeconfig(self, file, cluster=None, namespace="default", **user):
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
            "clusters": [{"name": "test", "cluster": cluster or self.cluster}],
            "users": [{"name": "test", "user": user}],
        }
        file.write_text(yaml.safe_dump(config))
        return file
