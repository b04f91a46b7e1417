apiVersion: apps/v1
kind: Deployment
metadata:
  name: nodeledger-aggregator
  namespace: nodeledger
spec:
  replicas: 2 # one leads, and the other only looks at the Lease
  selector:
    matchLabels: {app.kubernetes.io/name: nodeledger, app.kubernetes.io/component: aggregator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nodeledger, app.kubernetes.io/component: aggregator}
    spec:
      serviceAccountName: nodeledger-aggregator
      nodeSelector: {kubernetes.io/os: linux}
      containers:
        - name: aggregator
          image: localhost/nodeledger:dev # see scripts/image
          imagePullPolicy: IfNotPresent
          args: [aggregate, "--listen=:9846"]
          ports: [{name: http, containerPort: 9846}]
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 30, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 20m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
