# How long after its last heartbeat a member counts as unreachable.
heartbeatTimeout: 60s

# What the fleet's own metric gates query.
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

clusterAPI:
  # Make a member of each Cluster that has the label fleetroll.io/join=true.
  enabled: false
  # Install the agent in those that also have fleetroll.io/install-agent=true.
  installAgents:
    # https://HOST:PORT at which members reach this cluster's API server. Setting it turns installing on.
    advertiseURL: ""
    # A Secret whose ca.crt is the authority of that address, if it is not this cluster's own.
    caSecret: ""
    # The default is fleetroll-agent beside the hub's image, with the same tag.
    image: ""
    # The Clusters' namespaces. The hub may read any Secret in them.
    namespaces: []

image:
  repository: ghcr.io/fleetroll/fleetroll-hub
  # The default is the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads.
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
