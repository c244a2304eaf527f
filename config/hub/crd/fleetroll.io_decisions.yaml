---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: decisions.fleetroll.io
spec:
  group: fleetroll.io
  names:
    categories:
    - fleetroll
    kind: Decision
    listKind: DecisionList
    plural: decisions
    singular: decision
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.fleetRollout
      name: FleetRollout
      type: string
    - jsonPath: .spec.attempt
      name: Attempt
      type: string
    - jsonPath: .spec.action
      name: Action
      type: string
    - jsonPath: .spec.wave
      name: Wave
      type: string
    - jsonPath: .spec.step
      name: Step
      type: integer
    - jsonPath: .spec.by
      name: By
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Decision is a person's word on one attempt. Creating one needs the RBAC verb
          of its action, in lower case, on the FleetRollout.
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
            description: spec is the decision. It never changes.
            properties:
              action:
                description: |-
                  action is what was decided. Approve ends one pause, timed or not, for a whole wave.
                  Pause opens no further step until Resume. Abort rolls the attempt back, and Retry
                  starts a new one. Skip leaves some clusters out. Expedite lifts timed pauses and
                  windows. Undo rolls back the last completed release.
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
              attempt:
                description: attempt is the attempt that the decision is about, as
                  the FleetRollout's status shows it.
                maxLength: 63
                minLength: 1
                type: string
              by:
                description: by is who decided. It must be the name of the user who
                  creates the Decision.
                maxLength: 1024
                type: string
              clusterSelector:
                description: |-
                  clusterSelector selects the clusters to skip, by the labels that they have now.
                  Each also has its name as the label fleetroll.io/cluster.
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
              fleetRollout:
                description: fleetRollout is the name of the FleetRollout, in this
                  namespace.
                maxLength: 253
                minLength: 1
                type: string
              reason:
                description: reason says why, for the record. Expedite needs one.
                maxLength: 256
                type: string
              step:
                description: step is the step of the approved pause, as the FleetRollout's
                  status shows it.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              wave:
                description: |-
                  wave is the wave of the approved pause, as the FleetRollout's status shows it.
                  An approval with no wave and no step lets a change without a new name start. One with a wave
                  and no step lets that wave run a change which differs from what earlier waves ran.
                maxLength: 127
                type: string
            required:
            - action
            - attempt
            - by
            - fleetRollout
            type: object
            x-kubernetes-validations:
            - message: a Decision cannot change
              rule: self == oldSelf
            - message: an approval of a step names its wave
              rule: has(self.wave) || !has(self.step)
            - fieldPath: .wave
              message: only an approval names a wave
              rule: self.action == 'Approve' || !has(self.wave)
            - fieldPath: .clusterSelector
              message: Skip needs a clusterSelector, and no other action takes one
              rule: (self.action == 'Skip') == has(self.clusterSelector)
            - fieldPath: .reason
              message: Expedite needs a reason
              rule: self.action != 'Expedite' || has(self.reason) && size(self.reason)
                > 0
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
