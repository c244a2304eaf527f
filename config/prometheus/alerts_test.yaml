# Run by `make test-alerts`.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
- name: an approval is awaited, through a change of leader
  interval: 1m
  input_series:
  - series: fleetroll_release_status{kind="FleetRollout", namespace="shop", name="web", phase="Paused", reason="AwaitingApproval", wave="canary", step="1", instance="a", pod="a"}
    values: 1 1 1 stale
  - series: fleetroll_release_status{kind="FleetRollout", namespace="shop", name="web", phase="Paused", reason="AwaitingApproval", wave="canary", step="1", instance="b", pod="b"}
    values: _ _ _ 1 1 1 1 stale
  - series: fleetroll_release_status{kind="Rollout", namespace="shop", name="web", phase="Progressing", reason="AwaitingGrant", step="1"}
    values: 1+0x10
  alert_rule_test:
  - {eval_time: 4m, alertname: FleetrollApprovalAwaited, exp_alerts: []}
  - eval_time: 5m
    alertname: FleetrollApprovalAwaited
    exp_alerts:
    - exp_labels: {severity: info, kind: FleetRollout, namespace: shop, name: web, phase: Paused, reason: AwaitingApproval, wave: canary, step: "1"}
      exp_annotations:
        summary: FleetRollout shop/web waits for approval.
        description: "Run: kubectl fleetroll approve web -n shop"
  - {eval_time: 7m, alertname: FleetrollApprovalAwaited, exp_alerts: []}

- name: a rollback fires for half an hour, and a restart does not
  interval: 1m
  input_series:
  - series: fleetroll_release_rollbacks_total{kind="Rollout", namespace="shop", name="web", instance="a"}
    values: 0+0x4 1+0x40 0+0x10
  alert_rule_test:
  - {eval_time: 4m, alertname: FleetrollRolledBack, exp_alerts: []}
  - eval_time: 5m
    alertname: FleetrollRolledBack
    exp_alerts:
    - exp_labels: {severity: warning, kind: Rollout, namespace: shop, name: web}
      exp_annotations:
        summary: Rollout shop/web was rolled back.
        description: &status "For the cause, run: kubectl fleetroll status web -n shop"
  - {eval_time: 36m, alertname: FleetrollRolledBack, exp_alerts: []}
  - {eval_time: 50m, alertname: FleetrollRolledBack, exp_alerts: []}

- name: a cluster has diverged, until it has the release again
  interval: 1m
  input_series:
  - {series: 'fleetroll_release_clusters{namespace="shop", name="web", state="diverged", instance="a"}', values: 0 1+0x6 0+0x3}
  - {series: 'fleetroll_release_clusters{namespace="shop", name="web", state="updated", instance="a"}', values: 3 2+0x6 3+0x3}
  alert_rule_test:
  - {eval_time: 5m, alertname: FleetrollClusterDiverged, exp_alerts: []}
  - eval_time: 6m
    alertname: FleetrollClusterDiverged
    exp_alerts:
    - exp_labels: {severity: warning, namespace: shop, name: web}
      exp_annotations:
        summary: FleetRollout shop/web has clusters that hold or run something else than its release.
        description: *status
  - {eval_time: 8m, alertname: FleetrollClusterDiverged, exp_alerts: []}

- name: a failed rollback is stalled, and one that ended well is not
  interval: 1m
  input_series:
  - {series: 'fleetroll_release_status{kind="FleetRollout", namespace="shop", name="web", phase="Failed", reason="RollbackStuck", step="0"}', values: 1+0x10}
  - {series: 'fleetroll_release_stalled{kind="FleetRollout", namespace="shop", name="web"}', values: 1+0x10}
  - {series: 'fleetroll_release_status{kind="FleetRollout", namespace="shop", name="back", phase="RolledBack", reason="ClusterFailed", step="0"}', values: 1+0x10}
  - {series: 'fleetroll_release_stalled{kind="FleetRollout", namespace="shop", name="back"}', values: 1+0x10}
  - {series: 'fleetroll_release_status{kind="Rollout", namespace="shop", name="back", phase="Progressing", reason="Aborted", step="0"}', values: 1+0x10}
  - {series: 'fleetroll_release_stalled{kind="Rollout", namespace="shop", name="back"}', values: 1+0x10}
  - {series: 'fleetroll_release_status{kind="FleetRollout", namespace="shop", name="well", phase="Healthy", reason="Completed", step="0"}', values: 1+0x10}
  - {series: 'fleetroll_release_stalled{kind="FleetRollout", namespace="shop", name="well"}', values: 0+0x10}
  alert_rule_test:
  - {eval_time: 4m, alertname: FleetrollReleaseStalled, exp_alerts: []}
  - eval_time: 5m
    alertname: FleetrollReleaseStalled
    exp_alerts:
    - exp_labels: {severity: warning, kind: FleetRollout, namespace: shop, name: web, phase: Failed, reason: RollbackStuck, step: "0"}
      exp_annotations:
        summary: FleetRollout shop/web cannot go on by itself (RollbackStuck).
        description: *status

- name: a release is stuck only by staying at one step, and not by soaking
  interval: 1m
  input_series:
  - series: fleetroll_release_status{kind="FleetRollout", namespace="shop", name="web", phase="Progressing", reason="AwaitingClusters", wave="all", step="1"}
    values: 1+0x19 stale
  - series: fleetroll_release_status{kind="FleetRollout", namespace="shop", name="web", phase="Progressing", reason="AwaitingClusters", wave="all", step="2"}
    values: _x20 1+0x40
  - series: fleetroll_release_status{kind="FleetRollout", namespace="shop", name="slow", phase="Progressing", reason="Soaking", wave="all", step="1"}
    values: 1+0x60
  alert_rule_test:
  - {eval_time: 49m, alertname: FleetrollReleaseStuck, exp_alerts: []}
  - eval_time: 50m
    alertname: FleetrollReleaseStuck
    exp_alerts:
    - exp_labels: {severity: warning, kind: FleetRollout, namespace: shop, name: web, phase: Progressing, reason: AwaitingClusters, wave: all, step: "2"}
      exp_annotations:
        summary: FleetRollout shop/web has not moved for 30 minutes (AwaitingClusters).
        description: *status

- name: a hub that cannot write is stuck, and groups that finish one after another are not
  interval: 1m
  input_series:
  - {series: 'fleetroll_release_status{kind="FleetRollout", namespace="shop", name="web", phase="Healthy", reason="ReconcileFailed", step="0"}', values: 1+0x35}
  - {series: 'fleetroll_release_clusters{namespace="shop", name="web", state="updated"}', values: 3+0x35}
  - {series: 'fleetroll_release_status{kind="FleetRollout", namespace="shop", name="long", phase="Progressing", reason="AwaitingClusters", wave="all", step="1"}', values: 1+0x35}
  - {series: 'fleetroll_release_clusters{namespace="shop", name="long", state="updated"}', values: 0+0x19 1+0x15}
  alert_rule_test:
  - eval_time: 30m
    alertname: FleetrollReleaseStuck
    exp_alerts:
    - exp_labels: {severity: warning, kind: FleetRollout, namespace: shop, name: web, phase: Healthy, reason: ReconcileFailed, step: "0"}
      exp_annotations:
        summary: FleetRollout shop/web has not moved for 30 minutes (ReconcileFailed).
        description: *status

- name: a member is unreachable, and one that is suspended or was away briefly is not
  interval: 1m
  input_series:
  - {series: 'fleetroll_member_unreachable{member="eu-1"}', values: 1+0x15}
  - {series: 'fleetroll_member_unreachable{member="us-1"}', values: 1+0x5 0+0x10}
  - {series: 'fleetroll_member_unreachable{member="ap-1"}', values: 1+0x15}
  - {series: 'fleetroll_member_suspended{member="ap-1"}', values: 1+0x15}
  - {series: 'fleetroll_member_suspended{member="eu-1"}', values: 0+0x15}
  alert_rule_test:
  - eval_time: 10m
    alertname: FleetrollMemberUnreachable
    exp_alerts:
    - exp_labels: {severity: warning, member: eu-1}
      exp_annotations:
        summary: The hub has not heard from eu-1 for 10 minutes.
        description: Its waves may wait for it. The agent's log has the cause.

- name: a credential is expiring when it is both near its end and overdue
  interval: 1m
  input_series:
  # 6 of 30 days are left.
  - {series: 'fleetroll_hub_credential_issue_timestamp_seconds{job="overdue"}', values: -2073600+0x15}
  - {series: 'fleetroll_hub_credential_expiry_timestamp_seconds{job="overdue"}', values: 518400+0x15}
  # A new one, of a hub that grants a day.
  - {series: 'fleetroll_hub_credential_issue_timestamp_seconds{job="capped"}', values: 0+0x15}
  - {series: 'fleetroll_hub_credential_expiry_timestamp_seconds{job="capped"}', values: 86400+0x15}
  # 65 of 365 days are left.
  - {series: 'fleetroll_hub_credential_issue_timestamp_seconds{job="yearly"}', values: -25920000+0x15}
  - {series: 'fleetroll_hub_credential_expiry_timestamp_seconds{job="yearly"}', values: 5616000+0x15}
  alert_rule_test:
  - eval_time: 10m
    alertname: FleetrollCredentialExpiring
    exp_alerts:
    - exp_labels: {severity: warning, job: overdue}
      exp_annotations:
        summary: The agent's credential for the hub is not being renewed.
        description: The agent's log has the cause. Once it has expired, run kubectl fleetroll join again.
