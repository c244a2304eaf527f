---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: plans.fleetroll.io
spec:
  group: fleetroll.io
  names:
    categories:
    - fleetroll
    kind: Plan
    listKind: PlanList
    plural: plans
    singular: plan
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.release.id
      name: Release
      type: string
    - jsonPath: .spec.attempt
      name: Attempt
      type: string
    - jsonPath: .status.outcome
      name: Outcome
      type: string
    - jsonPath: .status.endTime
      name: Ended
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Plan is one attempt at one release, frozen when it starts. The hub writes it,
          and old Plans are a FleetRollout's history.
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
            description: spec is the attempt. It never changes.
            properties:
              analysis:
                description: analysis is the FleetRollout's spec.analysis.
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
                      description: |-
                        initialDelay is the time from when a step is ready to its first
                        measurement, for pods that warm up. It may be up to 24h. The default is none.
                      maxLength: 32
                      type: string
                    interval:
                      description: interval is the time between measurements, from
                        1s to 24h. A number is in seconds. The default is 30s.
                      maxLength: 32
                      type: string
                    max:
                      description: max is the highest good value, a number with or
                        without quotes. Set min, max or both.
                      maxLength: 32
                      type: string
                    min:
                      description: min is the lowest good value, a number with or
                        without quotes. Set min, max or both.
                      maxLength: 32
                      type: string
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
                x-kubernetes-list-type: atomic
              answers:
                description: answers is the last spec.release that was observed and
                  started, if that is not what this attempt releases.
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
              attempt:
                description: attempt is the random id of this try.
                type: string
              change:
                description: change is set if what is released is another tool's change,
                  which the members hold.
                properties:
                  names:
                    description: |-
                      names are the names of the changes: the workload's rollout id, or else the images that
                      differ from the baseline, without their registries. One of configuration alone has an empty name.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  retry:
                    description: retry is true if the attempt also takes a change
                      that an earlier attempt gave up.
                    type: boolean
                  unnamed:
                    description: |-
                      unnamed is true if the name is not new, and so cannot tell who else will get
                      the change. The attempt then needs an approval, and waits for no cluster to get it.
                    type: boolean
                required:
                - names
                type: object
              earlierChanges:
                additionalProperties:
                  type: string
                description: |-
                  earlierChanges maps clusters to the revision of a change that they held
                  before the attempt began. Such a change starts nothing by itself.
                type: object
              overrides:
                description: overrides are the differences of the clusters that have
                  any.
                items:
                  description: PlannedOverride is what the overrides add up to, for
                    some clusters.
                  properties:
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
                    members:
                      description: members are the clusters' names.
                      items:
                        type: string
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
                  - members
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              release:
                description: release is what is released, with its id filled in.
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
              releaseSerial:
                description: |-
                  releaseSerial orders releases by when they were asked for, also across a restore of the hub. It is the
                  Gate's serial at the first attempt, and a retry or an undo keeps it. No member goes from a release to one with a lower number.
                  It is -1 for the release with which a FleetRollout was restored under a new UID.
                format: int64
                type: integer
              rollout:
                description: rollout is the FleetRollout's spec.rollout, with the
                  progress deadline.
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
                          description: |-
                            initialDelay is the time from when a step is ready to its first
                            measurement, for pods that warm up. It may be up to 24h. The default is none.
                          maxLength: 32
                          type: string
                        interval:
                          description: interval is the time between measurements,
                            from 1s to 24h. A number is in seconds. The default is
                            30s.
                          maxLength: 32
                          type: string
                        max:
                          description: max is the highest good value, a number with
                            or without quotes. Set min, max or both.
                          maxLength: 32
                          type: string
                        min:
                          description: min is the lowest good value, a number with
                            or without quotes. Set min, max or both.
                          maxLength: 32
                          type: string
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
                                      description: duration is the length in seconds,
                                        or a time such as 10m. Unset, the pause lasts
                                        until approval.
                                      format: int32
                                      maximum: 2147483647
                                      minimum: 0
                                      type: integer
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
                                      description: duration is the length in seconds,
                                        or a time such as 10m. Unset, the pause lasts
                                        until approval.
                                      format: int32
                                      maximum: 2147483647
                                      minimum: 0
                                      type: integer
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
              sequence:
                description: sequence orders the Plans of one FleetRollout, from 1.
                format: int64
                type: integer
              undoes:
                description: undoes is set if the attempt only rolls back. It lists
                  the attempts at the release that is undone.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              waves:
                description: waves are the waves, in order. One that matches no cluster
                  has one empty group.
                items:
                  description: PlannedWave is a wave with its clusters.
                  properties:
                    groups:
                      description: |-
                        groups are released one after another. Groups and members are numbered from
                        0 through all waves, and the Gate knows them by those numbers.
                      items:
                        description: Group is a set of clusters that move in lockstep.
                        properties:
                          members:
                            description: members are the clusters' names.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - members
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    maxConcurrent:
                      description: maxConcurrent is the most clusters that may be
                        in flight, or 0 for all.
                      format: int32
                      type: integer
                    maxFailed:
                      description: maxFailed is the number of clusters that may fail.
                      format: int32
                      type: integer
                    maxUnreachable:
                      description: maxUnreachable is the number of clusters that may
                        be left behind.
                      format: int32
                      type: integer
                    name:
                      description: name is the wave's name.
                      type: string
                    pause:
                      description: pause is the rest after the wave.
                      properties:
                        duration:
                          description: duration is the length in seconds, or a time
                            such as 10m. Unset, the pause lasts until approval.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                      type: object
                    steps:
                      description: steps replace those of rollout.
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
                                description: duration is the length in seconds, or
                                  a time such as 10m. Unset, the pause lasts until
                                  approval.
                                format: int32
                                maximum: 2147483647
                                minimum: 0
                                type: integer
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
                      type: array
                      x-kubernetes-list-type: atomic
                    windows:
                      description: windows are the times at which steps may open.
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
                            maxLength: 5
                            pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                            type: string
                          timeZone:
                            description: timeZone is a name from the IANA database,
                              such as Europe/Berlin. The default is UTC.
                            maxLength: 64
                            type: string
                          to:
                            description: to is when it closes, up to 24:00. A time
                              before from is on the next day.
                            maxLength: 5
                            pattern: ^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$
                            type: string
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
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - groups
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            required:
            - attempt
            - release
            - rollout
            - sequence
            - waves
            type: object
            x-kubernetes-validations:
            - message: a Plan is frozen
              rule: self == oldSelf
          status:
            description: status says what was decided, who joined, and how the attempt
              ended.
            properties:
              aheadSerial:
                description: |-
                  aheadSerial is, while the FleetRollout has the reason ClusterAhead, the highest serial that a member has seen. An attempt
                  that starts then is a person's answer to the restore. It counts on from here, so members follow it.
                format: int64
                type: integer
              analysis:
                description: analysis is where the fleet's gates stand.
                properties:
                  absent:
                    description: absent are the clusters that went out of reach before
                      they were ready at the step. The good measurements start anew
                      when one is.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  failure:
                    description: failure says which gate failed, and why. It stays
                      until the attempt has ended and another cluster catches up.
                    type: string
                  gates:
                    description: gates are in the order of the spec.
                    items:
                      description: AnalysisStatus says where a metric gate stands
                        at the current step.
                      properties:
                        failures:
                          description: failures counts the bad measurements at this
                            step.
                          format: int32
                          type: integer
                        hash:
                          description: hash identifies the gate. An edit starts its
                            counts anew.
                          type: string
                        inconclusiveSince:
                          description: |-
                            inconclusiveSince is set while measurements bring no data or errors. The
                            progress deadline counts from it.
                          format: date-time
                          type: string
                        measurements:
                          description: measurements are the last 20, oldest first,
                            those of earlier steps included.
                          items:
                            description: Measurement is one look at a gate's value.
                            properties:
                              outcome:
                                description: outcome is Good, Bad, NoData or Error.
                                  Only the first two are counted.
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
                          description: message says why the last measurement was not
                            good, if it was not.
                          type: string
                        name:
                          description: name is the gate's name.
                          type: string
                        nextTime:
                          description: nextTime is when the next measurement is due.
                          format: date-time
                          type: string
                        phase:
                          description: phase is Pending, Measuring, Inconclusive,
                            Passed or Failed.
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
                  group:
                    description: group is the group that the counts belong to.
                    format: int32
                    type: integer
                  step:
                    description: step is the step of that group.
                    format: int32
                    type: integer
                required:
                - group
                - step
                type: object
              cause:
                description: cause is the failure that rolled the attempt back.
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
              decisions:
                description: decisions are those on this attempt, in the order in
                  which they were taken.
                items:
                  description: TakenDecision is the hub's record of a Decision. It
                    holds even if the Decision is deleted.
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
                      description: refusal says why the Decision had no effect, if
                        it had none.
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
                type: array
                x-kubernetes-list-type: atomic
              endTime:
                description: endTime is when the attempt ended.
                format: date-time
                type: string
              entries:
                description: |-
                  entries are the attempt's transitions and Decisions, in order. They are only ever appended.
                  Past about 300, or fewer long ones, those of the types WaveCompleted, ApprovalNeeded and Blocked are left out.
                items:
                  description: Entry is one transition or Decision of an attempt.
                    The attempt and the number identify it.
                  properties:
                    cause:
                      description: cause is the first cluster that is to blame for
                        those two, if one is.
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
                    decision:
                      description: decision is, for Decided, the Decision's place
                        in decisions, from 1.
                      format: int64
                      type: integer
                    number:
                      description: number counts from 1, with no gap.
                      format: int32
                      type: integer
                    reason:
                      description: reason is the FleetRollout's reason, for Blocked
                        and RollbackStarted.
                      type: string
                    step:
                      description: step is the step that waits, as the FleetRollout's
                        status shows it.
                      format: int32
                      type: integer
                    time:
                      description: time is when the hub recorded it, or for Started
                        when the Plan was created.
                      format: date-time
                      type: string
                    type:
                      description: |-
                        type is Started, WaveCompleted, ApprovalNeeded, Blocked, Decided, RollbackStarted, or an outcome.
                        An undo adds RolledBack after Completed or Partial.
                      type: string
                    wave:
                      description: wave is the wave that completed, or that waits.
                      type: string
                  required:
                  - number
                  - time
                  - type
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              failed:
                description: failed are the clusters that failed in an attempt that
                  succeeded.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              lateOverrides:
                description: lateOverrides are the differences of late joiners.
                items:
                  description: PlannedOverride is what the overrides add up to, for
                    some clusters.
                  properties:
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
                    members:
                      description: members are the clusters' names.
                      items:
                        type: string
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
                  - members
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              lateWaves:
                description: lateWaves are the late joiners' waves that the spec lacks.
                  They have no groups.
                items:
                  description: PlannedWave is a wave with its clusters.
                  properties:
                    groups:
                      description: |-
                        groups are released one after another. Groups and members are numbered from
                        0 through all waves, and the Gate knows them by those numbers.
                      items:
                        description: Group is a set of clusters that move in lockstep.
                        properties:
                          members:
                            description: members are the clusters' names.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - members
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    maxConcurrent:
                      description: maxConcurrent is the most clusters that may be
                        in flight, or 0 for all.
                      format: int32
                      type: integer
                    maxFailed:
                      description: maxFailed is the number of clusters that may fail.
                      format: int32
                      type: integer
                    maxUnreachable:
                      description: maxUnreachable is the number of clusters that may
                        be left behind.
                      format: int32
                      type: integer
                    name:
                      description: name is the wave's name.
                      type: string
                    pause:
                      description: pause is the rest after the wave.
                      properties:
                        duration:
                          description: duration is the length in seconds, or a time
                            such as 10m. Unset, the pause lasts until approval.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                      type: object
                    steps:
                      description: steps replace those of rollout.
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
                                description: duration is the length in seconds, or
                                  a time such as 10m. Unset, the pause lasts until
                                  approval.
                                format: int32
                                maximum: 2147483647
                                minimum: 0
                                type: integer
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
                      type: array
                      x-kubernetes-list-type: atomic
                    windows:
                      description: windows are the times at which steps may open.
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
                            maxLength: 5
                            pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                            type: string
                          timeZone:
                            description: timeZone is a name from the IANA database,
                              such as Europe/Berlin. The default is UTC.
                            maxLength: 64
                            type: string
                          to:
                            description: to is when it closes, up to 24:00. A time
                              before from is on the next day.
                            maxLength: 5
                            pattern: ^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$
                            type: string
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
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - groups
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              latecomers:
                description: |-
                  latecomers are the late joiners: clusters that were selected after the attempt began. They
                  are numbered on from the members of the groups.
                items:
                  description: 'Latecomer is a late joiner: a cluster that was selected
                    after its attempt began.'
                  properties:
                    cluster:
                      description: cluster is the member's name.
                      type: string
                    wave:
                      description: wave is the name of its wave.
                      type: string
                  required:
                  - cluster
                  - wave
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              opened:
                description: opened is, in an attempt that was rolled back or superseded,
                  the number of groups that had a step opened.
                format: int32
                type: integer
              outcome:
                description: |-
                  outcome is unset while the attempt runs. Partial means that it ended without some clusters,
                  Failed that some cluster could not roll back, and Superseded that a newer attempt took over.
                enum:
                - Completed
                - Partial
                - RolledBack
                - Failed
                - Superseded
                type: string
              skipped:
                description: skipped are the clusters that Decisions have left out.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
