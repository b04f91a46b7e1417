apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nodeledger
  namespace: nodeledger
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: nodeledger, app.kubernetes.io/component: agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nodeledger, app.kubernetes.io/component: agent}
    spec:
      serviceAccountName: nodeledger
      priorityClassName: system-node-critical
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}]
      containers:
        - name: nodeledger
          image: localhost/nodeledger:dev # see scripts/image
          imagePullPolicy: IfNotPresent
          # For CPU use per zone on cgroup v2, drop --no-bpf and add the capabilities BPF and PERFMON.
          args: [--root=/host, "--listen=:9846", --no-bpf]
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          ports: [{name: http, containerPort: 9846}]
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 30, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 128Mi}
          securityContext:
            runAsUser: 0 # only root may use the kubelet's socket
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: devices, mountPath: /host/sys/devices/system, readOnly: true}
            - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
            - {name: kubelet, mountPath: /host/var/lib/kubelet, readOnly: true}
      volumes:
        - {name: devices, hostPath: {path: /sys/devices/system, type: Directory}}
        - {name: cgroups, hostPath: {path: /sys/fs/cgroup, type: Directory}}
        # The folder, because the kubelet replaces its socket and checkpoints. It also holds every pod's secrets.
        - {name: kubelet, hostPath: {path: /var/lib/kubelet, type: Directory}}
