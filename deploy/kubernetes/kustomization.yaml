# Set the image and the broker, and create the Secrets that docs/operations.md lists.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - topics.yaml # leave it out if a platform team provides the topics
  - worker.yaml
  - trainer.yaml
  - console.yaml
# components: [autoscaling]
images:
  - {name: tagstream, newName: registry.example.com/tagstream, newTag: 0.1.0}
configMapGenerator:
  - name: tagstream
    literals:
      - TAGSTREAM_BROKER=kafka.example.com:9093
      - TAGSTREAM_PREFIX=tagstream.
      - TAGSTREAM_SASL_MECHANISM=SCRAM-SHA-512
      - TAGSTREAM_TLS_CA=/etc/kafka-ca/ca.crt
