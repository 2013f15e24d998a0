# Written by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rollouts.terminaluniverse.dev
spec:
  group: terminaluniverse.dev
  scope: Namespaced
  names:
    kind: Rollout
    singular: rollout
    plural: rollouts
    shortNames:
    - turollout
    categories:
    - universe
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Task
      type: string
      jsonPath: .spec.task
      priority: 1
    - name: Model
      type: string
      jsonPath: .status.model
      priority: 0
    - name: Turns
      type: integer
      jsonPath: .status.turns
      priority: 0
    - name: Outcome
      type: string
      jsonPath: .status.outcome
      priority: 0
    - name: Reason
      type: string
      jsonPath: .status.reason
      priority: 0
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
      priority: 0
    - name: Message
      type: string
      jsonPath: .status.message
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: One attempt by one model at one task, verified in a fresh sandbox.
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              retry:
                default: 0
                description: Raise it to try again whatever ended in an error, here or in a child. Finished work is kept.
                minimum: 0
                type: integer
              task:
                description: The SynthesisTask to solve, in this namespace.
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
              taskDigest:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The stored task. If absent, the rollout waits until the named one is Ready.
              model:
                maxLength: 253
                minLength: 1
                type: string
                description: One of the operator's models. If absent, the first teacher.
              scaffold:
                enum:
                - tools
                default: tools
                description: '`tools` gives the model Bash, Read, Write, Edit, Glob and Grep.'
                type: string
              limits:
                description: A solver that reaches one has failed.
                properties:
                  turns:
                    default: 500
                    description: Replies from the model.
                    maximum: 10000
                    minimum: 1
                    type: integer
                  seconds:
                    default: 14400
                    description: Time spent in tools. Waiting for the model or the operator does not count.
                    minimum: 1
                    type: integer
                  summariseAtTokens:
                    default: 176000
                    description: The conversation is summarised at this length, or at three quarters of the model's context
                      if that is less.
                    minimum: 256
                    type: integer
                type: object
                default:
                  turns: 500
                  seconds: 14400
                  summariseAtTokens: 176000
            required:
            - task
            type: object
            x-kubernetes-validations:
            - message: 'task cannot be changed: create another resource'
              rule: 'has(self.task) ? has(oldSelf.task) && self.task == oldSelf.task : !has(oldSelf.task)'
            - message: 'taskDigest cannot be changed: create another resource'
              rule: 'has(self.taskDigest) ? has(oldSelf.taskDigest) && self.taskDigest == oldSelf.taskDigest : !has(oldSelf.taskDigest)'
            - message: 'model cannot be changed: create another resource'
              rule: 'has(self.model) ? has(oldSelf.model) && self.model == oldSelf.model : !has(oldSelf.model)'
            - message: 'scaffold cannot be changed: create another resource'
              rule: 'has(self.scaffold) ? has(oldSelf.scaffold) && self.scaffold == oldSelf.scaffold : !has(oldSelf.scaffold)'
            - message: 'limits cannot be changed: create another resource'
              rule: 'has(self.limits) ? has(oldSelf.limits) && self.limits == oldSelf.limits : !has(oldSelf.limits)'
          status:
            properties:
              observedGeneration:
                type: integer
                description: The generation of the spec that the operator has seen.
              conditions:
                default: []
                description: '`Finished` and `Succeeded`, and on a kind that others build on, `Ready`.'
                items:
                  properties:
                    type:
                      description: '`Finished` turns True at any ending. `Succeeded` is Unknown until then, and its reason
                        is the outcome.'
                      maxLength: 253
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: Why, in one word.
                      maxLength: 253
                      type: string
                    message:
                      description: Why, for a person.
                      maxLength: 1000
                      type: string
                    observedGeneration:
                      description: The generation of the spec that this describes.
                      type: integer
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      maxLength: 253
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - observedGeneration
                  - lastTransitionTime
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              outcome:
                enum:
                - Completed
                - Passed
                - Failed
                - Rejected
                - Errored
                type: string
                description: How it ended. Absent until it has.
              reason:
                maxLength: 253
                type: string
                description: What it is doing, or why it ended.
              message:
                maxLength: 1000
                type: string
                description: The reason, for a person.
              key:
                maxLength: 253
                type: string
                description: Names its record and its journals in the store.
              inputs:
                items:
                  properties:
                    kind:
                      description: The kind of the resource that the spec names.
                      maxLength: 253
                      type: string
                    name:
                      description: Its name.
                      maxLength: 253
                      type: string
                    digest:
                      description: What it had made.
                      maxLength: 71
                      pattern: ^sha256:[0-9a-f]{64}$
                      type: string
                  required:
                  - kind
                  - name
                  - digest
                  type: object
                maxItems: 8
                type: array
                description: What the names in the spec stood for when the work began.
              task:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The stored task.
              model:
                maxLength: 253
                type: string
                description: The model that was sampled.
              mode:
                maxLength: 253
                type: string
                description: The task's mode.
              stopReason:
                maxLength: 253
                type: string
                description: Why the solver stopped.
              turns:
                type: integer
                description: Replies from the model.
              promptTokens:
                type: integer
                description: Summed over the turns.
              completionTokens:
                type: integer
                description: Summed over the turns.
              transcript:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The stored conversation.
              snapshot:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The filesystem that the solver left.
              report:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The stored outcome of each test.
              rounds:
                items:
                  properties:
                    style:
                      description: '`First`, or how the user followed up: `Extend` or `Override` after a pass, `Fix` after
                        a failure.'
                      enum:
                      - First
                      - Extend
                      - Override
                      - Fix
                      type: string
                    outcome:
                      description: Whether the tests of all active requirements passed.
                      enum:
                      - Passed
                      - Failed
                      type: string
                    tests:
                      type: integer
                      description: How many such tests there were. Absent if the solver reached a limit.
                    testsPassed:
                      type: integer
                      description: How many of them passed.
                    task:
                      description: The stored request, ledger and tests.
                      maxLength: 71
                      pattern: ^sha256:[0-9a-f]{64}$
                      type: string
                    snapshot:
                      maxLength: 71
                      pattern: ^sha256:[0-9a-f]{64}$
                      type: string
                      description: The filesystem that the solver left.
                  required:
                  - style
                  - outcome
                  - task
                  type: object
                maxItems: 16
                type: array
                description: In mode MultiRound, each round so far. The transcript, snapshot and report are of the last that
                  passed.
            type: object
