---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: rollouts.rollouts.kruise.io
spec:
  group: rollouts.kruise.io
  names:
    kind: Rollout
    listKind: RolloutList
    plural: rollouts
    singular: rollout
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: STATUS
      type: string
    - jsonPath: .status.canaryStatus.currentStepIndex
      name: CANARY_STEP
      type: integer
    - jsonPath: .status.canaryStatus.currentStepState
      name: CANARY_STATE
      type: string
    - jsonPath: .status.message
      name: MESSAGE
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Rollout in v1alpha1 is the older form of the same object as in v1beta1. A Deployment gets an extra
          canary Deployment unless the annotation rollouts.kruise.io/rolling-style says partition.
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
            description: spec says which workload to release, and how.
            properties:
              disabled:
                description: |-
                  disabled hands the workload back, so that it rolls on to its latest
                  template, and lets later changes through.
                type: boolean
              objectRef:
                description: objectRef names what to release.
                properties:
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
                type: object
              rolloutID:
                description: |-
                  rolloutID names the release, unless the workload has the label or the
                  annotation rollouts.kruise.io/rollout-id. Changing it starts no release.
                type: string
              strategy:
                description: strategy holds the steps.
                properties:
                  canary:
                    description: canary holds the steps, in every style.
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
                      patchPodTemplateMetadata:
                        description: patchPodTemplateMetadata is merged into the extra
                          Deployment's pod template.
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
                        description: steps run in order and are numbered from 1. There
                          may be up to 50.
                        items:
                          description: Step is one stage of a release.
                          properties:
                            matches:
                              description: matches send the requests that meet any
                                of them to the new pods.
                              items:
                                description: RequestMatch is met by a request that
                                  has all of its headers.
                                properties:
                                  headers:
                                    description: headers match request headers.
                                    items:
                                      description: ValueMatch matches a header or
                                        a query parameter.
                                      properties:
                                        name:
                                          description: name is the header or parameter.
                                          maxLength: 256
                                          minLength: 1
                                          pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                          type: string
                                        type:
                                          default: Exact
                                          description: type says how the value is
                                            compared.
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
                              description: pause is the rest once the step is ready.
                                Unset, it waits for approval.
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
                                  pattern: ^([0-9]{1,9}|([0-9]{1,5}([.][0-9]+)?h|[0-9]{1,6}([.][0-9]+)?[ms]){1,3})$
                                  x-kubernetes-int-or-string: true
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                replicas is the total of new pods at this step: a number, or a percentage of
                                the workload's pods, rounded up.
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
                            weight:
                              description: |-
                                weight is the percentage of requests for the new pods and, without
                                replicas, the percentage of new pods.
                              format: int32
                              type: integer
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      trafficRoutings:
                        description: trafficRoutings are the Services and routes whose
                          traffic follows the steps.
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
                type: object
            required:
            - strategy
            type: object
          status:
            description: status says where the release is. In this version, a blue-green
              release shows in canaryStatus too.
            properties:
              blueGreenStatus:
                description: blueGreenStatus is the release of a blue-green strategy.
                properties:
                  analysis:
                    description: analysis says where each metric gate stands.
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
                  attempt:
                    description: attempt echoes the attempt of spec.grant once the
                      granted template is being released.
                    type: string
                  awaitedGrant:
                    description: |-
                      awaitedGrant is true when the step turned ready before the next one was
                      granted, so that its pause is kept by the grant's writer.
                    type: boolean
                  bestProgress:
                    description: bestProgress is how far the pods have come while
                      notReadySince is set. Only getting further is progress.
                    properties:
                      abandoned:
                        description: abandoned is the fewest pods that there have
                          been of neither the new nor the stable revision.
                        format: int32
                        type: integer
                      available:
                        description: available is the most new pods that have been
                          available at once.
                        format: int32
                        type: integer
                      outdated:
                        description: outdated is the fewest other pods that there
                          have been.
                        format: int32
                        type: integer
                    type: object
                  currentStepIndex:
                    description: currentStepIndex is the current step, from 1.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  currentStepState:
                    description: |-
                      currentStepState is the stage of the current step: BeforeStepUpgrade, StepUpgrade,
                      StepTrafficRouting, StepPaused, StepReady or Completed, or else Aborting or Aborted.
                      Change StepPaused to StepReady to approve it.
                    type: string
                  exemptReplicas:
                    description: |-
                      exemptReplicas is set in a rollback in batches: the number of pods that never
                      left the revision, and that the steps do not count.
                    format: int32
                    type: integer
                  failure:
                    description: failure says why the release stopped, until it is
                      retried or replaced.
                    properties:
                      aborted:
                        description: aborted is true when the pods are rolled back
                          to the stable revision.
                        type: boolean
                      message:
                        description: message is the cause in a sentence.
                        type: string
                      reason:
                        description: reason is the cause in a word.
                        type: string
                      template:
                        description: template is the digest of the aborted pod template,
                          once the stable one is to take its place in the workload.
                        type: string
                    type: object
                  finalisingStep:
                    description: finalisingStep is the stage after the last step,
                      such as PromoteWorkload. END means that nothing is left to do.
                    type: string
                  interrupted:
                    description: interrupted is true while a step that was ready has
                      lost the readiness that its pause counts.
                    type: boolean
                  interruptedSince:
                    description: interruptedSince is the first of the step's latest
                      series of interruptions, which share one progress deadline.
                    format: date-time
                    type: string
                  lastUpdateTime:
                    description: |-
                      lastUpdateTime is the last transition, or when the pods were ready again after an
                      interruption. A timed pause counts from it.
                    format: date-time
                    type: string
                  message:
                    description: message names what holds the step up, if anything
                      does.
                    type: string
                  nextStepIndex:
                    description: nextStepIndex is the step after this one, or -1.
                      Set it to jump.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  notReadySince:
                    description: |-
                      notReadySince is set while the pods are not as the step wants them. The progress deadline
                      counts from it. It moves up when the pods make progress, and when the agent returns from an outage.
                    format: date-time
                    type: string
                  observedRolloutID:
                    description: observedRolloutID names the release.
                    type: string
                  observedWorkloadGeneration:
                    description: observedWorkloadGeneration is the workload's generation
                      that this status describes.
                    format: int64
                    type: integer
                  podHealth:
                    description: podHealth is what the new pods are judged against.
                    properties:
                      brokenOldPods:
                        description: brokenOldPods is how many old pods were crashing
                          or could not start before any was replaced.
                        format: int32
                        type: integer
                      cannotStartSince:
                        description: cannotStartSince is set while a new pod lacks
                          something that someone must supply, such as its image.
                        format: date-time
                        type: string
                      ignoredExits:
                        additionalProperties:
                          format: int32
                          type: integer
                        description: |-
                          ignoredExits counts the exits of new pods' containers that are not held against
                          the release, by the pod's UID and the container's name.
                        type: object
                      resetTime:
                        description: |-
                          resetTime is when the count of restarts last began anew: at a retry, or because
                          the old pods were crashing too.
                        format: date-time
                        type: string
                      since:
                        description: |-
                          since is when the judging began. A pod that is older, as after an update in
                          place, is judged only by the containers that it has started since.
                        format: date-time
                        type: string
                      usualRestarts:
                        description: usualRestarts is how often a typical old pod
                          restarts within ten minutes.
                        format: int32
                        type: integer
                      usuallyOOMKilled:
                        description: usuallyOOMKilled is true if a typical old pod
                          is killed for memory in that time.
                        type: boolean
                    type: object
                  podTemplateHash:
                    description: podTemplateHash is the revision label value of the
                      new pods.
                    type: string
                  releasedReplicas:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      releasedReplicas is the widest step that was entered. A jump back or an
                      edit of the steps does not take new pods away.
                    x-kubernetes-int-or-string: true
                  resourcePluginStatus:
                    description: resourcePluginStatus holds the resource plugin's
                      latest answers, oldest first.
                    items:
                      description: ResourcePluginStatus is a plugin's latest answer
                        to one operation, at one step of one revision.
                      properties:
                        finishedAt:
                          description: finishedAt is when the phase turned Successful
                            or Failed.
                          format: date-time
                          type: string
                        index:
                          description: index is the step. The promotion is one past
                            the last, and 0 is outside the steps.
                          format: int32
                          type: integer
                        message:
                          description: message says what is awaited, or what went
                            wrong.
                          type: string
                        name:
                          description: name is the plugin's name.
                          type: string
                        operation:
                          description: operation is Create, Update, Rollback or Delete.
                          type: string
                        phase:
                          description: phase is Running, Successful, Failed or Error.
                          type: string
                        revision:
                          description: revision identifies the template.
                          type: string
                        startedAt:
                          description: startedAt is when the plugin first answered.
                          format: date-time
                          type: string
                        status:
                          description: status is the plugin's own. Its next call gets
                            that of the last entry.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  rolloutHash:
                    description: rolloutHash identifies the steps that are being run.
                    type: string
                  stableRevision:
                    description: stableRevision is the revision label value of the
                      old pods.
                    type: string
                  updatedReadyReplicas:
                    description: updatedReadyReplicas is the number of new pods that
                      are ready.
                    format: int32
                    type: integer
                  updatedReplicas:
                    description: updatedReplicas is the number of new pods.
                    format: int32
                    type: integer
                  updatedRevision:
                    description: updatedRevision identifies the revision that is being
                      released.
                    type: string
                type: object
              canaryStatus:
                description: canaryStatus is the release of a canary strategy. If
                  Argo CD tracks the Rollout, it repeats blueGreenStatus too.
                properties:
                  analysis:
                    description: analysis says where each metric gate stands.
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
                  attempt:
                    description: attempt echoes the attempt of spec.grant once the
                      granted template is being released.
                    type: string
                  awaitedGrant:
                    description: |-
                      awaitedGrant is true when the step turned ready before the next one was
                      granted, so that its pause is kept by the grant's writer.
                    type: boolean
                  bestProgress:
                    description: bestProgress is how far the pods have come while
                      notReadySince is set. Only getting further is progress.
                    properties:
                      abandoned:
                        description: abandoned is the fewest pods that there have
                          been of neither the new nor the stable revision.
                        format: int32
                        type: integer
                      available:
                        description: available is the most new pods that have been
                          available at once.
                        format: int32
                        type: integer
                      outdated:
                        description: outdated is the fewest other pods that there
                          have been.
                        format: int32
                        type: integer
                    type: object
                  canaryReadyReplicas:
                    description: canaryReadyReplicas is the number of new pods that
                      are ready.
                    format: int32
                    type: integer
                  canaryReplicas:
                    description: canaryReplicas is the number of new pods.
                    format: int32
                    type: integer
                  canaryRevision:
                    description: canaryRevision identifies the revision that is being
                      released.
                    type: string
                  currentStepIndex:
                    description: currentStepIndex is the current step, from 1.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  currentStepState:
                    description: |-
                      currentStepState is the stage of the current step: BeforeStepUpgrade, StepUpgrade,
                      StepTrafficRouting, StepPaused, StepReady or Completed, or else Aborting or Aborted.
                      Change StepPaused to StepReady to approve it.
                    type: string
                  exemptReplicas:
                    description: |-
                      exemptReplicas is set in a rollback in batches: the number of pods that never
                      left the revision, and that the steps do not count.
                    format: int32
                    type: integer
                  failure:
                    description: failure says why the release stopped, until it is
                      retried or replaced.
                    properties:
                      aborted:
                        description: aborted is true when the pods are rolled back
                          to the stable revision.
                        type: boolean
                      message:
                        description: message is the cause in a sentence.
                        type: string
                      reason:
                        description: reason is the cause in a word.
                        type: string
                      template:
                        description: template is the digest of the aborted pod template,
                          once the stable one is to take its place in the workload.
                        type: string
                    type: object
                  finalisingStep:
                    description: finalisingStep is the stage after the last step,
                      such as PromoteWorkload. END means that nothing is left to do.
                    type: string
                  interrupted:
                    description: interrupted is true while a step that was ready has
                      lost the readiness that its pause counts.
                    type: boolean
                  interruptedSince:
                    description: interruptedSince is the first of the step's latest
                      series of interruptions, which share one progress deadline.
                    format: date-time
                    type: string
                  lastUpdateTime:
                    description: |-
                      lastUpdateTime is the last transition, or when the pods were ready again after an
                      interruption. A timed pause counts from it.
                    format: date-time
                    type: string
                  message:
                    description: message names what holds the step up, if anything
                      does.
                    type: string
                  nextStepIndex:
                    description: nextStepIndex is the step after this one, or -1.
                      Set it to jump.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  notReadySince:
                    description: |-
                      notReadySince is set while the pods are not as the step wants them. The progress deadline
                      counts from it. It moves up when the pods make progress, and when the agent returns from an outage.
                    format: date-time
                    type: string
                  observedRolloutID:
                    description: observedRolloutID names the release.
                    type: string
                  observedWorkloadGeneration:
                    description: observedWorkloadGeneration is the workload's generation
                      that this status describes.
                    format: int64
                    type: integer
                  podHealth:
                    description: podHealth is what the new pods are judged against.
                    properties:
                      brokenOldPods:
                        description: brokenOldPods is how many old pods were crashing
                          or could not start before any was replaced.
                        format: int32
                        type: integer
                      cannotStartSince:
                        description: cannotStartSince is set while a new pod lacks
                          something that someone must supply, such as its image.
                        format: date-time
                        type: string
                      ignoredExits:
                        additionalProperties:
                          format: int32
                          type: integer
                        description: |-
                          ignoredExits counts the exits of new pods' containers that are not held against
                          the release, by the pod's UID and the container's name.
                        type: object
                      resetTime:
                        description: |-
                          resetTime is when the count of restarts last began anew: at a retry, or because
                          the old pods were crashing too.
                        format: date-time
                        type: string
                      since:
                        description: |-
                          since is when the judging began. A pod that is older, as after an update in
                          place, is judged only by the containers that it has started since.
                        format: date-time
                        type: string
                      usualRestarts:
                        description: usualRestarts is how often a typical old pod
                          restarts within ten minutes.
                        format: int32
                        type: integer
                      usuallyOOMKilled:
                        description: usuallyOOMKilled is true if a typical old pod
                          is killed for memory in that time.
                        type: boolean
                    type: object
                  podTemplateHash:
                    description: podTemplateHash is the revision label value of the
                      new pods.
                    type: string
                  releasedReplicas:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      releasedReplicas is the widest step that was entered. A jump back or an
                      edit of the steps does not take new pods away.
                    x-kubernetes-int-or-string: true
                  resourcePluginStatus:
                    description: resourcePluginStatus holds the resource plugin's
                      latest answers, oldest first.
                    items:
                      description: ResourcePluginStatus is a plugin's latest answer
                        to one operation, at one step of one revision.
                      properties:
                        finishedAt:
                          description: finishedAt is when the phase turned Successful
                            or Failed.
                          format: date-time
                          type: string
                        index:
                          description: index is the step. The promotion is one past
                            the last, and 0 is outside the steps.
                          format: int32
                          type: integer
                        message:
                          description: message says what is awaited, or what went
                            wrong.
                          type: string
                        name:
                          description: name is the plugin's name.
                          type: string
                        operation:
                          description: operation is Create, Update, Rollback or Delete.
                          type: string
                        phase:
                          description: phase is Running, Successful, Failed or Error.
                          type: string
                        revision:
                          description: revision identifies the template.
                          type: string
                        startedAt:
                          description: startedAt is when the plugin first answered.
                          format: date-time
                          type: string
                        status:
                          description: status is the plugin's own. Its next call gets
                            that of the last entry.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  rolloutHash:
                    description: rolloutHash identifies the steps that are being run.
                    type: string
                  stableRevision:
                    description: stableRevision is the revision label value of the
                      old pods.
                    type: string
                type: object
              conditions:
                description: |-
                  conditions are Progressing, Succeeded and Terminating, and Ready,
                  Reconciling and Stalled as kstatus reads them. ConfigMissing warns that a rollback would be blocked.
                items:
                  description: |-
                    Condition is one aspect of a Rollout. Unlike metav1.Condition it allows an
                    empty reason, as stored Rollouts have.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is when the status last changed.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: lastUpdateTime is when the status or the reason
                        last changed.
                      format: date-time
                      type: string
                    message:
                      description: message is the cause in a sentence.
                      type: string
                    reason:
                      description: reason is the cause in a word.
                      type: string
                    status:
                      description: status is True, False or Unknown.
                      type: string
                    type:
                      description: type names the condition.
                      type: string
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              currentStepIndex:
                description: currentStepIndex mirrors canaryStatus or blueGreenStatus,
                  and is read-only.
                format: int32
                type: integer
              currentStepState:
                description: currentStepState mirrors canaryStatus or blueGreenStatus,
                  and is read-only.
                type: string
              message:
                description: message says in a sentence what is awaited, and names
                  the pod or object that holds it up.
                type: string
              observedGeneration:
                description: observedGeneration is the last generation that was handled.
                format: int64
                type: integer
              phase:
                description: phase is Initial, Healthy, Progressing, Disabling, Disabled
                  or Terminating.
                type: string
              traffic:
                description: traffic is what the release has set in the network. It
                  is unset when nothing is.
                properties:
                  canary:
                    description: canary is the revision that the canary Services select.
                    type: string
                  inEffectSince:
                    description: inEffectSince is when the last change was first seen
                      in effect. The grace period counts from it.
                    format: date-time
                    type: string
                  pin:
                    description: pin is the revision that the stable Services are
                      narrowed to.
                    type: string
                  revisionLabel:
                    description: revisionLabel is the pod label that pin and canary
                      are values of.
                    type: string
                  split:
                    description: split is what the routes send to the canary.
                    properties:
                      matches:
                        description: matches select the requests for the new pods,
                          and take precedence over weight.
                        items:
                          description: RequestMatch is met by a request that meets
                            all of its parts.
                          properties:
                            headers:
                              description: headers match request headers.
                              items:
                                description: ValueMatch matches a header or a query
                                  parameter.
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
                                description: ValueMatch matches a header or a query
                                  parameter.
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
                        type: array
                        x-kubernetes-list-type: atomic
                      requestHeaderModifier:
                        description: requestHeaderModifier edits the requests for
                          the new pods.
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
                      weight:
                        description: weight is the percentage of requests for the
                          new pods.
                        format: int32
                        type: integer
                    type: object
                  stage:
                    description: |-
                      stage is the last change to the network: SetServices, RouteTraffic, RestoreStableService,
                      FinalisingStepRouteTrafficToStable or RemoveCanaryService.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: STATUS
      type: string
    - jsonPath: .status.currentStepIndex
      name: CANARY_STEP
      type: integer
    - jsonPath: .status.currentStepState
      name: CANARY_STATE
      type: string
    - jsonPath: .status.message
      name: MESSAGE
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Rollout releases each change of one workload in steps.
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
            description: spec says which workload to release, and how.
            properties:
              analysis:
                description: |-
                  analysis lists metric gates. Each is measured at every step, from when the
                  step is ready until it is left, and must pass before it is left.
                items:
                  description: Analysis is a query whose value must stay within bounds
                    at every step.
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
                      description: successes is the number of good measurements that
                        each step needs. The default is 3.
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
                    description: name is the program's file name in the agent's plugin
                      folder.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              strategy:
                description: strategy holds the steps, in exactly one of canary and
                  blueGreen.
                properties:
                  blueGreen:
                    description: blueGreen keeps every old pod until the last step
                      is left.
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
                                description: RequestMatch is met by a request that
                                  meets all of its parts.
                                properties:
                                  headers:
                                    description: headers match request headers.
                                    items:
                                      description: ValueMatch matches a header or
                                        a query parameter.
                                      properties:
                                        name:
                                          description: name is the header or parameter.
                                          maxLength: 256
                                          minLength: 1
                                          pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                          type: string
                                        type:
                                          default: Exact
                                          description: type says how the value is
                                            compared.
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
                                      description: ValueMatch matches a header or
                                        a query parameter.
                                      properties:
                                        name:
                                          description: name is the header or parameter.
                                          maxLength: 256
                                          minLength: 1
                                          pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                          type: string
                                        type:
                                          default: Exact
                                          description: type says how the value is
                                            compared.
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
                                  pattern: ^([0-9]{1,9}|([0-9]{1,5}([.][0-9]+)?h|[0-9]{1,6}([.][0-9]+)?[ms]){1,3})$
                                  x-kubernetes-int-or-string: true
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
                        type: array
                        x-kubernetes-list-type: atomic
                      trafficRoutingRef:
                        description: trafficRoutingRef names a TrafficRouting that
                          is shared with other Rollouts.
                        type: string
                      trafficRoutings:
                        description: trafficRoutings are the Services and routes whose
                          traffic follows the steps.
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
                    description: canary replaces old pods step by step, or runs new
                      ones in an extra Deployment.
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
                        description: patchPodTemplateMetadata is merged into the extra
                          Deployment's pod template.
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
                                description: RequestMatch is met by a request that
                                  meets all of its parts.
                                properties:
                                  headers:
                                    description: headers match request headers.
                                    items:
                                      description: ValueMatch matches a header or
                                        a query parameter.
                                      properties:
                                        name:
                                          description: name is the header or parameter.
                                          maxLength: 256
                                          minLength: 1
                                          pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                          type: string
                                        type:
                                          default: Exact
                                          description: type says how the value is
                                            compared.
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
                                      description: ValueMatch matches a header or
                                        a query parameter.
                                      properties:
                                        name:
                                          description: name is the header or parameter.
                                          maxLength: 256
                                          minLength: 1
                                          pattern: ^[A-Za-z0-9!#$%&'*+\-.^_\x60|~]+$
                                          type: string
                                        type:
                                          default: Exact
                                          description: type says how the value is
                                            compared.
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
                                  pattern: ^([0-9]{1,9}|([0-9]{1,5}([.][0-9]+)?h|[0-9]{1,6}([.][0-9]+)?[ms]){1,3})$
                                  x-kubernetes-int-or-string: true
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
                        type: array
                        x-kubernetes-list-type: atomic
                      trafficRoutingRef:
                        description: trafficRoutingRef names a TrafficRouting that
                          is shared with other Rollouts.
                        type: string
                      trafficRoutings:
                        description: trafficRoutings are the Services and routes whose
                          traffic follows the steps.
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
                description: workloadRef names the workload, in the Rollout's namespace.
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
          status:
            default:
              observedGeneration: -1
            description: status says where the release is.
            properties:
              blueGreenStatus:
                description: blueGreenStatus is the release of a blue-green strategy.
                properties:
                  analysis:
                    description: analysis says where each metric gate stands.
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
                  attempt:
                    description: attempt echoes the attempt of spec.grant once the
                      granted template is being released.
                    type: string
                  awaitedGrant:
                    description: |-
                      awaitedGrant is true when the step turned ready before the next one was
                      granted, so that its pause is kept by the grant's writer.
                    type: boolean
                  bestProgress:
                    description: bestProgress is how far the pods have come while
                      notReadySince is set. Only getting further is progress.
                    properties:
                      abandoned:
                        description: abandoned is the fewest pods that there have
                          been of neither the new nor the stable revision.
                        format: int32
                        type: integer
                      available:
                        description: available is the most new pods that have been
                          available at once.
                        format: int32
                        type: integer
                      outdated:
                        description: outdated is the fewest other pods that there
                          have been.
                        format: int32
                        type: integer
                    type: object
                  currentStepIndex:
                    description: currentStepIndex is the current step, from 1.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  currentStepState:
                    description: |-
                      currentStepState is the stage of the current step: BeforeStepUpgrade, StepUpgrade,
                      StepTrafficRouting, StepPaused, StepReady or Completed, or else Aborting or Aborted.
                      Change StepPaused to StepReady to approve it.
                    type: string
                  exemptReplicas:
                    description: |-
                      exemptReplicas is set in a rollback in batches: the number of pods that never
                      left the revision, and that the steps do not count.
                    format: int32
                    type: integer
                  failure:
                    description: failure says why the release stopped, until it is
                      retried or replaced.
                    properties:
                      aborted:
                        description: aborted is true when the pods are rolled back
                          to the stable revision.
                        type: boolean
                      message:
                        description: message is the cause in a sentence.
                        type: string
                      reason:
                        description: reason is the cause in a word.
                        type: string
                      template:
                        description: template is the digest of the aborted pod template,
                          once the stable one is to take its place in the workload.
                        type: string
                    type: object
                  finalisingStep:
                    description: finalisingStep is the stage after the last step,
                      such as PromoteWorkload. END means that nothing is left to do.
                    type: string
                  interrupted:
                    description: interrupted is true while a step that was ready has
                      lost the readiness that its pause counts.
                    type: boolean
                  interruptedSince:
                    description: interruptedSince is the first of the step's latest
                      series of interruptions, which share one progress deadline.
                    format: date-time
                    type: string
                  lastUpdateTime:
                    description: |-
                      lastUpdateTime is the last transition, or when the pods were ready again after an
                      interruption. A timed pause counts from it.
                    format: date-time
                    type: string
                  message:
                    description: message names what holds the step up, if anything
                      does.
                    type: string
                  nextStepIndex:
                    description: nextStepIndex is the step after this one, or -1.
                      Set it to jump.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  notReadySince:
                    description: |-
                      notReadySince is set while the pods are not as the step wants them. The progress deadline
                      counts from it. It moves up when the pods make progress, and when the agent returns from an outage.
                    format: date-time
                    type: string
                  observedRolloutID:
                    description: observedRolloutID names the release.
                    type: string
                  observedWorkloadGeneration:
                    description: observedWorkloadGeneration is the workload's generation
                      that this status describes.
                    format: int64
                    type: integer
                  podHealth:
                    description: podHealth is what the new pods are judged against.
                    properties:
                      brokenOldPods:
                        description: brokenOldPods is how many old pods were crashing
                          or could not start before any was replaced.
                        format: int32
                        type: integer
                      cannotStartSince:
                        description: cannotStartSince is set while a new pod lacks
                          something that someone must supply, such as its image.
                        format: date-time
                        type: string
                      ignoredExits:
                        additionalProperties:
                          format: int32
                          type: integer
                        description: |-
                          ignoredExits counts the exits of new pods' containers that are not held against
                          the release, by the pod's UID and the container's name.
                        type: object
                      resetTime:
                        description: |-
                          resetTime is when the count of restarts last began anew: at a retry, or because
                          the old pods were crashing too.
                        format: date-time
                        type: string
                      since:
                        description: |-
                          since is when the judging began. A pod that is older, as after an update in
                          place, is judged only by the containers that it has started since.
                        format: date-time
                        type: string
                      usualRestarts:
                        description: usualRestarts is how often a typical old pod
                          restarts within ten minutes.
                        format: int32
                        type: integer
                      usuallyOOMKilled:
                        description: usuallyOOMKilled is true if a typical old pod
                          is killed for memory in that time.
                        type: boolean
                    type: object
                  podTemplateHash:
                    description: podTemplateHash is the revision label value of the
                      new pods.
                    type: string
                  releasedReplicas:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      releasedReplicas is the widest step that was entered. A jump back or an
                      edit of the steps does not take new pods away.
                    x-kubernetes-int-or-string: true
                  resourcePluginStatus:
                    description: resourcePluginStatus holds the resource plugin's
                      latest answers, oldest first.
                    items:
                      description: ResourcePluginStatus is a plugin's latest answer
                        to one operation, at one step of one revision.
                      properties:
                        finishedAt:
                          description: finishedAt is when the phase turned Successful
                            or Failed.
                          format: date-time
                          type: string
                        index:
                          description: index is the step. The promotion is one past
                            the last, and 0 is outside the steps.
                          format: int32
                          type: integer
                        message:
                          description: message says what is awaited, or what went
                            wrong.
                          type: string
                        name:
                          description: name is the plugin's name.
                          type: string
                        operation:
                          description: operation is Create, Update, Rollback or Delete.
                          type: string
                        phase:
                          description: phase is Running, Successful, Failed or Error.
                          type: string
                        revision:
                          description: revision identifies the template.
                          type: string
                        startedAt:
                          description: startedAt is when the plugin first answered.
                          format: date-time
                          type: string
                        status:
                          description: status is the plugin's own. Its next call gets
                            that of the last entry.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  rolloutHash:
                    description: rolloutHash identifies the steps that are being run.
                    type: string
                  stableRevision:
                    description: stableRevision is the revision label value of the
                      old pods.
                    type: string
                  updatedReadyReplicas:
                    description: updatedReadyReplicas is the number of new pods that
                      are ready.
                    format: int32
                    type: integer
                  updatedReplicas:
                    description: updatedReplicas is the number of new pods.
                    format: int32
                    type: integer
                  updatedRevision:
                    description: updatedRevision identifies the revision that is being
                      released.
                    type: string
                type: object
              canaryStatus:
                description: canaryStatus is the release of a canary strategy. If
                  Argo CD tracks the Rollout, it repeats blueGreenStatus too.
                properties:
                  analysis:
                    description: analysis says where each metric gate stands.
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
                  attempt:
                    description: attempt echoes the attempt of spec.grant once the
                      granted template is being released.
                    type: string
                  awaitedGrant:
                    description: |-
                      awaitedGrant is true when the step turned ready before the next one was
                      granted, so that its pause is kept by the grant's writer.
                    type: boolean
                  bestProgress:
                    description: bestProgress is how far the pods have come while
                      notReadySince is set. Only getting further is progress.
                    properties:
                      abandoned:
                        description: abandoned is the fewest pods that there have
                          been of neither the new nor the stable revision.
                        format: int32
                        type: integer
                      available:
                        description: available is the most new pods that have been
                          available at once.
                        format: int32
                        type: integer
                      outdated:
                        description: outdated is the fewest other pods that there
                          have been.
                        format: int32
                        type: integer
                    type: object
                  canaryReadyReplicas:
                    description: canaryReadyReplicas is the number of new pods that
                      are ready.
                    format: int32
                    type: integer
                  canaryReplicas:
                    description: canaryReplicas is the number of new pods.
                    format: int32
                    type: integer
                  canaryRevision:
                    description: canaryRevision identifies the revision that is being
                      released.
                    type: string
                  currentStepIndex:
                    description: currentStepIndex is the current step, from 1.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  currentStepState:
                    description: |-
                      currentStepState is the stage of the current step: BeforeStepUpgrade, StepUpgrade,
                      StepTrafficRouting, StepPaused, StepReady or Completed, or else Aborting or Aborted.
                      Change StepPaused to StepReady to approve it.
                    type: string
                  exemptReplicas:
                    description: |-
                      exemptReplicas is set in a rollback in batches: the number of pods that never
                      left the revision, and that the steps do not count.
                    format: int32
                    type: integer
                  failure:
                    description: failure says why the release stopped, until it is
                      retried or replaced.
                    properties:
                      aborted:
                        description: aborted is true when the pods are rolled back
                          to the stable revision.
                        type: boolean
                      message:
                        description: message is the cause in a sentence.
                        type: string
                      reason:
                        description: reason is the cause in a word.
                        type: string
                      template:
                        description: template is the digest of the aborted pod template,
                          once the stable one is to take its place in the workload.
                        type: string
                    type: object
                  finalisingStep:
                    description: finalisingStep is the stage after the last step,
                      such as PromoteWorkload. END means that nothing is left to do.
                    type: string
                  interrupted:
                    description: interrupted is true while a step that was ready has
                      lost the readiness that its pause counts.
                    type: boolean
                  interruptedSince:
                    description: interruptedSince is the first of the step's latest
                      series of interruptions, which share one progress deadline.
                    format: date-time
                    type: string
                  lastUpdateTime:
                    description: |-
                      lastUpdateTime is the last transition, or when the pods were ready again after an
                      interruption. A timed pause counts from it.
                    format: date-time
                    type: string
                  message:
                    description: message names what holds the step up, if anything
                      does.
                    type: string
                  nextStepIndex:
                    description: nextStepIndex is the step after this one, or -1.
                      Set it to jump.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  notReadySince:
                    description: |-
                      notReadySince is set while the pods are not as the step wants them. The progress deadline
                      counts from it. It moves up when the pods make progress, and when the agent returns from an outage.
                    format: date-time
                    type: string
                  observedRolloutID:
                    description: observedRolloutID names the release.
                    type: string
                  observedWorkloadGeneration:
                    description: observedWorkloadGeneration is the workload's generation
                      that this status describes.
                    format: int64
                    type: integer
                  podHealth:
                    description: podHealth is what the new pods are judged against.
                    properties:
                      brokenOldPods:
                        description: brokenOldPods is how many old pods were crashing
                          or could not start before any was replaced.
                        format: int32
                        type: integer
                      cannotStartSince:
                        description: cannotStartSince is set while a new pod lacks
                          something that someone must supply, such as its image.
                        format: date-time
                        type: string
                      ignoredExits:
                        additionalProperties:
                          format: int32
                          type: integer
                        description: |-
                          ignoredExits counts the exits of new pods' containers that are not held against
                          the release, by the pod's UID and the container's name.
                        type: object
                      resetTime:
                        description: |-
                          resetTime is when the count of restarts last began anew: at a retry, or because
                          the old pods were crashing too.
                        format: date-time
                        type: string
                      since:
                        description: |-
                          since is when the judging began. A pod that is older, as after an update in
                          place, is judged only by the containers that it has started since.
                        format: date-time
                        type: string
                      usualRestarts:
                        description: usualRestarts is how often a typical old pod
                          restarts within ten minutes.
                        format: int32
                        type: integer
                      usuallyOOMKilled:
                        description: usuallyOOMKilled is true if a typical old pod
                          is killed for memory in that time.
                        type: boolean
                    type: object
                  podTemplateHash:
                    description: podTemplateHash is the revision label value of the
                      new pods.
                    type: string
                  releasedReplicas:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      releasedReplicas is the widest step that was entered. A jump back or an
                      edit of the steps does not take new pods away.
                    x-kubernetes-int-or-string: true
                  resourcePluginStatus:
                    description: resourcePluginStatus holds the resource plugin's
                      latest answers, oldest first.
                    items:
                      description: ResourcePluginStatus is a plugin's latest answer
                        to one operation, at one step of one revision.
                      properties:
                        finishedAt:
                          description: finishedAt is when the phase turned Successful
                            or Failed.
                          format: date-time
                          type: string
                        index:
                          description: index is the step. The promotion is one past
                            the last, and 0 is outside the steps.
                          format: int32
                          type: integer
                        message:
                          description: message says what is awaited, or what went
                            wrong.
                          type: string
                        name:
                          description: name is the plugin's name.
                          type: string
                        operation:
                          description: operation is Create, Update, Rollback or Delete.
                          type: string
                        phase:
                          description: phase is Running, Successful, Failed or Error.
                          type: string
                        revision:
                          description: revision identifies the template.
                          type: string
                        startedAt:
                          description: startedAt is when the plugin first answered.
                          format: date-time
                          type: string
                        status:
                          description: status is the plugin's own. Its next call gets
                            that of the last entry.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  rolloutHash:
                    description: rolloutHash identifies the steps that are being run.
                    type: string
                  stableRevision:
                    description: stableRevision is the revision label value of the
                      old pods.
                    type: string
                type: object
              conditions:
                description: |-
                  conditions are Progressing, Succeeded and Terminating, and Ready,
                  Reconciling and Stalled as kstatus reads them. ConfigMissing warns that a rollback would be blocked.
                items:
                  description: |-
                    Condition is one aspect of a Rollout. Unlike metav1.Condition it allows an
                    empty reason, as stored Rollouts have.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is when the status last changed.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: lastUpdateTime is when the status or the reason
                        last changed.
                      format: date-time
                      type: string
                    message:
                      description: message is the cause in a sentence.
                      type: string
                    reason:
                      description: reason is the cause in a word.
                      type: string
                    status:
                      description: status is True, False or Unknown.
                      type: string
                    type:
                      description: type names the condition.
                      type: string
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              currentStepIndex:
                description: currentStepIndex mirrors canaryStatus or blueGreenStatus,
                  and is read-only.
                format: int32
                type: integer
              currentStepState:
                description: currentStepState mirrors canaryStatus or blueGreenStatus,
                  and is read-only.
                type: string
              message:
                description: message says in a sentence what is awaited, and names
                  the pod or object that holds it up.
                type: string
              observedGeneration:
                description: observedGeneration is the last generation that was handled.
                format: int64
                type: integer
              phase:
                description: phase is Initial, Healthy, Progressing, Disabling, Disabled
                  or Terminating.
                type: string
              traffic:
                description: traffic is what the release has set in the network. It
                  is unset when nothing is.
                properties:
                  canary:
                    description: canary is the revision that the canary Services select.
                    type: string
                  inEffectSince:
                    description: inEffectSince is when the last change was first seen
                      in effect. The grace period counts from it.
                    format: date-time
                    type: string
                  pin:
                    description: pin is the revision that the stable Services are
                      narrowed to.
                    type: string
                  revisionLabel:
                    description: revisionLabel is the pod label that pin and canary
                      are values of.
                    type: string
                  split:
                    description: split is what the routes send to the canary.
                    properties:
                      matches:
                        description: matches select the requests for the new pods,
                          and take precedence over weight.
                        items:
                          description: RequestMatch is met by a request that meets
                            all of its parts.
                          properties:
                            headers:
                              description: headers match request headers.
                              items:
                                description: ValueMatch matches a header or a query
                                  parameter.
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
                                description: ValueMatch matches a header or a query
                                  parameter.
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
                        type: array
                        x-kubernetes-list-type: atomic
                      requestHeaderModifier:
                        description: requestHeaderModifier edits the requests for
                          the new pods.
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
                      weight:
                        description: weight is the percentage of requests for the
                          new pods.
                        format: int32
                        type: integer
                    type: object
                  stage:
                    description: |-
                      stage is the last change to the network: SetServices, RouteTraffic, RestoreStableService,
                      FinalisingStepRouteTrafficToStable or RemoveCanaryService.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.workloadRef.name
    served: true
    storage: true
    subresources:
      status: {}
