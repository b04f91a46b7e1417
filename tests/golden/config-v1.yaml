version: 1
node-name: worker-1
listen: "[::1]:9846"
interval: 1m30s
no-bpf: true
enforce: [cpu, inherited]
system-namespaces: [kube-system, monitoring]
