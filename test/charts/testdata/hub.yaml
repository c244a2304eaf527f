heartbeatTimeout: 30s
clusterAPI:
  enabled: true
  installAgents:
    advertiseURL: https://127.0.0.1:1
    caSecret: hub-ca
    namespaces: [default]
prometheus:
  sources: [{name: default, address: "http://127.0.0.1:1", namespaceLabel: "", namespaces: [ops]}]
