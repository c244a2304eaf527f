---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fleetrollouts.fleetroll.io
spec:
  group: fleetroll.io
  names:
    categories:
    - fleetroll
    kind: FleetRollout
    listKind: FleetRolloutList
    plural: fleetrollouts
    singular: fleetrollout
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.release
      name: Release
      type: string
    - jsonPath: .status.wave
      name: Wave
      type: string
    - jsonPath: .status.step
      name: Step
      type: integer
    - jsonPath: .status.clusters.updated
      name: Updated
      type: integer
    - jsonPath: .status.clusters.total
      name: Clusters
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          FleetRollout releases one workload across clusters, wave by wave and step by
          step. It acts in the namespace of the same name in each member.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              spec says what to release, where and how. A release freezes all of it but paused,
              onFailure, onMissingWorkload and expectedRelease: other edits apply from the next release or retry.
            properties:
              analysis:
                description: |-
                  analysis lists metric gates over a whole wave. They run at every step, and
                  during the wave's pause. Those that each cluster judges alone go in rollout.
                items:
                  description: Analysis is a metric gate over many clusters at once.
                  properties:
                    failureLimit:
                      description: failureLimit is the number of bad measurements
                        that each step tolerates. The default is none.
                      format: int32
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    initialDelay:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        initialDelay is the time from when a step is ready to its first
                        measurement, for pods that warm up. It may be up to 24h. The default is none.
                      maxLength: 32
                      maximum: 2147483647
                      minimum: 0
                      x-kubernetes-int-or-string: true
                    interval:
                      anyOf:
                      - type: integer
                      - type: string
                      description: interval is the time between measurements, from
                        1s to 24h. A number is in seconds. The default is 30s.
                      maxLength: 32
                      maximum: 2147483647
                      minimum: 0
                      x-kubernetes-int-or-string: true
                    max:
                      description: max is the highest good value, a number with or
                        without quotes. Set min, max or both.
                      maxItems: 0
                      maxLength: 32
                      maxProperties: 0
                      x-kubernetes-preserve-unknown-fields: true
                    min:
                      description: min is the lowest good value, a number with or
                        without quotes. Set min, max or both.
                      maxItems: 0
                      maxLength: 32
                      maxProperties: 0
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: name tells the gate from the others in status and
                        messages.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                    query:
                      description: |-
                        query is PromQL for one of the hub's sources. It may name {{.Namespace}},
                        {{.Name}}, {{.Workload}}, {{.Release}}, {{.Wave}} and {{.Clusters}}.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    ratio:
                      description: |-
                        ratio is measured by each cluster on a source of its own, and judged as the sum of bad
                        over the sum of total. Its queries have the variables of a Rollout's.
                      properties:
                        bad:
                          description: bad is PromQL for a count, such as that of
                            the requests which failed lately.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        minTotal:
                          description: minTotal is the least sum of totals that is
                            judged. Less is no data.
                          format: int64
                          minimum: 1
                          type: integer
                        total:
                          description: total is PromQL for the count that bad is a
                            part of.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      required:
                      - bad
                      - minTotal
                      - total
                      type: object
                    source:
                      description: |-
                        source names a Prometheus that the operator has configured. It is never a
                        URL. The default is the source named default.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                    successes:
                      description: successes is the number of good measurements that
                        each step needs. The default is 3.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of query and ratio
                    rule: has(self.query) != has(self.ratio)
                maxItems: 5
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              clusterSelector:
                description: clusterSelector selects the members, by the labels of
                  their FleetClusters. {} selects every cluster.
                properties:
                  matchExpressions:
                    description: matchExpressions are requirements that a cluster
                      must meet.
                    items:
                      description: LabelRequirement relates a label to a set of values.
                      properties:
                        key:
                          description: key is the label's key.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: operator says how the label relates to values.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: values are the values for In and NotIn.
                          items:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .values
                        message: In and NotIn need values, and Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      description: LabelValue is the value of a label.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    description: matchLabels are labels that a cluster must have.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a valid label key, such as region
                        or example.com/tier
                      rule: self.all(key, key.indexOf('/') <= 253 && key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
              expectedRelease:
                description: |-
                  expectedRelease names the release that another tool is about to apply. The
                  FleetRollout is not Ready until the clusters run it, so that a pipeline never
                  takes an earlier release's end for its own. It starts and stops nothing.
                maxLength: 128
                pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+:/@]*$
                type: string
              onFailure:
                default: Rollback
                description: |-
                  onFailure says what follows more failures than a wave allows, or a failed gate of
                  analysis. Rollback rolls the fleet back, and Pause stops and waits for a person.
                enum:
                - Pause
                - Rollback
                type: string
              onMissingWorkload:
                description: |-
                  onMissingWorkload says what a cluster without the workload does to its wave.
                  Hold, the default, keeps the wave waiting. Skip goes on without the cluster,
                  which catches up once it has the workload.
                enum:
                - Hold
                - Skip
                type: string
              overrides:
                description: overrides are lasting differences between clusters. Later
                  entries win, field by field.
                items:
                  description: Override is a lasting difference of some clusters from
                    the rest.
                  properties:
                    clusterSelector:
                      description: clusterSelector selects the clusters that differ.
                      properties:
                        matchExpressions:
                          description: matchExpressions are requirements that a cluster
                            must meet.
                          items:
                            description: LabelRequirement relates a label to a set
                              of values.
                            properties:
                              key:
                                description: key is the label's key.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator says how the label relates to
                                  values.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values are the values for In and NotIn.
                                items:
                                  description: LabelValue is the value of a label.
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                  type: string
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .values
                              message: In and NotIn need values, and Exists and DoesNotExist
                                take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                                && size(self.values) > 0)
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels are labels that a cluster must
                            have.
                          maxProperties: 32
                          type: object
                          x-kubernetes-validations:
                          - message: each key must be a valid label key, such as region
                              or example.com/tier
                            rule: self.all(key, key.indexOf('/') <= 253 && key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                    imageRewrites:
                      description: imageRewrites change the images of spec.release.
                        The last that matches an image is applied.
                      items:
                        description: ImageRewrite replaces the start of an image's
                          reference.
                        properties:
                          from:
                            description: from is the prefix to replace.
                            maxLength: 512
                            pattern: ^[!-~]+$
                            type: string
                          to:
                            description: to is what stands in its place.
                            maxLength: 512
                            pattern: ^[!-~]*$
                            type: string
                        required:
                        - from
                        type: object
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-type: atomic
                    progressDeadlineSeconds:
                      description: progressDeadlineSeconds replaces the FleetRollout's.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    trafficRoutings:
                      description: trafficRoutings replace those of spec.rollout.
                      items:
                        description: TrafficRouting names a Service and the routes
                          in front of it.
                        properties:
                          customNetworkRefs:
                            description: customNetworkRefs name Istio's VirtualServices
                              and DestinationRules, or other objects that a script
                              rewrites.
                            items:
                              description: ObjectRef names an object in the Rollout's
                                namespace.
                              properties:
                                apiVersion:
                                  description: apiVersion is the object's group and
                                    version.
                                  maxLength: 317
                                  type: string
                                kind:
                                  description: kind is the object's kind.
                                  maxLength: 63
                                  type: string
                                name:
                                  description: name is the object's name.
                                  maxLength: 253
                                  type: string
                              required:
                              - apiVersion
                              - kind
                              - name
                              type: object
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                          gateway:
                            description: gateway routes through a Gateway API HTTPRoute.
                            properties:
                              httpRouteName:
                                description: httpRouteName is the HTTPRoute's name.
                                  It must be set.
                                maxLength: 253
                                type: string
                            type: object
                          gracePeriodSeconds:
                            description: |-
                              gracePeriodSeconds is the wait after each network change. Set it to the time that
                              your proxies take to follow the API. The default is 3.
                            format: int32
                            maximum: 2147483647
                            minimum: 0
                            type: integer
                          ingress:
                            description: ingress routes through an Ingress.
                            properties:
                              classType:
                                description: |-
                                  classType is the kind of Ingress controller: nginx, which is the default, higress,
                                  mse, aliyun-alb, or one that a script knows.
                                maxLength: 253
                                type: string
                              name:
                                description: name is the Ingress's name.
                                maxLength: 253
                                type: string
                            required:
                            - name
                            type: object
                          service:
                            description: service names the stable Service. Give the
                              routes in front of it in any of ingress, gateway and
                              customNetworkRefs.
                            maxLength: 253
                            type: string
                        required:
                        - service
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    workloadRef:
                      description: workloadRef replaces that of spec.rollout.
                      properties:
                        apiVersion:
                          description: apiVersion is the object's group and version.
                          maxLength: 317
                          type: string
                        kind:
                          description: kind is the object's kind.
                          maxLength: 63
                          type: string
                        name:
                          description: name is the object's name.
                          maxLength: 253
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      type: object
                  required:
                  - clusterSelector
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              paused:
                description: paused opens no further step. It does not stop a rollback.
                type: boolean
              progressDeadlineSeconds:
                default: 600
                description: |-
                  progressDeadlineSeconds is how long a cluster may take to turn ready at a
                  step before it has failed.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              release:
                description: |-
                  release names the images to run. Setting or changing it starts a release.
                  Without it, other tools' changes to the workloads do.
                properties:
                  id:
                    description: |-
                      id names the release. The default is made of the images' tags. New images need
                      a new id. A new id, or naming an earlier release again, is a new release.
                    maxLength: 128
                    pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+:/@]*$
                    type: string
                  images:
                    additionalProperties:
                      description: Image is a reference to a container image.
                      maxLength: 512
                      pattern: ^[!-~]+$
                      type: string
                    description: |-
                      images maps the names of containers and init containers to their images.
                      A FleetRollout must give them, unless it has a resourcePlugin. The release of another tool's change has none.
                    maxProperties: 64
                    minProperties: 1
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .images
                  message: name the images to release
                  reason: FieldValueRequired
                  rule: has(self.images) || has(self.id)
                - fieldPath: .id
                  message: new images need a new id
                  rule: '!has(self.images) || !has(self.id) || !has(oldSelf.id) ||
                    self.id != oldSelf.id || has(oldSelf.images) && self.images ==
                    oldSelf.images'
                - fieldPath: .images
                  message: a container's name has at most 63 characters
                  rule: '!has(self.images) || self.images.all(name, size(name) <=
                    63)'
              rollout:
                description: |-
                  rollout is the spec of the Rollout that each member runs: its strategy and analysis, and either
                  workloadRef or resourcePlugin and template. The plugin cannot change. The workload can be corrected before
                  the first release, or while a blocked cluster keeps a release from beginning, which then needs a retry.
                properties:
                  analysis:
                    description: |-
                      analysis lists metric gates. Each is measured at every step, from when the
                      step is ready until it is left, and must pass before it is left.
                    items:
                      description: Analysis is a query whose value must stay within
                        bounds at every step.
                      properties:
                        failureLimit:
                          description: failureLimit is the number of bad measurements
                            that each step tolerates. The default is none.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        initialDelay:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            initialDelay is the time from when a step is ready to its first
                            measurement, for pods that warm up. It may be up to 24h. The default is none.
                          maxLength: 32
                          maximum: 2147483647
                          minimum: 0
                          x-kubernetes-int-or-string: true
                        interval:
                          anyOf:
                          - type: integer
                          - type: string
                          description: interval is the time between measurements,
                            from 1s to 24h. A number is in seconds. The default is
                            30s.
                          maxLength: 32
                          maximum: 2147483647
                          minimum: 0
                          x-kubernetes-int-or-string: true
                        max:
                          description: max is the highest good value, a number with
                            or without quotes. Set min, max or both.
                          maxItems: 0
                          maxLength: 32
                          maxProperties: 0
                          x-kubernetes-preserve-unknown-fields: true
                        min:
                          description: min is the lowest good value, a number with
                            or without quotes. Set min, max or both.
                          maxItems: 0
                          maxLength: 32
                          maxProperties: 0
                          x-kubernetes-preserve-unknown-fields: true
                        name:
                          description: name tells the gate from the others in status
                            and messages.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        query:
                          description: |-
                            query is PromQL for an instant vector or a scalar. Each series is judged.
                            It may name {{.Namespace}}, {{.Name}}, {{.Workload}}, {{.RolloutID}},
                            {{.PodTemplateHash}} and {{.StableHash}}.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        source:
                          description: |-
                            source names a Prometheus that the operator has configured. It is never a
                            URL. The default is the source named default.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        successes:
                          description: successes is the number of good measurements
                            that each step needs. The default is 3.
                          format: int32
                          maximum: 2147483647
                          minimum: 1
                          type: integer
                      required:
                      - name
                      - query
                      type: object
                    maxItems: 10
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  disabled:
                    description: |-
                      disabled hands the workload back, so that it rolls on to its latest
                      template unless that was aborted, and lets later changes through.
                    type: boolean
                  grant:
                    description: |-
                      grant, when set, paces the Rollout from outside: no release passes it, and
                      step pauses are kept by whoever writes it. The agent sets it on the Rollouts
                      of a FleetRollout.
                    properties:
                      attempt:
                        description: |-
                          attempt names this try at the template. Status echoes it, and a new one
                          starts at step 1.
                        maxLength: 63
                        type: string
                      keepUntil:
                        description: |-
                          keepUntil has no effect. A workload names the template that it keeps out in the annotation
                          rollouts.kruise.io/fleetroll-deferred.
                        format: date-time
                        type: string
                      missingConfig:
                        description: |-
                          missingConfig names a ConfigMap or a Secret that is gone, and that a template
                          needs which the grant's writer may roll back to. Status repeats it.
                        maxLength: 256
                        type: string
                      mode:
                        description: |-
                          mode says what to do with the template. Advance, the default, runs the steps up to the granted
                          one. Abort takes its pods away again. Restore treats it as a revert, which needs no steps.
                        enum:
                        - Advance
                        - Abort
                        - Restore
                        type: string
                      revision:
                        description: revision is the digest of the granted pod template.
                        maxLength: 63
                        type: string
                      step:
                        description: |-
                          step is the last step that may be entered. One more than the number of
                          steps promotes the release.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                    type: object
                  onDelete:
                    description: |-
                      onDelete says what deleting the Rollout does to a held workload. Hold, the default, leaves it held
                      until its owner resumes it. Release hands it back, so that it rolls on to its latest template unless that was aborted.
                      With a resourcePlugin, Release deletes the resource.
                    enum:
                    - Release
                    - Hold
                    type: string
                  onFailure:
                    description: |-
                      onFailure says what follows failing pods, a missed deadline or a failed analysis. Pause, the
                      default, leaves the pods as they are. Rollback returns pods and requests to the stable revision,
                      and is the default for a change that Argo CD has applied together with the Rollout.
                    enum:
                    - Pause
                    - Rollback
                    type: string
                  podHealth:
                    description: podHealth says when new pods fail a step by crashing.
                      They are judged without it too.
                    properties:
                      maxRestarts:
                        description: |-
                          maxRestarts is the number of restarts of one container at which a new pod fails
                          the step, unless the old pods restart as often. The default is 2.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  progressDeadlineSeconds:
                    description: |-
                      progressDeadlineSeconds is how long a step that is not ready may go without
                      progress of its pods, and how long its analysis may be inconclusive. Unset, the
                      release waits for ever, unless its pods crash or cannot start.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  resourcePlugin:
                    description: |-
                      resourcePlugin, in place of workloadRef, names the plugin that makes a
                      resource from the template and owns it.
                    properties:
                      config:
                        description: config holds the plugin's own settings. A change
                          of it applies at once, with no steps.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: name is the program's file name in the agent's
                          plugin folder.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  strategy:
                    description: strategy holds the steps, in exactly one of canary
                      and blueGreen.
                    properties:
                      blueGreen:
                        description: blueGreen keeps every old pod until the last
                          step is left.
                        properties:
                          disableGenerateCanaryService:
                            description: |-
                              disableGenerateCanaryService leaves Services alone, for routers that tell
                              pods apart by their labels.
                            type: boolean
                          failureThreshold:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              failureThreshold is how many new pods of a step may be unready, as a number
                              or a percentage of the new pods, rounded up. The default is none.
                            maxLength: 8
                            x-kubernetes-int-or-string: true
                          steps:
                            description: |-
                              steps run in order and are numbered from 1. There must be at least one.
                              Leaving the last one promotes all remaining pods.
                            items:
                              description: Step is one stage of a release.
                              properties:
                                matches:
                                  description: |-
                                    matches send the requests that meet any of them to the new pods. A request meets
                                    a match if it meets all its parts.
                                  items:
                                    description: RequestMatch is met by a request
                                      that meets all of its parts.
                                    properties:
                                      headers:
                                        description: headers match request headers.
                                        items:
                                          description: ValueMatch matches a header
                                            or a query parameter.
                                          properties:
                                            name:
                                              description: name is the header or parameter.
                                              maxLength: 256
                                              minLength: 1
                                              pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                              type: string
                                            type:
                                              default: Exact
                                              description: type says how the value
                                                is compared.
                                              enum:
                                              - Exact
                                              - RegularExpression
                                              type: string
                                            value:
                                              description: |-
                                                value is what it is compared with: up to 4096 characters for a header, and
                                                1024 for a parameter.
                                              maxLength: 4096
                                              minLength: 1
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        maxItems: 16
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      path:
                                        description: path matches the request's path.
                                        properties:
                                          type:
                                            default: PathPrefix
                                            description: type says how the path is
                                              compared.
                                            enum:
                                            - Exact
                                            - PathPrefix
                                            - RegularExpression
                                            type: string
                                          value:
                                            default: /
                                            description: value is what the path is
                                              compared with.
                                            maxLength: 1024
                                            type: string
                                        type: object
                                      queryParams:
                                        description: queryParams match query parameters.
                                        items:
                                          description: ValueMatch matches a header
                                            or a query parameter.
                                          properties:
                                            name:
                                              description: name is the header or parameter.
                                              maxLength: 256
                                              minLength: 1
                                              pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                              type: string
                                            type:
                                              default: Exact
                                              description: type says how the value
                                                is compared.
                                              enum:
                                              - Exact
                                              - RegularExpression
                                              type: string
                                            value:
                                              description: |-
                                                value is what it is compared with: up to 4096 characters for a header, and
                                                1024 for a parameter.
                                              maxLength: 4096
                                              minLength: 1
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        maxItems: 16
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                    type: object
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-type: atomic
                                pause:
                                  description: |-
                                    pause is the rest once the step is ready. Unset or {}, it waits for approval.
                                    A last canary step of 100% never pauses.
                                  properties:
                                    duration:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: duration is the length in seconds,
                                        or a time such as 10m. Unset, the pause lasts
                                        until approval.
                                      maxLength: 32
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                      x-kubernetes-validations:
                                      - message: write seconds, or a time such as
                                          90s, 10m or 1h30m
                                        rule: type(self) in [int] || matches(self,
                                          '^([0-9]{1,9}|([0-9]{1,5}([.][0-9]+)?h|[0-9]{1,6}([.][0-9]+)?[ms]){1,3})$')
                                  type: object
                                replicas:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: |-
                                    replicas is the total of new pods at this step: a number, or a percentage of
                                    the workload's pods, rounded up. It may not decrease. The default is the step's traffic.
                                  maxLength: 8
                                  x-kubernetes-int-or-string: true
                                requestHeaderModifier:
                                  description: requestHeaderModifier edits the requests
                                    for the new pods.
                                  properties:
                                    add:
                                      description: add appends to headers.
                                      items:
                                        description: Header is an HTTP header.
                                        properties:
                                          name:
                                            description: name is the header's name.
                                            maxLength: 256
                                            minLength: 1
                                            pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                            type: string
                                          value:
                                            description: value is the header's value.
                                            maxLength: 4096
                                            minLength: 1
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      maxItems: 16
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    remove:
                                      description: remove drops headers by name.
                                      items:
                                        type: string
                                      maxItems: 16
                                      type: array
                                      x-kubernetes-list-type: set
                                    set:
                                      description: set replaces headers.
                                      items:
                                        description: Header is an HTTP header.
                                        properties:
                                          name:
                                            description: name is the header's name.
                                            maxLength: 256
                                            minLength: 1
                                            pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                            type: string
                                          value:
                                            description: value is the header's value.
                                            maxLength: 4096
                                            minLength: 1
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      maxItems: 16
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                  type: object
                                traffic:
                                  description: traffic is the percentage of requests
                                    for the new pods, such as "20%". Without routing,
                                    requests follow the pods.
                                  maxLength: 8
                                  type: string
                              type: object
                            maxItems: 50
                            type: array
                            x-kubernetes-list-type: atomic
                          trafficRoutingRef:
                            description: trafficRoutingRef names a TrafficRouting
                              that is shared with other Rollouts.
                            type: string
                          trafficRoutings:
                            description: trafficRoutings are the Services and routes
                              whose traffic follows the steps.
                            items:
                              description: TrafficRouting names a Service and the
                                routes in front of it.
                              properties:
                                customNetworkRefs:
                                  description: customNetworkRefs name Istio's VirtualServices
                                    and DestinationRules, or other objects that a
                                    script rewrites.
                                  items:
                                    description: ObjectRef names an object in the
                                      Rollout's namespace.
                                    properties:
                                      apiVersion:
                                        description: apiVersion is the object's group
                                          and version.
                                        maxLength: 317
                                        type: string
                                      kind:
                                        description: kind is the object's kind.
                                        maxLength: 63
                                        type: string
                                      name:
                                        description: name is the object's name.
                                        maxLength: 253
                                        type: string
                                    required:
                                    - apiVersion
                                    - kind
                                    - name
                                    type: object
                                  maxItems: 32
                                  type: array
                                  x-kubernetes-list-type: atomic
                                gateway:
                                  description: gateway routes through a Gateway API
                                    HTTPRoute.
                                  properties:
                                    httpRouteName:
                                      description: httpRouteName is the HTTPRoute's
                                        name. It must be set.
                                      maxLength: 253
                                      type: string
                                  type: object
                                gracePeriodSeconds:
                                  description: |-
                                    gracePeriodSeconds is the wait after each network change. Set it to the time that
                                    your proxies take to follow the API. The default is 3.
                                  format: int32
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                ingress:
                                  description: ingress routes through an Ingress.
                                  properties:
                                    classType:
                                      description: |-
                                        classType is the kind of Ingress controller: nginx, which is the default, higress,
                                        mse, aliyun-alb, or one that a script knows.
                                      maxLength: 253
                                      type: string
                                    name:
                                      description: name is the Ingress's name.
                                      maxLength: 253
                                      type: string
                                  required:
                                  - name
                                  type: object
                                service:
                                  description: service names the stable Service. Give
                                    the routes in front of it in any of ingress, gateway
                                    and customNetworkRefs.
                                  maxLength: 253
                                  type: string
                              required:
                              - service
                              type: object
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      canary:
                        description: canary replaces old pods step by step, or runs
                          new ones in an extra Deployment.
                        properties:
                          disableGenerateCanaryService:
                            description: |-
                              disableGenerateCanaryService leaves Services alone, for routers that tell
                              pods apart by their labels.
                            type: boolean
                          enableExtraWorkloadForCanary:
                            description: |-
                              enableExtraWorkloadForCanary runs the new pods of a Deployment in a second
                              Deployment, beside all the old ones.
                            type: boolean
                          failureThreshold:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              failureThreshold is how many new pods of a step may be unready, as a number
                              or a percentage of the new pods, rounded up. The default is none.
                            maxLength: 8
                            x-kubernetes-int-or-string: true
                          patchPodTemplateMetadata:
                            description: patchPodTemplateMetadata is merged into the
                              extra Deployment's pod template.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: annotations are set on the pods.
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                description: labels are set on the pods.
                                type: object
                            type: object
                          steps:
                            description: |-
                              steps run in order and are numbered from 1. There must be at least one.
                              Leaving the last one promotes all remaining pods.
                            items:
                              description: Step is one stage of a release.
                              properties:
                                matches:
                                  description: |-
                                    matches send the requests that meet any of them to the new pods. A request meets
                                    a match if it meets all its parts.
                                  items:
                                    description: RequestMatch is met by a request
                                      that meets all of its parts.
                                    properties:
                                      headers:
                                        description: headers match request headers.
                                        items:
                                          description: ValueMatch matches a header
                                            or a query parameter.
                                          properties:
                                            name:
                                              description: name is the header or parameter.
                                              maxLength: 256
                                              minLength: 1
                                              pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                              type: string
                                            type:
                                              default: Exact
                                              description: type says how the value
                                                is compared.
                                              enum:
                                              - Exact
                                              - RegularExpression
                                              type: string
                                            value:
                                              description: |-
                                                value is what it is compared with: up to 4096 characters for a header, and
                                                1024 for a parameter.
                                              maxLength: 4096
                                              minLength: 1
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        maxItems: 16
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      path:
                                        description: path matches the request's path.
                                        properties:
                                          type:
                                            default: PathPrefix
                                            description: type says how the path is
                                              compared.
                                            enum:
                                            - Exact
                                            - PathPrefix
                                            - RegularExpression
                                            type: string
                                          value:
                                            default: /
                                            description: value is what the path is
                                              compared with.
                                            maxLength: 1024
                                            type: string
                                        type: object
                                      queryParams:
                                        description: queryParams match query parameters.
                                        items:
                                          description: ValueMatch matches a header
                                            or a query parameter.
                                          properties:
                                            name:
                                              description: name is the header or parameter.
                                              maxLength: 256
                                              minLength: 1
                                              pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                              type: string
                                            type:
                                              default: Exact
                                              description: type says how the value
                                                is compared.
                                              enum:
                                              - Exact
                                              - RegularExpression
                                              type: string
                                            value:
                                              description: |-
                                                value is what it is compared with: up to 4096 characters for a header, and
                                                1024 for a parameter.
                                              maxLength: 4096
                                              minLength: 1
                                              type: string
                                          required:
                                          - name
                                          - value
                                          type: object
                                        maxItems: 16
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                    type: object
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-type: atomic
                                pause:
                                  description: |-
                                    pause is the rest once the step is ready. Unset or {}, it waits for approval.
                                    A last canary step of 100% never pauses.
                                  properties:
                                    duration:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: duration is the length in seconds,
                                        or a time such as 10m. Unset, the pause lasts
                                        until approval.
                                      maxLength: 32
                                      maximum: 2147483647
                                      minimum: 0
                                      x-kubernetes-int-or-string: true
                                      x-kubernetes-validations:
                                      - message: write seconds, or a time such as
                                          90s, 10m or 1h30m
                                        rule: type(self) in [int] || matches(self,
                                          '^([0-9]{1,9}|([0-9]{1,5}([.][0-9]+)?h|[0-9]{1,6}([.][0-9]+)?[ms]){1,3})$')
                                  type: object
                                replicas:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: |-
                                    replicas is the total of new pods at this step: a number, or a percentage of
                                    the workload's pods, rounded up. It may not decrease. The default is the step's traffic.
                                  maxLength: 8
                                  x-kubernetes-int-or-string: true
                                requestHeaderModifier:
                                  description: requestHeaderModifier edits the requests
                                    for the new pods.
                                  properties:
                                    add:
                                      description: add appends to headers.
                                      items:
                                        description: Header is an HTTP header.
                                        properties:
                                          name:
                                            description: name is the header's name.
                                            maxLength: 256
                                            minLength: 1
                                            pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                            type: string
                                          value:
                                            description: value is the header's value.
                                            maxLength: 4096
                                            minLength: 1
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      maxItems: 16
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    remove:
                                      description: remove drops headers by name.
                                      items:
                                        type: string
                                      maxItems: 16
                                      type: array
                                      x-kubernetes-list-type: set
                                    set:
                                      description: set replaces headers.
                                      items:
                                        description: Header is an HTTP header.
                                        properties:
                                          name:
                                            description: name is the header's name.
                                            maxLength: 256
                                            minLength: 1
                                            pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                            type: string
                                          value:
                                            description: value is the header's value.
                                            maxLength: 4096
                                            minLength: 1
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      maxItems: 16
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                  type: object
                                traffic:
                                  description: traffic is the percentage of requests
                                    for the new pods, such as "20%". Without routing,
                                    requests follow the pods.
                                  maxLength: 8
                                  type: string
                              type: object
                            maxItems: 50
                            type: array
                            x-kubernetes-list-type: atomic
                          trafficRoutingRef:
                            description: trafficRoutingRef names a TrafficRouting
                              that is shared with other Rollouts.
                            type: string
                          trafficRoutings:
                            description: trafficRoutings are the Services and routes
                              whose traffic follows the steps.
                            items:
                              description: TrafficRouting names a Service and the
                                routes in front of it.
                              properties:
                                customNetworkRefs:
                                  description: customNetworkRefs name Istio's VirtualServices
                                    and DestinationRules, or other objects that a
                                    script rewrites.
                                  items:
                                    description: ObjectRef names an object in the
                                      Rollout's namespace.
                                    properties:
                                      apiVersion:
                                        description: apiVersion is the object's group
                                          and version.
                                        maxLength: 317
                                        type: string
                                      kind:
                                        description: kind is the object's kind.
                                        maxLength: 63
                                        type: string
                                      name:
                                        description: name is the object's name.
                                        maxLength: 253
                                        type: string
                                    required:
                                    - apiVersion
                                    - kind
                                    - name
                                    type: object
                                  maxItems: 32
                                  type: array
                                  x-kubernetes-list-type: atomic
                                gateway:
                                  description: gateway routes through a Gateway API
                                    HTTPRoute.
                                  properties:
                                    httpRouteName:
                                      description: httpRouteName is the HTTPRoute's
                                        name. It must be set.
                                      maxLength: 253
                                      type: string
                                  type: object
                                gracePeriodSeconds:
                                  description: |-
                                    gracePeriodSeconds is the wait after each network change. Set it to the time that
                                    your proxies take to follow the API. The default is 3.
                                  format: int32
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                ingress:
                                  description: ingress routes through an Ingress.
                                  properties:
                                    classType:
                                      description: |-
                                        classType is the kind of Ingress controller: nginx, which is the default, higress,
                                        mse, aliyun-alb, or one that a script knows.
                                      maxLength: 253
                                      type: string
                                    name:
                                      description: name is the Ingress's name.
                                      maxLength: 253
                                      type: string
                                  required:
                                  - name
                                  type: object
                                service:
                                  description: service names the stable Service. Give
                                    the routes in front of it in any of ingress, gateway
                                    and customNetworkRefs.
                                  maxLength: 253
                                  type: string
                              required:
                              - service
                              type: object
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      paused:
                        description: paused stops the release after the step in flight.
                          A revert still works.
                        type: boolean
                      trafficRoutingRef:
                        description: trafficRoutingRef names a shared TrafficRouting,
                          if canary or blueGreen names none.
                        type: string
                    type: object
                  template:
                    description: |-
                      template is what the resourcePlugin releases: a pod template, for a plugin
                      that makes pods. Each change of it is a release.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  workloadRef:
                    description: workloadRef names the workload, in the Rollout's
                      namespace.
                    properties:
                      apiVersion:
                        description: apiVersion is the object's group and version.
                        maxLength: 317
                        type: string
                      kind:
                        description: kind is the object's kind.
                        maxLength: 63
                        type: string
                      name:
                        description: name is the object's name.
                        maxLength: 253
                        type: string
                    required:
                    - apiVersion
                    - kind
                    - name
                    type: object
                required:
                - strategy
                type: object
                x-kubernetes-validations:
                - fieldPath: .workloadRef
                  message: name the workload to release
                  reason: FieldValueRequired
                  rule: has(self.workloadRef) || has(self.resourcePlugin)
                - fieldPath: .resourcePlugin
                  message: set resourcePlugin and template together, in place of workloadRef
                  rule: has(self.resourcePlugin) == has(self.template) && !(has(self.resourcePlugin)
                    && has(self.workloadRef))
                - fieldPath: .resourcePlugin.name
                  message: 'the plugin cannot change: create another FleetRollout'
                  reason: FieldValueForbidden
                  rule: has(self.resourcePlugin) == has(oldSelf.resourcePlugin) &&
                    (!has(self.resourcePlugin) || self.resourcePlugin.name == oldSelf.resourcePlugin.name)
                - fieldPath: .workloadRef.kind
                  message: write kind Deployment, StatefulSet or DaemonSet with apiVersion
                    apps/v1, or a custom kind
                  optionalOldSelf: true
                  rule: '!has(self.workloadRef) || (self.workloadRef.apiVersion.startsWith(''apps/'')
                    ? self.workloadRef.kind in [''Deployment'', ''StatefulSet'', ''DaemonSet'']
                    : self.workloadRef.apiVersion.matches(''[.].*/'') && !self.workloadRef.apiVersion.contains(''.k8s.io/''))
                    || oldSelf.hasValue() && has(oldSelf.value().workloadRef) && oldSelf.value().workloadRef
                    == self.workloadRef'
                - fieldPath: .strategy
                  message: set exactly one of canary and blueGreen
                  rule: has(self.strategy.canary) != has(self.strategy.blueGreen)
                - fieldPath: .strategy.canary.steps
                  message: a release needs at least one step
                  rule: '!has(self.strategy.canary) || has(self.strategy.canary.steps)
                    && size(self.strategy.canary.steps) > 0'
                - fieldPath: .strategy.canary.steps
                  message: 'each step needs replicas: an unquoted number from 1, or
                    a percentage from 1% to 100%'
                  rule: '!self.strategy.?canary.steps.hasValue() || self.strategy.canary.steps.all(s,
                    has(s.replicas) ? (type(s.replicas) == int ? s.replicas > 0 :
                    matches(s.replicas, ''^(100|[1-9][0-9]?)%$'')) : has(s.traffic)
                    && s.traffic.matches(''^(100|[1-9][0-9]?)%$''))'
                - fieldPath: .strategy.canary.steps
                  message: 'replicas must not decrease from one step to the next:
                    it is the total of new pods'
                  rule: '!self.strategy.?canary.steps.hasValue() || [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49].map(i,
                    i < size(self.strategy.canary.steps) && has(self.strategy.canary.steps[i-1].replicas)
                    && has(self.strategy.canary.steps[i].replicas), [self.strategy.canary.steps[i-1].replicas,
                    self.strategy.canary.steps[i].replicas]).all(pair, (type(pair[0])
                    in [int]) != (type(pair[1]) in [int]) || (type(pair[0]) in [int]
                    || size(pair[0]) == size(pair[1]) ? pair.isSorted() : size(pair[0])
                    < size(pair[1])))'
                - fieldPath: .strategy.blueGreen.steps
                  message: a release needs at least one step
                  rule: '!has(self.strategy.blueGreen) || has(self.strategy.blueGreen.steps)
                    && size(self.strategy.blueGreen.steps) > 0'
                - fieldPath: .strategy.blueGreen.steps
                  message: 'each step needs replicas: an unquoted number from 1, or
                    a percentage from 1% to 100%'
                  rule: '!self.strategy.?blueGreen.steps.hasValue() || self.strategy.blueGreen.steps.all(s,
                    has(s.replicas) ? (type(s.replicas) == int ? s.replicas > 0 :
                    matches(s.replicas, ''^(100|[1-9][0-9]?)%$'')) : has(s.traffic)
                    && s.traffic.matches(''^(100|[1-9][0-9]?)%$''))'
                - fieldPath: .strategy.blueGreen.steps
                  message: 'replicas must not decrease from one step to the next:
                    it is the total of new pods'
                  rule: '!self.strategy.?blueGreen.steps.hasValue() || [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49].map(i,
                    i < size(self.strategy.blueGreen.steps) && has(self.strategy.blueGreen.steps[i-1].replicas)
                    && has(self.strategy.blueGreen.steps[i].replicas), [self.strategy.blueGreen.steps[i-1].replicas,
                    self.strategy.blueGreen.steps[i].replicas]).all(pair, (type(pair[0])
                    in [int]) != (type(pair[1]) in [int]) || (type(pair[0]) in [int]
                    || size(pair[0]) == size(pair[1]) ? pair.isSorted() : size(pair[0])
                    < size(pair[1])))'
                - fieldPath: .onFailure
                  message: set spec.onFailure instead
                  reason: FieldValueForbidden
                  rule: '!has(self.onFailure)'
                - fieldPath: .progressDeadlineSeconds
                  message: set spec.progressDeadlineSeconds instead
                  reason: FieldValueForbidden
                  rule: '!has(self.progressDeadlineSeconds)'
                - fieldPath: .onDelete
                  message: deleting a FleetRollout always takes back what is in flight
                  reason: FieldValueForbidden
                  rule: '!has(self.onDelete)'
                - fieldPath: .grant
                  message: the hub grants the steps
                  reason: FieldValueForbidden
                  rule: '!has(self.grant)'
                - fieldPath: .disabled
                  message: 'a FleetRollout cannot be disabled: pause or delete it'
                  reason: FieldValueForbidden
                  rule: '!has(self.disabled)'
                - fieldPath: .strategy.paused
                  message: set spec.paused instead
                  reason: FieldValueForbidden
                  rule: '!has(self.strategy.paused)'
                - fieldPath: .strategy.canary.steps
                  message: replicas must be at most 2147483647
                  rule: '!self.strategy.?canary.steps.hasValue() || self.strategy.canary.steps.all(s,
                    !has(s.replicas) || type(s.replicas) != int || s.replicas <= 2147483647)'
                - fieldPath: .strategy.blueGreen.steps
                  message: replicas must be at most 2147483647
                  rule: '!self.strategy.?blueGreen.steps.hasValue() || self.strategy.blueGreen.steps.all(s,
                    !has(s.replicas) || type(s.replicas) != int || s.replicas <= 2147483647)'
                - fieldPath: .strategy.canary.failureThreshold
                  message: must be from 0 to 2147483647
                  rule: '!self.strategy.?canary.failureThreshold.hasValue() || type(self.strategy.canary.failureThreshold)
                    != int || self.strategy.canary.failureThreshold >= 0 && self.strategy.canary.failureThreshold
                    <= 2147483647'
                - fieldPath: .strategy.blueGreen.failureThreshold
                  message: must be from 0 to 2147483647
                  rule: '!self.strategy.?blueGreen.failureThreshold.hasValue() ||
                    type(self.strategy.blueGreen.failureThreshold) != int || self.strategy.blueGreen.failureThreshold
                    >= 0 && self.strategy.blueGreen.failureThreshold <= 2147483647'
              waves:
                description: |-
                  waves are released one after another. A cluster joins the first that
                  matches it. The default is one wave of all clusters, named all.
                items:
                  description: Wave is a set of clusters that is done before the next
                    one is touched.
                  properties:
                    clusterSelector:
                      description: clusterSelector selects the wave's clusters. Unset,
                        it takes all the rest.
                      properties:
                        matchExpressions:
                          description: matchExpressions are requirements that a cluster
                            must meet.
                          items:
                            description: LabelRequirement relates a label to a set
                              of values.
                            properties:
                              key:
                                description: key is the label's key.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: operator says how the label relates to
                                  values.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: values are the values for In and NotIn.
                                items:
                                  description: LabelValue is the value of a label.
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                  type: string
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .values
                              message: In and NotIn need values, and Exists and DoesNotExist
                                take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                                && size(self.values) > 0)
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          description: matchLabels are labels that a cluster must
                            have.
                          maxProperties: 32
                          type: object
                          x-kubernetes-validations:
                          - message: each key must be a valid label key, such as region
                              or example.com/tier
                            rule: self.all(key, key.indexOf('/') <= 253 && key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                    maxConcurrent:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        maxConcurrent cuts the wave into groups of this size, which go one after another by
                        cluster name, each in lockstep. A step's approval holds for the later groups too.
                        A percentage of the wave's clusters rounds up. The default is one group.
                      maxLength: 4
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be an unquoted number from 1, or a percentage
                          from 1% to 100%
                        rule: 'type(self) in [int] ? self > 0 : matches(self, ''^(100|[1-9][0-9]?)%$'')'
                      - message: must be at most 2147483647
                        rule: '!(type(self) in [int]) || self <= 2147483647'
                    maxFailed:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        maxFailed is how many of the wave's clusters may fail before the release
                        does. A percentage rounds down. The default is 0.
                      maxLength: 4
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be an unquoted number from 0, or a percentage
                          from 0% to 100%
                        rule: 'type(self) in [int] ? self >= 0 : matches(self, ''^(100|[1-9]?[0-9])%$'')'
                      - message: must be at most 2147483647
                        rule: '!(type(self) in [int]) || self <= 2147483647'
                    maxUnreachable:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        maxUnreachable is how many of the wave's clusters may be left behind, to catch
                        up or roll back when they return. A percentage rounds down. The default is 0.
                      maxLength: 4
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be an unquoted number from 0, or a percentage
                          from 0% to 100%
                        rule: 'type(self) in [int] ? self >= 0 : matches(self, ''^(100|[1-9]?[0-9])%$'')'
                      - message: must be at most 2147483647
                        rule: '!(type(self) in [int]) || self <= 2147483647'
                    name:
                      description: name names the wave in status and in approvals.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                    pause:
                      description: pause is a rest after the wave. {} waits for approval.
                        The default is none.
                      properties:
                        duration:
                          anyOf:
                          - type: integer
                          - type: string
                          description: duration is the length in seconds, or a time
                            such as 10m. Unset, the pause lasts until approval.
                          maxLength: 32
                          maximum: 2147483647
                          minimum: 0
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: write seconds, or a time such as 90s, 10m or
                              1h30m
                            rule: type(self) in [int] || matches(self, '^([0-9]{1,9}|([0-9]{1,5}([.][0-9]+)?h|[0-9]{1,6}([.][0-9]+)?[ms]){1,3})$')
                      type: object
                    splitBy:
                      description: |-
                        splitBy makes one wave for each value of this label, named NAME-VALUE, with
                        this wave's settings, and budgets and a pause of its own. Clusters without the
                        label come last, in a wave named NAME. If none has it, the spec is invalid.
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      type: string
                    splitOrder:
                      description: splitOrder lists the values that go first. The
                        others follow by name.
                      items:
                        description: LabelValue is the value of a label.
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                        type: string
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: set
                    steps:
                      description: steps replace those of spec.rollout for this wave.
                      items:
                        description: Step is one stage of a release.
                        properties:
                          matches:
                            description: |-
                              matches send the requests that meet any of them to the new pods. A request meets
                              a match if it meets all its parts.
                            items:
                              description: RequestMatch is met by a request that meets
                                all of its parts.
                              properties:
                                headers:
                                  description: headers match request headers.
                                  items:
                                    description: ValueMatch matches a header or a
                                      query parameter.
                                    properties:
                                      name:
                                        description: name is the header or parameter.
                                        maxLength: 256
                                        minLength: 1
                                        pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                        type: string
                                      type:
                                        default: Exact
                                        description: type says how the value is compared.
                                        enum:
                                        - Exact
                                        - RegularExpression
                                        type: string
                                      value:
                                        description: |-
                                          value is what it is compared with: up to 4096 characters for a header, and
                                          1024 for a parameter.
                                        maxLength: 4096
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                path:
                                  description: path matches the request's path.
                                  properties:
                                    type:
                                      default: PathPrefix
                                      description: type says how the path is compared.
                                      enum:
                                      - Exact
                                      - PathPrefix
                                      - RegularExpression
                                      type: string
                                    value:
                                      default: /
                                      description: value is what the path is compared
                                        with.
                                      maxLength: 1024
                                      type: string
                                  type: object
                                queryParams:
                                  description: queryParams match query parameters.
                                  items:
                                    description: ValueMatch matches a header or a
                                      query parameter.
                                    properties:
                                      name:
                                        description: name is the header or parameter.
                                        maxLength: 256
                                        minLength: 1
                                        pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                        type: string
                                      type:
                                        default: Exact
                                        description: type says how the value is compared.
                                        enum:
                                        - Exact
                                        - RegularExpression
                                        type: string
                                      value:
                                        description: |-
                                          value is what it is compared with: up to 4096 characters for a header, and
                                          1024 for a parameter.
                                        maxLength: 4096
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                              type: object
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: atomic
                          pause:
                            description: |-
                              pause is the rest once the step is ready. Unset or {}, it waits for approval.
                              A last canary step of 100% never pauses.
                            properties:
                              duration:
                                anyOf:
                                - type: integer
                                - type: string
                                description: duration is the length in seconds, or
                                  a time such as 10m. Unset, the pause lasts until
                                  approval.
                                maxLength: 32
                                maximum: 2147483647
                                minimum: 0
                                x-kubernetes-int-or-string: true
                                x-kubernetes-validations:
                                - message: write seconds, or a time such as 90s, 10m
                                    or 1h30m
                                  rule: type(self) in [int] || matches(self, '^([0-9]{1,9}|([0-9]{1,5}([.][0-9]+)?h|[0-9]{1,6}([.][0-9]+)?[ms]){1,3})$')
                            type: object
                          replicas:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              replicas is the total of new pods at this step: a number, or a percentage of
                              the workload's pods, rounded up. It may not decrease. The default is the step's traffic.
                            maxLength: 8
                            x-kubernetes-int-or-string: true
                          requestHeaderModifier:
                            description: requestHeaderModifier edits the requests
                              for the new pods.
                            properties:
                              add:
                                description: add appends to headers.
                                items:
                                  description: Header is an HTTP header.
                                  properties:
                                    name:
                                      description: name is the header's name.
                                      maxLength: 256
                                      minLength: 1
                                      pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                      type: string
                                    value:
                                      description: value is the header's value.
                                      maxLength: 4096
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                maxItems: 16
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              remove:
                                description: remove drops headers by name.
                                items:
                                  type: string
                                maxItems: 16
                                type: array
                                x-kubernetes-list-type: set
                              set:
                                description: set replaces headers.
                                items:
                                  description: Header is an HTTP header.
                                  properties:
                                    name:
                                      description: name is the header's name.
                                      maxLength: 256
                                      minLength: 1
                                      pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                      type: string
                                    value:
                                      description: value is the header's value.
                                      maxLength: 4096
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                maxItems: 16
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                            type: object
                          traffic:
                            description: traffic is the percentage of requests for
                              the new pods, such as "20%". Without routing, requests
                              follow the pods.
                            maxLength: 8
                            type: string
                        type: object
                      maxItems: 50
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                      - message: 'each step needs replicas: an unquoted number from
                          1, or a percentage from 1% to 100%'
                        rule: 'self.all(s, has(s.replicas) ? (type(s.replicas) ==
                          int ? s.replicas > 0 : matches(s.replicas, ''^(100|[1-9][0-9]?)%$''))
                          : has(s.traffic) && s.traffic.matches(''^(100|[1-9][0-9]?)%$''))'
                      - message: 'replicas must not decrease from one step to the
                          next: it is the total of new pods'
                        rule: '[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49].map(i,
                          i < size(self) && has(self[i-1].replicas) && has(self[i].replicas),
                          [self[i-1].replicas, self[i].replicas]).all(pair, (type(pair[0])
                          in [int]) != (type(pair[1]) in [int]) || (type(pair[0])
                          in [int] || size(pair[0]) == size(pair[1]) ? pair.isSorted()
                          : size(pair[0]) < size(pair[1])))'
                      - message: replicas must be at most 2147483647
                        rule: self.all(s, !has(s.replicas) || type(s.replicas) !=
                          int || s.replicas <= 2147483647)
                    windows:
                      description: |-
                        windows are the times at which the wave's steps may open. The default is
                        always. They never delay a rollback.
                      items:
                        description: Window is a time of the week, by the wall clock
                          of a time zone.
                        properties:
                          days:
                            description: days are those on which the window opens.
                              The default is every day.
                            items:
                              description: Day is a day of the week.
                              enum:
                              - Mon
                              - Tue
                              - Wed
                              - Thu
                              - Fri
                              - Sat
                              - Sun
                              type: string
                            maxItems: 7
                            type: array
                            x-kubernetes-list-type: set
                          from:
                            description: from is when it opens, such as 9:00 or 17:30.
                            maxLength: 32
                            type: string
                            x-kubernetes-validations:
                            - message: write a time of day from 0:00 to 23:59, such
                                as 9:00 or 17:30
                              rule: matches(self, '^([01]?[0-9]|2[0-3]):[0-5][0-9]$')
                          timeZone:
                            description: timeZone is a name from the IANA database,
                              such as Europe/Berlin. The default is UTC.
                            maxLength: 64
                            type: string
                          to:
                            description: to is when it closes, up to 24:00. A time
                              before from is on the next day.
                            maxLength: 32
                            type: string
                            x-kubernetes-validations:
                            - message: write a time of day from 0:00 to 24:00, such
                                as 9:00 or 17:30
                              rule: matches(self, '^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                        required:
                        - from
                        - to
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .to
                          message: 'must differ from from: a whole day is 00:00 to
                            24:00'
                          rule: self.from != self.to && '0' + self.from != self.to
                            && self.from != '0' + self.to
                      maxItems: 20
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .splitOrder
                    message: splitOrder needs splitBy
                    rule: '!has(self.splitOrder) || has(self.splitBy)'
                maxItems: 50
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - clusterSelector
            - rollout
            type: object
            x-kubernetes-validations:
            - fieldPath: .release.images
              message: name the images to release
              reason: FieldValueRequired
              rule: '!has(self.release) || has(self.release.images) || has(self.rollout.resourcePlugin)'
          status:
            default:
              observedGeneration: -1
            description: status says where the release is.
            properties:
              analysis:
                description: analysis says where the gates of spec.analysis stand,
                  and has their recent values.
                items:
                  description: AnalysisStatus says where a metric gate stands at the
                    current step.
                  properties:
                    failures:
                      description: failures counts the bad measurements at this step.
                      format: int32
                      type: integer
                    hash:
                      description: hash identifies the gate. An edit starts its counts
                        anew.
                      type: string
                    inconclusiveSince:
                      description: |-
                        inconclusiveSince is set while measurements bring no data or errors. The
                        progress deadline counts from it.
                      format: date-time
                      type: string
                    measurements:
                      description: measurements are the last 20, oldest first, those
                        of earlier steps included.
                      items:
                        description: Measurement is one look at a gate's value.
                        properties:
                          outcome:
                            description: outcome is Good, Bad, NoData or Error. Only
                              the first two are counted.
                            type: string
                          step:
                            description: step is the step that it was taken at.
                            format: int32
                            type: integer
                          time:
                            description: time is when it was judged.
                            format: date-time
                            type: string
                          value:
                            description: |-
                              value is a finite number: of several series, the one that did worst. It is
                              unset unless the outcome is Good or Bad.
                            type: string
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    message:
                      description: message says why the last measurement was not good,
                        if it was not.
                      type: string
                    name:
                      description: name is the gate's name.
                      type: string
                    nextTime:
                      description: nextTime is when the next measurement is due.
                      format: date-time
                      type: string
                    phase:
                      description: phase is Pending, Measuring, Inconclusive, Passed
                        or Failed.
                      type: string
                    query:
                      description: query is the query as it is sent.
                      type: string
                    successes:
                      description: successes counts the good measurements at this
                        step.
                      format: int32
                      type: integer
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              attempt:
                description: attempt is the id of the latest try at that release.
                type: string
              blockers:
                description: blockers are the first few clusters that hold things
                  up or have failed.
                items:
                  description: Blocker is a cluster that holds things up or has failed.
                  properties:
                    cluster:
                      description: cluster is the member's name.
                      type: string
                    message:
                      description: message says what is the matter.
                      type: string
                  required:
                  - cluster
                  - message
                  type: object
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
              clusters:
                description: clusters counts the clusters of the release.
                properties:
                  diverged:
                    description: diverged is the number that hold or run something
                      else than the fleet's release.
                    format: int32
                    type: integer
                  failed:
                    description: failed is the number that failed in this attempt.
                    format: int32
                    type: integer
                  skipped:
                    description: 'skipped is the number that are skipped or suspended,
                      or lack the workload under onMissingWorkload: Skip.'
                    format: int32
                    type: integer
                  total:
                    description: total is the number of clusters.
                    format: int32
                    type: integer
                  unreachable:
                    description: unreachable is the number whose agent has stopped
                      renewing its Lease.
                    format: int32
                    type: integer
                  updated:
                    description: updated is the number that run the release on every
                      pod, and have not diverged. Before the first release, it is
                      the number that are adopted, and hold no change.
                    format: int32
                    type: integer
                type: object
              conditions:
                description: conditions are Ready, Reconciling and Stalled, as kstatus
                  reads them, Armed and ConfigMissing.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              containers:
                description: containers names those that the workload has in any cluster.
                  It is unset until one has reported, or if there are too many.
                items:
                  maxLength: 63
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              lastDecision:
                description: lastDecision is the last Decision that was taken or refused.
                  Plans have them all.
                properties:
                  action:
                    description: action is what was decided.
                    enum:
                    - Approve
                    - Pause
                    - Resume
                    - Abort
                    - Retry
                    - Skip
                    - Expedite
                    - Undo
                    type: string
                  by:
                    description: by is who decided.
                    type: string
                  name:
                    description: name is the Decision's name.
                    type: string
                  reason:
                    description: reason is why, in that person's words.
                    type: string
                  refusal:
                    description: refusal says why the Decision had no effect, if it
                      had none.
                    type: string
                  step:
                    description: step is the step of an approval.
                    format: int32
                    type: integer
                  time:
                    description: time is when it was created.
                    format: date-time
                    type: string
                  wave:
                    description: wave is the wave of an approval.
                    type: string
                required:
                - action
                - by
                - name
                - time
                type: object
              message:
                description: message says in a sentence what is awaited.
                type: string
              observedGeneration:
                description: observedGeneration is the last generation that was handled.
                format: int64
                type: integer
              phase:
                description: |-
                  phase sums the release up in a word. Paused means that a person is needed, and
                  Failed that a rollback could not finish.
                enum:
                - Pending
                - Progressing
                - Paused
                - Healthy
                - RollingBack
                - RolledBack
                - Failed
                type: string
              promotion:
                description: promotion is true if step is that one after the last.
                type: boolean
              reason:
                description: reason is the cause of the phase in a word.
                type: string
              release:
                description: release is the id of the latest release.
                type: string
              running:
                description: |-
                  running has the rollout id and the images that every reachable cluster runs, while none holds
                  a change and no release is in flight. It shows that a commit which changes no pod has arrived.
                items:
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              step:
                description: |-
                  step is the step that is open in the wave in flight, from 1. One more than the
                  number of steps is the promotion, and the pause after the wave.
                format: int32
                type: integer
              wave:
                description: wave is the wave in flight.
                type: string
              waves:
                description: waves counts the clusters of each wave. Of very many
                  waves, it has those around the one in flight.
                items:
                  description: WaveStatus counts the clusters of one wave.
                  properties:
                    diverged:
                      description: diverged is the number that hold or run something
                        else than the fleet's release.
                      format: int32
                      type: integer
                    failed:
                      description: failed is the number that failed in this attempt.
                      format: int32
                      type: integer
                    name:
                      description: name is the wave's name.
                      type: string
                    skipped:
                      description: 'skipped is the number that are skipped or suspended,
                        or lack the workload under onMissingWorkload: Skip.'
                      format: int32
                      type: integer
                    started:
                      description: started is true once a step has opened to one of
                        its clusters.
                      type: boolean
                    total:
                      description: total is the number of clusters.
                      format: int32
                      type: integer
                    unreachable:
                      description: unreachable is the number whose agent has stopped
                        renewing its Lease.
                      format: int32
                      type: integer
                    updated:
                      description: updated is the number that run the release on every
                        pod, and have not diverged. Before the first release, it is
                        the number that are adopted, and hold no change.
                      format: int32
                      type: integer
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have at most 200 characters
          rule: size(self.metadata.name) <= 200
        - fieldPath: .spec.rollout.workloadRef
          message: 'the workload cannot change once a release has begun: create another
            FleetRollout'
          reason: FieldValueForbidden
          rule: '!has(self.spec.rollout.workloadRef) || !has(oldSelf.spec.rollout.workloadRef)
            || self.spec.rollout.workloadRef == oldSelf.spec.rollout.workloadRef ||
            !oldSelf.?status.?attempt.hasValue() || has(oldSelf.status.phase) && oldSelf.status.phase
            == ''Pending'' && has(oldSelf.status.reason) && oldSelf.status.reason
            == ''ClusterBlocked'''
    served: true
    storage: true
    subresources:
      status: {}
