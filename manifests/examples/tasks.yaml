# Tasks that are applied by themselves, on the Environments of the other examples. Their audits are lighter than
# the default, which ledger.yaml shows, to keep the demonstration quick.
---
# A session of up to three rounds, in which a model plays the user.
apiVersion: terminaluniverse.dev/v1alpha1
kind: SynthesisTask
metadata:
  name: scheduler-story
spec:
  mode: MultiRound
  environment: scheduler
  followUps: 2
  audit: {repeats: 1, mutants: 1}
---
# Finds pairs among the namespace's Environments, and makes a task for each.
# To name a pair instead, replace `pairing` with `environment: ledger` and `reference: statements`.
apiVersion: terminaluniverse.dev/v1alpha1
kind: SynthesisTask
metadata:
  name: cross
spec:
  mode: CrossWorkspace
  pairing: {}
  audit: {repeats: 1, mutants: 1}
