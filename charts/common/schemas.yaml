# Each chart's values.schema.json has the properties of common and its own. `make generate`
# closes every object that has properties, so that a misspelt value is refused. Helm drops a value that is
# null or left blank, default and all, so it also requires each one that the templates cannot do without.
common:
  global: {type: object}
  image:
    properties:
      repository: {type: string, minLength: 1}
      tag: {type: string}
      digest: {type: string, pattern: '^(sha256:[0-9a-f]{64})?$'}
      pullPolicy: {enum: [Always, IfNotPresent, Never]}
  imagePullSecrets: &named {type: array, items: {type: object, required: [name]}}
  replicas: {type: integer, minimum: 0}
  podDisruptionBudget:
    properties:
      enabled: {type: boolean}
  resources: {type: object}
  log:
    properties:
      format: {enum: [text, json]}
      verbosity: {type: integer, minimum: 0, maximum: 10}
  metrics:
    properties:
      port: &port {type: integer, minimum: 1024, maximum: 65535}
  health:
    properties:
      port: *port
  prometheus:
    properties:
      address: {type: string, pattern: '^(https?://.+)?$'}
      namespaceLabel: &label {type: string, pattern: '^\S*$'}
      namespaces: {type: array, items: &namespace {type: string, pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$'}}
      sigv4Region: {type: string, pattern: '^[a-z0-9-]*$'}
      sources:
        type: array
        items:
          type: object
          required: [name, address]
          # Not properties, which would close it to the fields of http_config.
          patternProperties:
            ^namespaceLabel$: *label
            ^namespaces$: {type: array, minItems: 1, items: *namespace}
            ^sigv4$: {type: object}
      secrets: {type: array, items: {type: string, pattern: '^[a-z0-9][a-z0-9.-]*$'}}
  monitoring:
    properties:
      podMonitor: {type: boolean}
      prometheusRule: {type: boolean}
      labels: &strings {type: object, additionalProperties: {type: string}}
  serviceAccount:
    properties:
      annotations: *strings
  podLabels: *strings
  podAnnotations: *strings
  priorityClassName: {type: string}
  nodeSelector: *strings
  tolerations: &objects {type: array, items: {type: object}}
  affinity: {type: object}
  topologySpreadConstraints: *objects
  extraArgs: {type: array, items: {type: string}}
  extraEnv: *named
  extraVolumes: *named
  extraVolumeMounts: *named

hub:
  heartbeatTimeout: {type: string, pattern: '^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$'}
  clusterAPI:
    properties:
      enabled: {type: boolean}
      installAgents:
        properties:
          advertiseURL: {type: string, pattern: '^(https://.+)?$'}
          caSecret: {type: string}
          image: {type: string}
          namespaces: {type: array, uniqueItems: true, items: {type: string, minLength: 1}}

agent:
  hub:
    properties:
      kubeconfigSecret: {type: string}
      kubeconfigKey: {type: string, minLength: 1}
      allowedNamespaces: {type: array, minItems: 1, items: {type: string, pattern: '^[a-z0-9*]([a-z0-9*-]*[a-z0-9*])?$'}}
  plugins:
    properties:
      enabled: {type: boolean}
      extra:
        type: array
        items:
          required: [name, image, path]
          properties:
            name: {type: string, pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$', maxLength: 56}
            image: {type: string, minLength: 1}
            path: {type: string, pattern: ^/}
  webhook:
    properties:
      port: *port
  hostNetwork: {type: boolean}
  partitionPercentLimit: {type: integer, minimum: 0, maximum: 100}
  customKinds:
    type: array
    items:
      required: [group, resources]
      properties:
        group: {type: string, pattern: '^[a-z0-9.-]*$'}
        resources: {type: array, minItems: 1, items: {type: string, pattern: '^[a-z0-9-]+(/[a-z]+)?$'}}
        extraVerbs: {type: array, items: {enum: [create, update, delete]}}
