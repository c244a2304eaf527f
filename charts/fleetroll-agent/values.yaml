hub:
  # A Secret in the release's namespace with the file that `kubectl fleetroll join` wrote.
  # Without one, the agent serves its own cluster alone.
  kubeconfigSecret: ""
  kubeconfigKey: kubeconfig
  # The namespaces that the hub may touch, where * is any text. A system namespace is opened only by its full name.
  allowedNamespaces: ["*"]

# What metric gates query.
prometheus:
  # The source named default.
  address: ""
  # The label that limits each query at that address to its own namespace. With "", queries see every series.
  namespaceLabel: namespace
  # The namespaces that may query that address. The default is all.
  namespaces: []
  # The AWS region for which requests to that address are signed, with the pod's credentials.
  sigv4Region: ""
  # The entries of a --prometheus-sources file, each with its own namespaceLabel, namespaces and sigv4.
  sources: []
  # - name: thanos
  #   address: https://thanos-query.monitoring:10902
  #   authorization: {credentials_file: /etc/fleetroll/secrets/thanos/token}
  # Secrets in the release's namespace, each mounted at /etc/fleetroll/secrets/NAME.
  secrets: []

plugins:
  # Run resource plugins, with the rights that the shipped ones need. Whoever may write a Rollout may then run pods.
  enabled: false
  # Further plugins, each a static program that is copied from an image that has cp. Grant their kinds with customKinds.
  extra: []
  # - {name: cronjob, image: registry.example/cronjob-plugin:v1, path: /cronjob}

webhook:
  # The API server must be able to reach the pods on this port.
  port: 9443
# Use the node's network, where the API server cannot reach the pods' own. Each replica then needs a node
# of its own, on which webhook.port, metrics.port and health.port are free.
hostNetwork: false

# The largest percentage of the pods that a partition step with traffic may replace.
partitionPercentLimit: 50

# Further kinds that the agent may get, list, watch and patch: workloads, objects that scripts route by, and what plugins make.
customKinds: []
# - group: example.com
#   resources: [widgets]
#   extraVerbs: [create, delete]   # for the extra canary of the workload type deployment

image:
  repository: ghcr.io/fleetroll/fleetroll-agent
  # The default is the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads, and all serve the webhook.
replicas: 2
podDisruptionBudget:
  enabled: true
resources:
  requests: {cpu: 100m, memory: 128Mi}

log:
  # json or text.
  format: json
  verbosity: 0

metrics:
  port: 8080
health:
  port: 8081

# Objects for the Prometheus operator, and the labels by which it selects them.
monitoring:
  podMonitor: false
  # Both charts have the same alerts, so one Prometheus needs them from only one.
  prometheusRule: false
  labels: {}

serviceAccount:
  annotations: {}
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# The default prefers one replica on a node.
topologySpreadConstraints: []

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
