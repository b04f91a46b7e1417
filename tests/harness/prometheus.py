"""A real Prometheus on the lab's node. This module does the Prometheus Operator's part."""

import base64
import json
import os
import shlex
import shutil

from harness import TOP
from harness.lab import SHARE, wait

POD_MONITOR = "/apis/monitoring.coreos.com/v1/namespaces/nodeledger/podmonitors/nodeledger"


class Prometheus:
    def __init__(self, lab):
        self.lab = lab
        shutil.copy(os.environ["LAB_PROMETHEUS"], SHARE)
        shutil.copy(TOP / "deploy/monitoring/alerts.yaml", SHARE)
        self._write_config()
        flags = "--config.file=/share/prometheus.json --storage.tsdb.path=/run/prometheus --web.listen-address=127.0.0.1:9090"
        lab.ssh(f"cp /share/prometheus /root && systemd-run -q --collect --unit prometheus -p RuntimeDirectory=prometheus -p CPUAffinity=0-1 /root/prometheus {flags}")

    def follow_pod_monitor(self):
        self._write_config()
        self.lab.ssh("systemctl kill -s HUP prometheus")

    def query(self, expression):
        """The labels of each series in the result."""
        reply = self.lab.ssh(f"curl -s 127.0.0.1:9090/api/v1/query --data-urlencode {shlex.quote('query=' + expression)}", check=False)
        return [series["metric"] for series in json.loads(reply if reply.startswith("{") else "{}")["data"]["result"]]

    def stop(self):
        self.lab.ssh("systemctl stop prometheus")

    def _write_config(self):
        spec = self.lab.get(POD_MONITOR)["spec"]
        jobs = [self._job(spec["selector"], endpoint) for endpoint in spec["podMetricsEndpoints"]]
        (SHARE / "prometheus.json").write_text(json.dumps({"rule_files": ["/share/alerts.yaml"], "scrape_configs": jobs}))

    def _job(self, selector, endpoint):
        wanted = {"label_" + name.replace(".", "_").replace("/", "_"): value for name, value in selector["matchLabels"].items()}
        wanted["container_port_name"] = endpoint["port"]
        rules = [{"action": "keep", "source_labels": ["__meta_kubernetes_pod_" + name], "regex": value} for name, value in wanted.items()]
        rules.append({"target_label": "job", "replacement": "nodeledger/nodeledger"})
        rules.append({"target_label": "endpoint", "replacement": endpoint["port"]})
        rules += [{"action": r["action"], "source_labels": r["sourceLabels"], "target_label": r["targetLabel"]} for r in endpoint["relabelings"]]
        job = {
            "job_name": endpoint["port"],
            "scheme": endpoint.get("scheme", "http"),
            "scrape_interval": endpoint["interval"],
            "honor_labels": endpoint["honorLabels"],
            "tls_config": {"insecure_skip_verify": endpoint.get("tlsConfig", {}).get("insecureSkipVerify", False)},
            "kubernetes_sd_configs": [{"role": "pod", "kubeconfig_file": "/share/admin.kubeconfig", "namespaces": {"names": ["nodeledger"]}}],
            "relabel_configs": rules,
        }
        if secret := endpoint.get("authorization", {}).get("credentials"):
            token = wait(lambda: self.lab.get(f"/api/v1/namespaces/nodeledger/secrets/{secret['name']}")["data"][secret["key"]])
            job["authorization"] = {"credentials": base64.b64decode(token).decode()}
        return job
