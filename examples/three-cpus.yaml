apiVersion: v1
kind: Pod
metadata: {name: three}
spec:
  containers:
    - name: main
      image: localhost/busybox:lab
      resources: {limits: {cpu: 3, memory: 64Mi}}
