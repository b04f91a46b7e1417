# Settings of nodeledger, for agent and aggregator. Each key is a flag of `nodeledger --help` without its dashes.
# Flags and NODELEDGER_* variables win over this file. `nodeledger config` checks it.
version: 1

# The agent's credentials. The default is the file named kubeconfig in this folder.
# kubeconfig: /etc/nodeledger/kubeconfig

# If the Node is not named after the host.
# node-name: worker-1

# On any address but loopback, also set metrics-auth, or everybody can read the use of every pod.
# listen: 127.0.0.1:9846
# metrics-auth: true

# Compare with the exporter that is already there, and write nothing.
# shadow: true

# For quotas that opt in. cpu also needs the drop-in /usr/share/nodeledger/enforce.conf.
# enforce: [cpu, inherited]

# Leave the NodeResourceTopology for another exporter when the package is removed.
# hand-over: true
