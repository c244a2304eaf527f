---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: gates.fleetroll.io
spec:
  group: fleetroll.io
  names:
    kind: Gate
    listKind: GateList
    plural: gates
    singular: gate
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.serial
      name: Serial
      type: integer
    - jsonPath: .spec.attempt
      name: Attempt
      type: string
    - jsonPath: .spec.direction
      name: Direction
      type: string
    - jsonPath: .spec.group
      name: Group
      type: integer
    - jsonPath: .spec.step
      name: Step
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Gate is the commit point of a FleetRollout. Its name is the FleetRollout's UID. One
          write to it opens a step for a whole group. Every agent may read it, so it
          holds only opaque ids and numbers.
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
            description: spec is a cursor over the groups and steps of a Plan.
            properties:
              attempt:
                description: attempt is the attempt that the cursor is in.
                type: string
              catchUp:
                description: catchUp admits members to the last completed attempt,
                  once a later one is rolled back.
                properties:
                  attempt:
                    description: attempt is the last completed attempt.
                    type: string
                  held:
                    description: held has a bit for each member of that attempt, as
                      spec.held has for the latest.
                    format: byte
                    type: string
                  latecomers:
                    description: latecomers is the number of that attempt's late joiners
                      that held covers.
                    format: int32
                    type: integer
                required:
                - attempt
                type: object
              direction:
                description: direction is the way that the cursor moves.
                enum:
                - Forward
                - Back
                type: string
              expedited:
                description: expedited lifts the timed pauses of members that are
                  behind the cursor.
                type: boolean
              group:
                description: |-
                  group is the cursor. Going forward, groups before it are open, and it is
                  one past the last at the end. In a rollback, groups from it on return to their
                  baselines, and it is -1 at the end.
                format: int32
                type: integer
              held:
                description: |-
                  held has a bit for each member, lowest bit first. A set bit excludes: no step is open to a
                  member that is excluded, but it may roll back.
                format: byte
                type: string
              latecomers:
                description: latecomers is the number of late joiners that held covers.
                  All others are excluded.
                format: int32
                type: integer
              measured:
                description: measured has a bit for each member that catches up under
                  the fleet's metric gates, and so may go only as far as step.
                format: byte
                type: string
              opened:
                description: opened is the number of groups that have had a step opened.
                format: int32
                type: integer
              pauseStartTime:
                description: |-
                  pauseStartTime is when the group first was ready at its step. In a rollback, it is
                  when only members that do not answer were left to wait for.
                format: date-time
                type: string
              paused:
                description: paused stops members that are behind the cursor from
                  entering further steps.
                type: boolean
              sampling:
                description: sampling is set once the pooled gates are measured at
                  the cursor.
                properties:
                  endGroup:
                    description: endGroup is one past the last group that is asked,
                      if that comes before the cursor, as while a cluster catches
                      up.
                    format: int32
                    type: integer
                  fromGroup:
                    description: fromGroup is the first group that is asked. The last
                      is the one at the cursor.
                    format: int32
                    type: integer
                  rounds:
                    description: |-
                      rounds has a number for each of an Assignment's ratios. A member measures
                      once for each new number but 0.
                    items:
                      format: int64
                      type: integer
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              serial:
                description: |-
                  serial rises with every write, so that an agent can tell when the hub has
                  been restored from an older copy.
                format: int64
                type: integer
              step:
                description: |-
                  step is the last open step of the group at the cursor, or 0 for none. One
                  more than the number of steps is the promotion. Past the last group, it is that of the measured members.
                format: int32
                type: integer
            required:
            - attempt
            - direction
            - group
            - serial
            - step
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
