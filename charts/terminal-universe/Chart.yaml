apiVersion: v2
name: terminal-universe
description: Turns recorded agent trajectories into executable environments, verified tasks and training data
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0" # for version 5 of the exec protocol
