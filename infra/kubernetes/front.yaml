apiVersion: apps/v1
kind: Deployment
metadata:
  name: front
spec:
  replicas: 2
  selector:
    matchLabels: {app: front}
  template:
    metadata:
      labels: {app: front}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40
      securityContext: {runAsNonRoot: true, runAsUser: 101, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: front
          image: nginxinc/nginx-unprivileged:1.28.0-alpine
          command: [nginx, -c, /etc/pagemill/nginx.conf]
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe: {tcpSocket: {port: http}}
          lifecycle:
            preStop: {exec: {command: [sleep, "5"]}}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: configuration, mountPath: /etc/pagemill}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: configuration, configMap: {name: front}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: front
spec:
  selector: {app: front}
  ports:
    - {name: http, port: 80, targetPort: http}
