# Checks one node. envsubst fills in NODE, GPUS and IMAGE.
apiVersion: batch/v1
kind: Job
metadata:
  name: ferry-${NODE}
  labels: {app: ferry-doctor}
spec:
  backoffLimit: 0  # a second try must not clear a failure
  activeDeadlineSeconds: 3600  # includes the wait for the GPUs
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # With nodeName, a busy node would reject the pod. This way it waits until every GPU is free.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields:
                  - {key: metadata.name, operator: In, values: ["${NODE}"]}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: doctor
          image: "${IMAGE}"
          args: [doctor, --expect-devices, "${GPUS}"]
          env:
            - {name: FERRY_HOST, value: "${NODE}"}
          resources:
            limits:
              nvidia.com/gpu: "${GPUS}"
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
