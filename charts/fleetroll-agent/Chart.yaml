apiVersion: v2
name: fleetroll-agent
description: Runs Rollouts in one cluster, alone or for a hub
# A release sets both versions from its tag.
version: 0.0.0-dev
appVersion: dev
kubeVersion: ">=1.31.0-0"
home: https://github.com/fleetroll/fleetroll
keywords: [canary, progressive-delivery, multi-cluster]
