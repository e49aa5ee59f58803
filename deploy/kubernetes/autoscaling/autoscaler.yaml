apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tagstream-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: tagstream-worker}
  minReplicas: 2
  maxReplicas: 6 # the partitions of `documents`
  metrics:
    - type: Pods
      pods:
        metric: {name: tagstream_consumer_lag_records}
        # What one worker tags in about ten seconds. This suits citations; for PDFs, it is far lower.
        target: {type: AverageValue, averageValue: "100000"}
  behavior: # each change pauses the group for a rebalance
    scaleUp: {stabilizationWindowSeconds: 60}
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
