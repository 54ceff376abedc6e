apiVersion: apps/v1
kind: Deployment
metadata:
  name: convert
spec:
  selector:
    matchLabels: {app: convert}
  template:
    metadata:
      labels: {app: convert}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: convert
          image: pagemill:1.0.0
          args: [worker, --queues, convert, --metrics-host, 0.0.0.0, --metrics-port, "9470"]
          envFrom:
            - configMapRef: {name: pagemill}
            - secretRef: {name: pagemill-writer}
          ports:
            - {name: http, containerPort: 9470}
          startupProbe: {httpGet: {path: /metrics, port: http}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /metrics, port: http}, timeoutSeconds: 10}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 8Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: home, mountPath: /home/pagemill}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: embed
spec:
  selector:
    matchLabels: {app: embed}
  template:
    metadata:
      labels: {app: embed}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: embed
          image: pagemill:1.0.0
          args: [worker, --queues, embed, --metrics-host, 0.0.0.0, --metrics-port, "9470"]
          envFrom:
            - configMapRef: {name: pagemill}
            - secretRef: {name: pagemill-writer}
          ports:
            - {name: http, containerPort: 9470}
          startupProbe: {httpGet: {path: /metrics, port: http}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /metrics, port: http}, timeoutSeconds: 10}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 3Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: home, mountPath: /home/pagemill}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flower
spec:
  replicas: 1
  selector:
    matchLabels: {app: flower}
  template:
    metadata:
      labels: {app: flower}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: flower
          image: pagemill:1.0.0
          args: [flower, --host, 0.0.0.0]
          envFrom:
            - configMapRef: {name: pagemill}
            - secretRef: {name: pagemill-writer}
          ports:
            - {name: http, containerPort: 5555}
          startupProbe: {httpGet: {path: /healthcheck, port: http}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /healthcheck, port: http}, timeoutSeconds: 10}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: home, mountPath: /home/pagemill}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: flower
spec:
  selector: {app: flower}
  ports:
    - {name: http, port: 5555, targetPort: http}
