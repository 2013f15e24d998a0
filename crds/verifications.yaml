# Written by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: verifications.terminaluniverse.dev
spec:
  group: terminaluniverse.dev
  scope: Namespaced
  names:
    kind: Verification
    singular: verification
    plural: verifications
    shortNames:
    - tuverify
    categories:
    - universe
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Expect
      type: string
      jsonPath: .spec.expect
      priority: 0
    - name: Tests
      type: integer
      jsonPath: .status.tests
      priority: 0
    - name: Passed
      type: integer
      jsonPath: .status.testsPassed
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
        description: One run of a task's verifier on a snapshot, in a fresh sandbox with no network.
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
                description: The SynthesisTask whose verifier runs, in this namespace.
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
              taskDigest:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The stored task. If absent, the verification waits until the named one is Ready.
              rollout:
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
                description: Verify what this Rollout left, without sampling it again.
              snapshot:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: Verify this stored filesystem. With neither this nor `rollout`, the task's initial workspace.
              expect:
                default: Pass
                description: '`Pass`: every test passes. `Red`: the tests of the new behaviour fail, and the others pass.'
                enum:
                - Pass
                - Red
                type: string
              runs:
                default: 1
                description: Each in a fresh sandbox. If a test's outcomes differ, the verification fails as `Flaky`.
                maximum: 8
                minimum: 1
                type: integer
            required:
            - task
            type: object
            x-kubernetes-validations:
            - message: give at most one of rollout, snapshot
              rule: '!(has(self.rollout) && has(self.snapshot))'
            - message: 'task cannot be changed: create another resource'
              rule: 'has(self.task) ? has(oldSelf.task) && self.task == oldSelf.task : !has(oldSelf.task)'
            - message: 'taskDigest cannot be changed: create another resource'
              rule: 'has(self.taskDigest) ? has(oldSelf.taskDigest) && self.taskDigest == oldSelf.taskDigest : !has(oldSelf.taskDigest)'
            - message: 'rollout cannot be changed: create another resource'
              rule: 'has(self.rollout) ? has(oldSelf.rollout) && self.rollout == oldSelf.rollout : !has(oldSelf.rollout)'
            - message: 'snapshot cannot be changed: create another resource'
              rule: 'has(self.snapshot) ? has(oldSelf.snapshot) && self.snapshot == oldSelf.snapshot : !has(oldSelf.snapshot)'
            - message: 'expect cannot be changed: create another resource'
              rule: 'has(self.expect) ? has(oldSelf.expect) && self.expect == oldSelf.expect : !has(oldSelf.expect)'
            - message: 'runs cannot be changed: create another resource'
              rule: 'has(self.runs) ? has(oldSelf.runs) && self.runs == oldSelf.runs : !has(oldSelf.runs)'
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
              tests:
                type: integer
                description: How many tests the verifier names.
              testsPassed:
                type: integer
                description: How many of them passed.
              report:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The stored outcome of each test.
            type: object
