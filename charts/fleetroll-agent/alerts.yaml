# Alerts on the metrics of the hub and the agents. Each rule drops the labels of the replica that
# was scraped, so that a change of leader does not start its wait anew.
groups:
- name: fleetroll
  rules:
  - alert: FleetrollApprovalAwaited
    expr: max without (instance, pod) (fleetroll_release_status{reason="AwaitingApproval"})
    for: 5m
    labels:
      severity: info
    annotations:
      summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} waits for approval."
      description: "Run: kubectl fleetroll approve {{ $labels.name }} -n {{ $labels.namespace }}"

  - alert: FleetrollRolledBack
    expr: sum without (instance, pod) (increase(fleetroll_release_rollbacks_total[30m])) > 0
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} was rolled back."
      description: "For the cause, run: kubectl fleetroll status {{ $labels.name }} -n {{ $labels.namespace }}"

  # A rollback that has ended well is stalled too, and has the alert above.
  - alert: FleetrollReleaseStalled
    expr: >-
      max without (instance, pod) (fleetroll_release_status{phase!="RolledBack", reason!="Aborted"}
      and ignoring (phase, reason, wave, step) fleetroll_release_stalled == 1)
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} cannot go on by itself ({{ $labels.reason }})."
      description: "For the cause, run: kubectl fleetroll status {{ $labels.name }} -n {{ $labels.namespace }}"

  # Each step is a series of its own, so a long release that moves does not fire. The groups of
  # a wave repeat the same steps, and show that they move by the count of updated clusters.
  - alert: FleetrollReleaseStuck
    expr: >-
      max without (instance, pod) (fleetroll_release_status{phase="RollingBack"} or
      fleetroll_release_status{reason=~"AwaitingClusters|AwaitingChange|AwaitingPods|AnalysisInconclusive|RollingBack|ReconcileFailed"}
      unless ignoring (kind, phase, reason, wave, step, state) changes(fleetroll_release_clusters{state="updated"}[5m]) > 0)
    for: 30m
    labels:
      severity: warning
    annotations:
      summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has not moved for 30 minutes ({{ $labels.reason }})."
      description: "For the cause, run: kubectl fleetroll status {{ $labels.name }} -n {{ $labels.namespace }}"

  - alert: FleetrollClusterDiverged
    expr: max without (instance, pod, state) (fleetroll_release_clusters{state="diverged"}) > 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: "FleetRollout {{ $labels.namespace }}/{{ $labels.name }} has clusters that hold or run something else than its release."
      description: "For the cause, run: kubectl fleetroll status {{ $labels.name }} -n {{ $labels.namespace }}"

  - alert: FleetrollMemberUnreachable
    expr: max without (instance, pod) (fleetroll_member_unreachable == 1 unless fleetroll_member_suspended == 1)
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: "The hub has not heard from {{ $labels.member }} for 10 minutes."
      description: "Its waves may wait for it. The agent's log has the cause."

  # The second clause is for hubs that grant less than a week.
  - alert: FleetrollCredentialExpiring
    expr: >-
      min without (instance, pod) (fleetroll_hub_credential_expiry_timestamp_seconds - time() < 7 * 86400
      < (fleetroll_hub_credential_expiry_timestamp_seconds - fleetroll_hub_credential_issue_timestamp_seconds) / 2)
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: "The agent's credential for the hub is not being renewed."
      description: "The agent's log has the cause. Once it has expired, run kubectl fleetroll join again."
