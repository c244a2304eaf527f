---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: releasestates.agent.fleetroll.io
spec:
  group: agent.fleetroll.io
  names:
    kind: ReleaseState
    listKind: ReleaseStateList
    plural: releasestates
    singular: releasestate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.targets[0].phase
      name: Phase
      type: string
    - jsonPath: .spec.targets[0].attempt.id
      name: Attempt
      type: string
    - jsonPath: .spec.targets[0].baselines[0].template
      name: Baseline
      type: string
    - jsonPath: .spec.targets[0].deferred
      name: Deferred
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ReleaseState is what a member remembers of one FleetRollout, whose namespace and name it has.
          Only the agent writes it. It outlives the local Rollout, and a restored hub cannot change it.
          Templates are named by their digests, and saved in ControllerRevisions that it owns.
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
            description: Spec is the content of a ReleaseState.
            properties:
              assignment:
                description: assignment is the Assignment's name, which is the FleetRollout's
                  UID.
                type: string
              format:
                description: format is the version of the format. An agent leaves
                  a later one than its own alone.
                format: int32
                type: integer
              targets:
                description: targets has an entry for each workload, or plugin's resource.
                items:
                  description: Target is the state of one workload, or of a plugin's
                    resource.
                  properties:
                    attempt:
                      description: attempt is the last one that began here.
                      properties:
                        available:
                          description: available is how many pods were available when
                            it finished.
                          format: int32
                          type: integer
                        deferred:
                          description: 'deferred is what stands for external while
                            a release from the hub runs: the same change, with that
                            release''s images.'
                          type: string
                        external:
                          description: external is the latest template of another
                            tool when it began, which a rollback defers.
                          type: string
                        failure:
                          description: failure says why it has failed here.
                          type: string
                        id:
                          description: id is the hub's name for the attempt.
                          type: string
                        pluginConfig:
                          description: pluginConfig is the JSON of the plugin's config.
                          type: string
                        releaseSerial:
                          description: releaseSerial is the Assignment's.
                          format: int64
                          type: integer
                        replaces:
                          description: replaces is the workload's template when it
                            began, until its own is written.
                          type: string
                        rollbackInterrupted:
                          description: rollbackInterrupted is true if it began before
                            an earlier rollback had replaced all pods.
                          type: boolean
                        rolloutID:
                          description: rolloutID is the rollout id that the workload
                            had with it.
                          type: string
                        source:
                          description: source is unset for a template that ran before
                            the first release.
                          enum:
                          - Hub
                          - External
                          type: string
                        template:
                          description: template is the digest of the pod template.
                          type: string
                        try:
                          description: try counts the times that it has begun again
                            here, as after a suspension.
                          format: int32
                          type: integer
                      type: object
                    baselines:
                      description: baselines are the releases that the fleet has completed
                        here, newest first.
                      items:
                        description: Baseline is a revision that the fleet has completed,
                          or that ran before the first release.
                        properties:
                          attempt:
                            description: attempt is the one that made it the baseline.
                            type: string
                          images:
                            description: images is the digest of the images that the
                              last release gave it.
                            type: string
                          pluginConfig:
                            description: pluginConfig is the JSON of the plugin's
                              config.
                            type: string
                          releaseSerial:
                            description: releaseSerial is that release's. No release
                              with a lower one is begun.
                            format: int64
                            type: integer
                          rolloutID:
                            description: rolloutID is the rollout id that the workload
                              had with it.
                            type: string
                          source:
                            description: source is unset for a template that ran before
                              the first release.
                            enum:
                            - Hub
                            - External
                            type: string
                          template:
                            description: template is the digest of the pod template.
                            type: string
                        type: object
                      maxItems: 10
                      type: array
                      x-kubernetes-list-type: atomic
                    breakGlass:
                      description: breakGlass is the last release that the member's
                        operator has freed from the fleet.
                      properties:
                        attempt:
                          description: attempt is the fleet's attempt at the time.
                            The target stays out of it.
                          type: string
                        reported:
                          description: reported is true once the hub has been told.
                          type: boolean
                        revision:
                          description: revision and template are the two names that
                            the annotation may give it.
                          type: string
                        template:
                          type: string
                      type: object
                    claim:
                      description: claim ties a template of another tool to the attempt
                        that releases it.
                      properties:
                        attempt:
                          type: string
                        rolledBack:
                          description: rolledBack is true once the fleet has rolled
                            the template back.
                          type: boolean
                        template:
                          type: string
                        withoutRestart:
                          description: withoutRestart is the digest by which a restart
                            of the template is known, as the template itself is not
                            saved.
                          type: string
                      type: object
                    deferred:
                      description: deferred is the latest template of another tool,
                        while the link keeps it out of the workload.
                      type: string
                    hub:
                      description: hub is what the target has seen of the hub.
                      properties:
                        baseline:
                          description: |-
                            baseline is the one in the hub's copy of the report, if the target has no other use for it.
                            A state that is deleted comes back from that copy, so its template stays saved.
                          type: string
                        restored:
                          description: restored is true from when a restore is detected
                            until the hub has overtaken the target.
                          type: boolean
                        rolledBack:
                          description: rolledBack are the last attempts that the fleet
                            was seen to roll back, newest first.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        serial:
                          description: serial is the highest Gate serial that the
                            target has acted on.
                          format: int64
                          type: integer
                        upToDateWith:
                          description: upToDateWith is the last attempt that the target
                            need not catch up with.
                          type: string
                      type: object
                    interim:
                      description: interim is a revision that ran on all pods after
                        the baseline, and that the fleet has not completed.
                      properties:
                        pluginConfig:
                          description: pluginConfig is the JSON of the plugin's config.
                          type: string
                        rolloutID:
                          description: rolloutID is the rollout id that the workload
                            had with it.
                          type: string
                        source:
                          description: source is unset for a template that ran before
                            the first release.
                          enum:
                          - Hub
                          - External
                          type: string
                        template:
                          description: template is the digest of the pod template.
                          type: string
                      type: object
                    name:
                      description: name is the workload's kind and name, or the plugin's
                        name.
                      type: string
                    phase:
                      description: phase is where the target stands in the attempt.
                      enum:
                      - Idle
                      - Granted
                      - Applied
                      - Failed
                      - Finished
                      - Completed
                      - Aborting
                      - Reverting
                      - BreakGlass
                      type: string
                    rollback:
                      description: rollback says how far the phases Aborting and Reverting
                        roll back.
                      enum:
                      - Attempt
                      - Fleet
                      type: string
                  required:
                  - name
                  - phase
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - assignment
            - format
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
