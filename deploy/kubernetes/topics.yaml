apiVersion: batch/v1
kind: Job
metadata:
  name: tagstream-topics
spec:
  ttlSecondsAfterFinished: 300 # a Job cannot be changed, so it must be gone before an upgrade
  template:
    metadata:
      labels: {app.kubernetes.io/name: tagstream, app.kubernetes.io/component: topics}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service could otherwise set TAGSTREAM_PORT
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: topics
          image: tagstream
          args: [topics]
          envFrom:
            - configMapRef: {name: tagstream}
          env:
            - name: TAGSTREAM_SASL_USERNAME
              valueFrom: {secretKeyRef: {name: tagstream-topics, key: username}}
            - name: TAGSTREAM_SASL_PASSWORD
              valueFrom: {secretKeyRef: {name: tagstream-topics, key: password}}
          resources:
            requests: {cpu: "100m", memory: 256Mi}
            limits: {memory: 512Mi}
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
