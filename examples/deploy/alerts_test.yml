# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 5m

tests:
  - name: a healthy node is quiet, also while the doctor runs
    interval: 5m
    input_series:
      - {series: 'up{job="node", instance="n1"}', values: 1x12}
      - {series: 'ferry_doctor_timestamp_seconds{job="node", instance="n1"}', values: 0x12}
      - {series: 'ferry_doctor_verdict{job="node", instance="n1", verdict="unknown"}', values: 0 0 1 1 1 0x7}
      - {series: 'ferry_doctor_finding{job="node", instance="n1", code="pageable", severity="info"}', values: 1x12}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: a finding alerts at once
    interval: 5m
    input_series:
      - {series: 'ferry_doctor_finding{instance="n1", device="cuda:3", code="case-failed", severity="fail"}', values: 1}
      - {series: 'ferry_doctor_finding{instance="n2", code="device-missing", severity="fail"}', values: 1}
      - {series: 'ferry_doctor_finding{instance="n3", device="cuda:0", code="link-width", severity="warn"}', values: 1}
    alert_rule_test:
      - alertname: FerryGpuFailed
        exp_alerts:
          - exp_labels: {instance: n1, device: 'cuda:3', code: case-failed, severity: critical}
            exp_annotations: {summary: 'n1 fails with case-failed on cuda:3'}
          - exp_labels: {instance: n2, code: device-missing, severity: critical}
            exp_annotations: {summary: n2 fails with device-missing}
      - alertname: FerryGpuInDoubt
        exp_alerts:
          - exp_labels: {instance: n3, device: 'cuda:0', code: link-width, severity: info}
            exp_annotations: {summary: 'n3 warns of link-width on cuda:0'}

  - name: a run that never ends has no verdict
    interval: 5m
    input_series:
      - {series: 'ferry_doctor_verdict{instance="n1", verdict="unknown"}', values: 1x3}
    alert_rule_test:
      - alertname: FerryNoVerdict
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: n1, verdict: unknown, severity: warning}
            exp_annotations: {summary: 'The doctor on n1 crashed, hung or could not judge a GPU'}

  - name: a result is stale after 26 hours, or if it is dated far in the future
    interval: 5m
    input_series:
      - {series: 'ferry_doctor_timestamp_seconds{instance="old"}', values: 0x330}
      - {series: 'ferry_doctor_timestamp_seconds{instance="fresh"}', values: 7200x330}
      - {series: 'ferry_doctor_timestamp_seconds{instance="ahead"}', values: 900000x330}
    alert_rule_test:
      - alertname: FerryResultStale
        eval_time: 27h
        exp_alerts:
          - exp_labels: {instance: old, severity: warning}
            exp_annotations: {summary: The result of old is not from the last 26 hours}
          - exp_labels: {instance: ahead, severity: warning}
            exp_annotations: {summary: The result of ahead is not from the last 26 hours}

  - name: a node that has no file, or is down, is missing
    interval: 5m
    input_series:
      - {series: 'up{job="node", instance="n1"}', values: 1x3}
      - {series: 'up{job="node", instance="n2"}', values: 1x3}
      - {series: 'up{job="node", instance="n3"}', values: 0x3}
      - {series: 'ferry_doctor_timestamp_seconds{job="node", instance="n1"}', values: 0x3}
    alert_rule_test:
      - alertname: FerryResultMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: node, instance: n2, severity: warning}
            exp_annotations: {summary: There is no result from n2}
          - exp_labels: {job: node, instance: n3, severity: warning}
            exp_annotations: {summary: There is no result from n3}

  - name: a job of another name is not taken for health
    interval: 5m
    input_series:
      - {series: 'up{job="exporters", instance="n1"}', values: 1x3}
    alert_rule_test:
      - alertname: FerryResultMissing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: node, severity: warning}
            exp_annotations: {summary: There is no result from any node}
