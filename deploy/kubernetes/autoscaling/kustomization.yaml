# Scales the workers on their lag. docs/operations.md says what it needs.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - autoscaler.yaml
patches:
  - target: {kind: Deployment, name: tagstream-worker}
    patch: '[{"op": "remove", "path": "/spec/replicas"}]' # or each apply would undo the scaling
