# Written by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: synthesistasks.terminaluniverse.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: terminaluniverse.dev
  scope: Namespaced
  names:
    kind: SynthesisTask
    singular: synthesistask
    plural: synthesistasks
    shortNames:
    - tutask
    categories:
    - universe
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Environment
      type: string
      jsonPath: .spec.environment
      priority: 1
    - name: Mode
      type: string
      jsonPath: .spec.mode
      priority: 0
    - name: Passed
      type: integer
      jsonPath: .status.passed
      priority: 0
    - name: Failed
      type: integer
      jsonPath: .status.failed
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
        description: An instruction and a verifier for one environment, and the rollouts that attempt it.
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
              mode:
                description: '`Intent`: what the trajectory''s user asked for. `SingleWorkspace`: a new task. `CrossWorkspace`:
                  one that needs

                  a second project. `MultiRound`: a new task with follow-ups. `Given`: your own. `Recovered`: the user''s
                  request with

                  the tests that the trajectory''s agent wrote, which needs no model.'
                enum:
                - Intent
                - SingleWorkspace
                - CrossWorkspace
                - MultiRound
                - Given
                - Recovered
                type: string
              instruction:
                maxLength: 32768
                minLength: 1
                type: string
                description: The task in mode Given, or the first one in mode MultiRound.
              verifier:
                properties:
                  source:
                    description: One self-contained pytest file. It is held to the same rules and red check as a written one.
                    maxLength: 65536
                    minLength: 1
                    type: string
                  preservedTests:
                    default: []
                    description: The tests that pass on the initial workspace. All others must fail there.
                    items:
                      maxLength: 200
                      minLength: 1
                      type: string
                    maxItems: 18
                    type: array
                  timeoutSeconds:
                    default: 600
                    description: For the whole file.
                    maximum: 14400
                    minimum: 1
                    type: integer
                required:
                - source
                type: object
                description: Its tests. If absent, an agent writes them.
              solution:
                maxLength: 32768
                minLength: 1
                type: string
                description: A bash script that solves it. If the result does not pass, the task is rejected.
              reference:
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
                description: In mode CrossWorkspace, the Environment to learn from.
              followUps:
                maximum: 6
                minimum: 1
                type: integer
                description: In mode MultiRound, the most rounds after the first. If absent, 6.
              verify:
                default: true
                description: If false, no verifier is written, and the records are marked unverified.
                type: boolean
              audit:
                description: Checks of the verifier.
                properties:
                  repeats:
                    default: 2
                    description: Runs of the verifier on the initial workspace, and on that solution. If they differ, the
                      task is rejected.
                    maximum: 8
                    minimum: 1
                    type: integer
                  mutants:
                    default: 4
                    description: How many parts of that solution to undo, one at a time, to see whether the verifier notices.
                    maximum: 32
                    minimum: 0
                    type: integer
                type: object
                default:
                  repeats: 2
                  mutants: 4
              rollouts:
                properties:
                  attempts:
                    default: 1
                    description: Rollouts by each teacher.
                    maximum: 256
                    minimum: 0
                    type: integer
                  models:
                    items:
                      maxLength: 253
                      minLength: 1
                      type: string
                    maxItems: 8
                    minItems: 1
                    type: array
                    description: The teachers, from the operator's models. If absent, those of the operator's settings.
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
                type: object
                default:
                  attempts: 1
                  scaffold: tools
                  limits:
                    seconds: 14400
                    summariseAtTokens: 176000
                    turns: 500
                description: Who attempts the task, and how often.
              environment:
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
                description: The Environment to work in, in this namespace.
              workspaceDigest:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The stored workspace. If absent, the task waits until the named Environment is Ready.
              referenceDigest:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: Likewise for `reference`.
              pairing:
                properties:
                  matchLabels:
                    additionalProperties:
                      maxLength: 253
                      type: string
                    default: {}
                    description: Only Environments with these labels. If empty, all of the namespace.
                    maxProperties: 16
                    type: object
                  neighbours:
                    default: 5
                    description: Candidates for each workspace.
                    maximum: 50
                    minimum: 1
                    type: integer
                type: object
                description: Instead of naming a pair, find pairs among Environments, and make one child task for each.
            required:
            - mode
            type: object
            x-kubernetes-validations:
            - message: only mode Given or MultiRound takes instruction
              rule: '!has(self.instruction) || self.mode in [''Given'', ''MultiRound'']'
            - message: only mode CrossWorkspace takes reference
              rule: '!has(self.reference) || self.mode in [''CrossWorkspace'']'
            - message: only mode MultiRound takes followUps
              rule: '!has(self.followUps) || self.mode in [''MultiRound'']'
            - message: mode Given needs an instruction
              rule: has(self.instruction) || self.mode != 'Given'
            - message: a verifier or a solution needs an instruction
              rule: has(self.instruction) || !(has(self.verifier) || has(self.solution))
            - message: only mode Intent can go without verification
              rule: self.verify || self.mode == 'Intent'
            - message: give exactly one of environment, pairing
              rule: '[has(self.environment), has(self.pairing)].exists_one(given, given)'
            - message: only mode CrossWorkspace takes pairing
              rule: '!has(self.pairing) || self.mode in [''CrossWorkspace'']'
            - message: mode CrossWorkspace needs exactly one of reference, pairing
              rule: self.mode != 'CrossWorkspace' || has(self.reference) != has(self.pairing)
            - message: 'mode cannot be changed: create another resource'
              rule: 'has(self.mode) ? has(oldSelf.mode) && self.mode == oldSelf.mode : !has(oldSelf.mode)'
            - message: 'instruction cannot be changed: create another resource'
              rule: 'has(self.instruction) ? has(oldSelf.instruction) && self.instruction == oldSelf.instruction : !has(oldSelf.instruction)'
            - message: 'verifier cannot be changed: create another resource'
              rule: 'has(self.verifier) ? has(oldSelf.verifier) && self.verifier == oldSelf.verifier : !has(oldSelf.verifier)'
            - message: 'solution cannot be changed: create another resource'
              rule: 'has(self.solution) ? has(oldSelf.solution) && self.solution == oldSelf.solution : !has(oldSelf.solution)'
            - message: 'reference cannot be changed: create another resource'
              rule: 'has(self.reference) ? has(oldSelf.reference) && self.reference == oldSelf.reference : !has(oldSelf.reference)'
            - message: 'followUps cannot be changed: create another resource'
              rule: 'has(self.followUps) ? has(oldSelf.followUps) && self.followUps == oldSelf.followUps : !has(oldSelf.followUps)'
            - message: 'verify cannot be changed: create another resource'
              rule: 'has(self.verify) ? has(oldSelf.verify) && self.verify == oldSelf.verify : !has(oldSelf.verify)'
            - message: 'audit cannot be changed: create another resource'
              rule: 'has(self.audit) ? has(oldSelf.audit) && self.audit == oldSelf.audit : !has(oldSelf.audit)'
            - message: 'rollouts cannot be changed: create another resource'
              rule: 'has(self.rollouts) ? has(oldSelf.rollouts) && self.rollouts == oldSelf.rollouts : !has(oldSelf.rollouts)'
            - message: 'environment cannot be changed: create another resource'
              rule: 'has(self.environment) ? has(oldSelf.environment) && self.environment == oldSelf.environment : !has(oldSelf.environment)'
            - message: 'workspaceDigest cannot be changed: create another resource'
              rule: 'has(self.workspaceDigest) ? has(oldSelf.workspaceDigest) && self.workspaceDigest == oldSelf.workspaceDigest
                : !has(oldSelf.workspaceDigest)'
            - message: 'referenceDigest cannot be changed: create another resource'
              rule: 'has(self.referenceDigest) ? has(oldSelf.referenceDigest) && self.referenceDigest == oldSelf.referenceDigest
                : !has(oldSelf.referenceDigest)'
            - message: 'pairing cannot be changed: create another resource'
              rule: 'has(self.pairing) ? has(oldSelf.pairing) && self.pairing == oldSelf.pairing : !has(oldSelf.pairing)'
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
                description: The stored instruction and verifier, once they have passed the red check.
              verifierOrigin:
                enum:
                - Written
                - Given
                - Recovered
                type: string
                description: '`Written` by our agent, `Given` in the spec, or `Recovered`: the source agent''s tests, which
                  are not held to our

                  rules and do not run in our sealed runner.'
              teachers:
                items:
                  maxLength: 253
                  minLength: 1
                  type: string
                maxItems: 64
                type: array
                description: The models that attempt it.
              passed:
                type: integer
                description: Rollouts that passed every test.
              failed:
                type: integer
                description: Rollouts that did not.
              unverified:
                type: integer
                description: Rollouts that finished, on a task with no verifier.
              errored:
                type: integer
                description: Rollouts with no verdict, which count in no pass rate.
              passPercent:
                type: integer
                description: Passed over passed and failed.
              solvable:
                type: boolean
                description: True once a rollout or the reference solution has passed. Otherwise it is unknown, and absent.
              audited:
                type: boolean
                description: True once the verifier has given that solution the same verdict on every run.
              mutants:
                type: integer
                description: Parts of a passing solution that were undone.
              mutantsCaught:
                type: integer
                description: Those after which a test failed.
              pairs:
                type: integer
                description: With `pairing`, the pairs found.
            type: object
