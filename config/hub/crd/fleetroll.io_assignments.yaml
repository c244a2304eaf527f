---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: assignments.fleetroll.io
spec:
  group: fleetroll.io
  names:
    kind: Assignment
    listKind: AssignmentList
    plural: assignments
    singular: assignment
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.name
      name: FleetRollout
      type: string
    - jsonPath: .status.attempt
      name: Attempt
      type: string
    - jsonPath: .status.step
      name: Step
      type: integer
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Assignment is one member's part in one FleetRollout. Its name is the
          FleetRollout's UID. The hub writes the spec, in the member's namespace, and the
          agent writes the status.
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
            description: spec says what the member is to run.
            properties:
              allowedRevision:
                description: |-
                  allowedRevision is the member's held template, once the hub has compared that with what earlier waves run.
                  Outside the first group, no other change of another tool is released.
                type: string
              attempt:
                description: |-
                  attempt is the latest attempt, or the one that the member catches up with. It
                  is unset before the first release, and counts only once the Gate names it too.
                type: string
              change:
                description: change is set if the attempt releases another tool's
                  change, which the member holds or will get.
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
              history:
                description: history says how recent attempts ended, oldest first.
                items:
                  description: EndedAttempt says how an attempt ended.
                  properties:
                    attempt:
                      description: attempt is the attempt's id.
                      type: string
                    outcome:
                      description: outcome is how it ended.
                      enum:
                      - Completed
                      - Partial
                      - RolledBack
                      - Failed
                      - Superseded
                      type: string
                  required:
                  - attempt
                  - outcome
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              name:
                description: name is the FleetRollout's name, and the local Rollout's.
                type: string
              namespace:
                description: namespace is the FleetRollout's namespace, and the workload's.
                type: string
              ratios:
                description: ratios are the attempt's pooled gates, which the member
                  measures when the Gate asks.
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
              release:
                description: release is what the attempt releases.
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
                description: releaseSerial is the Plan's.
                format: int64
                type: integer
              reserved:
                description: reserved are the containers whose images spec.release
                  names now. No other tool's change to them is released.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              rollout:
                description: rollout is the local Rollout's spec, with this member's
                  steps and deadline.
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
              seat:
                description: seat is the member's position in the attempt's Plan,
                  if it has one.
                properties:
                  group:
                    description: group is the number of the member's group.
                    format: int32
                    minimum: 0
                    type: integer
                  index:
                    description: index is the number of the member, and of its bit
                      in the Gate.
                    format: int32
                    minimum: 0
                    type: integer
                  latecomer:
                    description: latecomer is the member's number, from 1, among those
                      that joined after the attempt began.
                    format: int32
                    minimum: 0
                    type: integer
                required:
                - group
                - index
                type: object
              suspended:
                description: |-
                  suspended asks the member to forget a failure in this attempt. It is set from
                  when the FleetCluster is suspended until that has ended and the member has answered.
                type: boolean
              withdrawn:
                description: withdrawn asks the agent to take back what is in flight
                  and let go of the workload.
                type: boolean
            required:
            - name
            - namespace
            - rollout
            type: object
          status:
            description: |-
              status is the member's report. It counts only for the generation and the attempt
              that it names, and while the member's Lease is live.
            properties:
              armed:
                description: armed is true once changes to the workload are held.
                type: boolean
              attempt:
                description: attempt is the attempt that the report is about.
                maxLength: 63
                type: string
              attemptRevision:
                description: attemptRevision is the digest of the template that the
                  member's last attempt gave it, until that is rolled back or is the
                  baseline.
                maxLength: 63
                type: string
              baselines:
                description: baselines are the member's last two, newest first. It
                  goes on from them if its own state is deleted.
                items:
                  description: ReportedBaseline is a template that a rollback or an
                    undo returns a member to.
                  properties:
                    attempt:
                      description: attempt is the one that made it the baseline, if
                        any did.
                      maxLength: 63
                      type: string
                    images:
                      description: images is the digest of the images that its last
                        release gave it.
                      maxLength: 63
                      type: string
                    releaseSerial:
                      description: releaseSerial is that attempt's.
                      format: int64
                      type: integer
                    template:
                      description: template is its digest.
                      maxLength: 63
                      type: string
                  required:
                  - template
                  type: object
                maxItems: 2
                type: array
                x-kubernetes-list-type: atomic
              behind:
                description: behind is true if the member has not finished the last
                  attempt that succeeded.
                type: boolean
              change:
                description: change is the held change, if it awaits an attempt.
                properties:
                  amends:
                    description: amends is true if it has taken the place of the change
                      that the latest attempt releases.
                    type: boolean
                  name:
                    description: name is the change's name.
                    maxLength: 128
                    pattern: ^[A-Za-z0-9][-A-Za-z0-9_.+:/@]*$
                    type: string
                  rolling:
                    description: rolling is true if it came before anything could
                      hold it. It then starts no attempt, as its pods may take over
                      at any moment.
                    type: boolean
                type: object
              containers:
                description: containers names those of the workload's template, unless
                  there are too many.
                items:
                  maxLength: 63
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              editedConfig:
                description: editedConfig names the ConfigMaps and Secrets that another
                  tool's change seems to have edited in place.
                maxLength: 256
                type: string
              externalRevision:
                description: externalRevision is the template that another tool wrote,
                  if the attempt releases it or has deferred it.
                maxLength: 63
                type: string
              failure:
                description: failure says why the member failed. It stays for the
                  rest of the attempt.
                maxLength: 256
                type: string
              fields:
                description: fields describes the member's templates, where another
                  tool's changes are released.
                properties:
                  changed:
                    description: changed are the fields that the held change sets
                      or removes.
                    items:
                      description: ChangedField is a field in which a held change
                        differs from the baseline.
                      properties:
                        from:
                          description: from is its digest in the baseline. It is unset
                            for a new field.
                          maxLength: 10
                          type: string
                        image:
                          description: image is true if the change sets a container's
                            image.
                          type: boolean
                        path:
                          description: path names the field, as in spec.containers[app].env[REGION].
                          maxLength: 128
                          type: string
                        to:
                          description: to is its digest in the change. It is unset
                            for a field that is removed.
                          maxLength: 10
                          type: string
                      required:
                      - path
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  held:
                    description: held lists those of another tool's change, while
                      that awaits the comparison.
                    maxLength: 8800
                    type: string
                  previous:
                    description: previous lists those of the baseline before that.
                    maxLength: 8800
                    type: string
                  stable:
                    description: stable lists the digests of the last template that
                      ran on all pods, with spaces between.
                    maxLength: 8800
                    type: string
                  truncated:
                    description: truncated is true if it changes more fields than
                      those.
                    type: boolean
                type: object
              heldRevision:
                description: heldRevision is the digest of a pod template that is
                  held without a grant.
                maxLength: 63
                type: string
              interimRevision:
                description: interimRevision is the digest of a template that has
                  run on all pods since the baseline.
                maxLength: 63
                type: string
              message:
                description: message names what holds the member up, if anything does.
                maxLength: 256
                type: string
              missingConfig:
                description: missingConfig names a ConfigMap or a Secret that is gone,
                  and that a rollback or an undo needs.
                maxLength: 256
                type: string
              notReadySince:
                description: |-
                  notReadySince is when a wait began that the agent's link times against the
                  progress deadline. The local Rollout times the steps themselves.
                format: date-time
                type: string
              observedGeneration:
                description: observedGeneration is the generation that the report
                  answers.
                format: int64
                type: integer
              onBaseline:
                description: onBaseline is true while a rollback would have nothing
                  to do here.
                type: boolean
              reason:
                description: |-
                  reason sets some members apart from others of their state: WorkloadMissing,
                  AwaitingChange, AwaitingComparison, Diverged, BrokeGlass, PauseRestarted or AnalysisInconclusive.
                maxLength: 63
                type: string
              replicas:
                description: replicas is the number of pods that the workload wants.
                format: int32
                minimum: 0
                type: integer
              running:
                description: |-
                  running holds what a name can be made of, for the template that runs: its
                  images, and its rollout id.
                items:
                  maxLength: 128
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              samples:
                description: samples answer the rounds that the Gate names.
                items:
                  description: Sample is a member's part of a pooled ratio.
                  properties:
                    bad:
                      description: bad is the bad count.
                      maxLength: 32
                      type: string
                    error:
                      description: error says why there are no counts.
                      maxLength: 256
                      type: string
                    name:
                      description: name is the gate's name.
                      maxLength: 63
                      type: string
                    round:
                      description: round is the number that the Gate asked with, at
                        one step of one attempt.
                      format: int64
                      type: integer
                    total:
                      description: total is the total count.
                      maxLength: 32
                      type: string
                  required:
                  - name
                  - round
                  type: object
                maxItems: 5
                type: array
                x-kubernetes-list-type: atomic
              serial:
                description: |-
                  serial is, in state Ahead, the highest Gate serial that the member has acted on.
                  It stays for as long as the member then cannot see its workload, or save its record.
                format: int64
                maximum: 1000000000000
                minimum: 0
                type: integer
              state:
                description: state sums the member up in a word.
                enum:
                - Idle
                - Blocked
                - Progressing
                - Ready
                - Done
                - Failed
                - Returning
                - Returned
                - Stuck
                - Ahead
                - Withdrawn
                type: string
              step:
                description: step is the step that the member is at.
                format: int32
                maximum: 51
                minimum: 0
                type: integer
              uncheckedConfig:
                description: uncheckedConfig says why it is not known whether such
                  an object exists.
                maxLength: 256
                type: string
              updatedReadyReplicas:
                description: updatedReadyReplicas is the number of pods of the release
                  that are ready.
                format: int32
                minimum: 0
                type: integer
              updatedReplicas:
                description: updatedReplicas is the number of pods of the release.
                format: int32
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
