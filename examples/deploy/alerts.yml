groups:
  - name: ferry
    rules:
      - alert: FerryGpuFailed
        expr: ferry_doctor_finding{severity="fail"}
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} fails with {{ $labels.code }}{{ with $labels.device }} on {{ . }}{{ end }}'

      - alert: FerryGpuInDoubt
        expr: ferry_doctor_finding{severity="warn"}
        labels: {severity: info}
        annotations:
          summary: '{{ $labels.instance }} warns of {{ $labels.code }}{{ with $labels.device }} on {{ . }}{{ end }}'

      # The verdict is also unknown while the doctor runs, so this waits for longer than a run may take.
      - alert: FerryNoVerdict
        expr: ferry_doctor_verdict{verdict="unknown"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The doctor on {{ $labels.instance }} crashed, hung or could not judge a GPU'

      # abs: a result that is dated in the future would otherwise stay fresh.
      - alert: FerryResultStale
        expr: abs(time() - ferry_doctor_timestamp_seconds) > 26 * 3600
        labels: {severity: warning}
        annotations:
          summary: 'The result of {{ $labels.instance }} is not from the last 26 hours'

      # job="node" must select the exporters of the GPU nodes. If it selects none, that fires too.
      - alert: FerryResultMissing
        expr: (up{job="node"} unless on (job, instance) ferry_doctor_timestamp_seconds) or absent(up{job="node"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'There is no result from {{ or $labels.instance "any node" }}'
