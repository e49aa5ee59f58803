apiVersion: apps/v1
kind: Deployment
metadata:
  name: tagstream-worker
spec:
  replicas: 2 # up to the number of partitions
  selector:
    matchLabels: {app.kubernetes.io/name: tagstream, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tagstream, app.kubernetes.io/component: worker}
    spec:
      terminationGracePeriodSeconds: 20 # over the 15 s that the process allows itself
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service could otherwise set TAGSTREAM_PORT
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: tagstream
          args: [worker, --host=0.0.0.0, --port=9464]
          envFrom:
            - configMapRef: {name: tagstream}
          env:
            - name: TAGSTREAM_SASL_USERNAME
              valueFrom: {secretKeyRef: {name: tagstream-worker, key: username}}
            - name: TAGSTREAM_SASL_PASSWORD
              valueFrom: {secretKeyRef: {name: tagstream-worker, key: password}}
          ports:
            - {name: http, containerPort: 9464}
          startupProbe: # long enough to compile the kernels again, on another kind of processor
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: kafka-ca, mountPath: /etc/kafka-ca, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: kafka-ca, secret: {secretName: tagstream-kafka-ca}}
---
# The trainer and the console have one pod each, so a budget for them would only block a drain.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tagstream-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # with Kafka away no worker is ready, and nodes must still drain
  selector:
    matchLabels: {app.kubernetes.io/name: tagstream, app.kubernetes.io/component: worker}
