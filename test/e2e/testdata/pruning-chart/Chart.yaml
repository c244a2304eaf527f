apiVersion: v2
name: pruning-chart
description: A Deployment whose ConfigMap is named after its version, and is pruned with it.
version: 0.1.0
