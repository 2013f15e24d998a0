# Written by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: environments.terminaluniverse.dev
spec:
  group: terminaluniverse.dev
  scope: Namespaced
  names:
    kind: Environment
    singular: environment
    plural: environments
    shortNames:
    - tuenv
    categories:
    - universe
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Tasks
      type: integer
      jsonPath: .status.tasks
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
        description: A workspace rebuilt from a trajectory, and the tasks to make in it.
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
              source:
                properties:
                  trajectories:
                    description: Recorded runs that started from one state. The first gives the request, and the others add
                      what they saw.
                    items:
                      properties:
                        inline:
                          maxLength: 262144
                          minLength: 1
                          type: string
                          description: The text of a trajectory. Anyone who may read this resource can read it, secrets included.
                        digest:
                          maxLength: 71
                          pattern: ^sha256:[0-9a-f]{64}$
                          type: string
                          description: A trajectory that `tu submit` replayed, cleared of secrets and uploaded.
                      type: object
                      x-kubernetes-validations:
                      - message: give exactly one of inline, digest
                        rule: '[has(self.inline), has(self.digest)].exists_one(given, given)'
                    maxItems: 16
                    minItems: 1
                    type: array
                  repository:
                    properties:
                      url:
                        description: It must be among the `repositories` of the operator's settings, or below a prefix there.
                        maxLength: 512
                        pattern: ^https?://[A-Za-z0-9.-]+(:[0-9]+)?(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)+$
                        type: string
                      directory:
                        maxLength: 512
                        pattern: ^/
                        type: string
                        description: Where the repository's top was when the trajectory was recorded. If absent, the trajectory's
                          own folder.
                      commit:
                        maxLength: 253
                        minLength: 1
                        type: string
                        description: If absent, the trajectory's, or the one that its branch and time point to.
                    required:
                    - url
                    type: object
                    description: The project's git repository. If absent, the one that the operator's settings map its folder
                      to, if any.
                required:
                - trajectories
                type: object
                description: Where the workspace comes from.
              seedFilter:
                description: A seed that holds less, after any merge or checkout, is rejected before any token is spent.
                properties:
                  minFiles:
                    default: 5
                    description: Files known to exist when the trajectory ended.
                    minimum: 0
                    type: integer
                  minLines:
                    default: 100
                    description: Lines known then.
                    minimum: 0
                    type: integer
                type: object
                default:
                  minFiles: 5
                  minLines: 100
              image:
                maxLength: 512
                minLength: 1
                type: string
                description: The base image. It needs bash, coreutils, findutils, grep and tar. If absent, the operator's
                  default.
              setup:
                maxLength: 32768
                minLength: 1
                type: string
                description: A bash script, run once in /app after replay and before completion. What it installs is kept.
              resources:
                description: Limits of each sandbox.
                properties:
                  cpus:
                    maximum: 1024
                    minimum: 1
                    type: integer
                    description: Whole cores.
                  memoryMib:
                    minimum: 32
                    type: integer
                    description: Memory. A solver that exhausts it has failed.
                  diskMib:
                    minimum: 32
                    type: integer
                    description: Space for what is written over the image. A solver that exhausts it has failed.
                  gpus:
                    maximum: 64
                    minimum: 0
                    type: integer
                    description: Whole GPUs.
                type: object
                default: {}
              completion:
                default: true
                description: If false, the workspace is judged as replay left it.
                type: boolean
              tasks:
                default:
                - mode: Intent
                  verify: true
                  audit:
                    mutants: 4
                    repeats: 2
                  rollouts:
                    attempts: 1
                    limits:
                      seconds: 14400
                      summariseAtTokens: 176000
                      turns: 500
                    scaffold: tools
                - mode: SingleWorkspace
                  verify: true
                  audit:
                    mutants: 4
                    repeats: 2
                  rollouts:
                    attempts: 1
                    limits:
                      seconds: 14400
                      summariseAtTokens: 176000
                      turns: 500
                    scaffold: tools
                description: SynthesisTask specs, less their environment. More can be added. By default, Intent and SingleWorkspace.
                items:
                  properties:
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
                          description: One self-contained pytest file. It is held to the same rules and red check as a written
                            one.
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
                          description: Runs of the verifier on the initial workspace, and on that solution. If they differ,
                            the task is rejected.
                          maximum: 8
                          minimum: 1
                          type: integer
                        mutants:
                          default: 4
                          description: How many parts of that solution to undo, one at a time, to see whether the verifier
                            notices.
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
                              description: The conversation is summarised at this length, or at three quarters of the model's
                                context if that is less.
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
                maxItems: 16
                type: array
            required:
            - source
            type: object
            x-kubernetes-validations:
            - message: a task of mode CrossWorkspace needs a reference
              rule: self.tasks.all(task, task.mode != 'CrossWorkspace' || has(task.reference))
            - message: tasks can only be added, at the end
              rule: size(self.tasks) >= size(oldSelf.tasks) && [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].all(i,
                i >= size(oldSelf.tasks) || self.tasks[i] == oldSelf.tasks[i])
            - message: 'source cannot be changed: create another resource'
              rule: 'has(self.source) ? has(oldSelf.source) && self.source == oldSelf.source : !has(oldSelf.source)'
            - message: 'seedFilter cannot be changed: create another resource'
              rule: 'has(self.seedFilter) ? has(oldSelf.seedFilter) && self.seedFilter == oldSelf.seedFilter : !has(oldSelf.seedFilter)'
            - message: 'image cannot be changed: create another resource'
              rule: 'has(self.image) ? has(oldSelf.image) && self.image == oldSelf.image : !has(oldSelf.image)'
            - message: 'setup cannot be changed: create another resource'
              rule: 'has(self.setup) ? has(oldSelf.setup) && self.setup == oldSelf.setup : !has(oldSelf.setup)'
            - message: 'resources cannot be changed: create another resource'
              rule: 'has(self.resources) ? has(oldSelf.resources) && self.resources == oldSelf.resources : !has(oldSelf.resources)'
            - message: 'completion cannot be changed: create another resource'
              rule: 'has(self.completion) ? has(oldSelf.completion) && self.completion == oldSelf.completion : !has(oldSelf.completion)'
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
              seed:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: What replay recovered.
              replayedFiles:
                type: integer
                description: Files of which replay recovered at least a line.
              replayedLines:
                type: integer
                description: Lines that it recovered.
              merged:
                type: integer
                description: Of several trajectories, how many went into the seed.
              conflicts:
                items:
                  maxLength: 1000
                  type: string
                maxItems: 16
                type: array
                description: What was left out of the merge, and why.
              commit:
                maxLength: 253
                type: string
                description: The commit that was checked out.
              workspace:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The stored workspace, once it is judged sufficient.
              tasks:
                type: integer
                description: Tasks that passed their checks.
              passed:
                type: integer
                description: Rollouts that passed every test.
              failed:
                type: integer
                description: Rollouts that did not.
            type: object
