version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  # make lint runs go vet itself.
  disable: [govet]
  enable:
  - asasalint
  - bidichk
  - bodyclose
  - containedctx
  - copyloopvar
  - depguard
  - dupword
  - durationcheck
  - errname
  - errorlint
  - fatcontext
  - forbidigo
  - ginkgolinter
  - gocritic
  - gocyclo
  - importas
  - intrange
  - loggercheck
  - makezero
  - misspell
  - modernize
  - nakedret
  - nilerr
  - noctx
  - nolintlint
  - nosprintfhostport
  - predeclared
  - revive
  - thelper
  - unconvert
  - unparam
  - usestdlibvars
  - usetesting
  - wastedassign
  - whitespace
  settings:
    depguard:
      rules:
        apis:
          list-mode: lax
          files: ["${config-path}/apis/**"]
          allow: [github.com/fleetroll/fleetroll/apis]
          deny:
          - pkg: github.com/fleetroll/fleetroll
            desc: apis imports nothing else of this module
        hub:
          files: ["${config-path}/hub/**"]
          deny:
          - pkg: github.com/fleetroll/fleetroll/agent
            desc: the hub and the agent meet only in apis
        agent:
          files: ["${config-path}/agent/**"]
          deny:
          - pkg: github.com/fleetroll/fleetroll/hub
            desc: the hub and the agent meet only in apis
        engine:
          files:
          - "${config-path}/agent/*/**"
          - "!${config-path}/agent/link/**"
          deny:
          - pkg: github.com/fleetroll/fleetroll/apis/fleet
            desc: the engine does not know of the hub, and agent/link is the only bridge
          - pkg: github.com/fleetroll/fleetroll/agent/link
            desc: the engine does not know of the hub, and agent/link is the only bridge
          - pkg: github.com/fleetroll/fleetroll/internal/enrolment
            desc: the engine does not know of the hub, and agent/link is the only bridge
        engine-without-admission:
          files: ["${config-path}/agent/{engine,progress,traffic}/**"]
          deny:
          - {pkg: github.com/fleetroll/fleetroll/agent/admission, desc: "the engine and admission meet only in agent/hold"}
        workload-kinds:
          list-mode: lax
          files: ["${config-path}/agent/**", "!${config-path}/agent/workload/**", "!$test"]
          allow:
          - github.com/fleetroll/fleetroll/agent/workload/adapter
          - github.com/fleetroll/fleetroll/agent/workload/catalog
          - github.com/fleetroll/fleetroll/agent/workload/resource
          deny:
          - pkg: github.com/fleetroll/fleetroll/agent/workload/
            desc: only agent/workload/catalog knows the kinds
        routers:
          list-mode: lax
          files:
          - "${config-path}/agent/{engine,link,progress,admission,workload}/**"
          - "${config-path}/agent/traffic/{network,shared}/**"
          - "!$test"
          allow:
          - github.com/fleetroll/fleetroll/agent/traffic/network
          - github.com/fleetroll/fleetroll/agent/traffic/routers
          - github.com/fleetroll/fleetroll/agent/traffic/shared
          deny:
          - pkg: github.com/fleetroll/fleetroll/agent/traffic/
            desc: only agent/traffic/routers knows the providers
        # test/imports reads these files' patterns, and checks what they import indirectly.
        planners:
          files:
          - "${config-path}/agent/{progress,podhealth,link/follow,link/state}/**"
          - "${config-path}/agent/workload/*.go"
          - "${config-path}/hub/{planner,snapshot,history,trigger,waves,status,placement,window}/**"
          - "${config-path}/internal/analysis/**"
          - "!${config-path}/internal/analysis/source/**"
          - "!$test"
          deny:
          - {pkg: context, desc: &pure "a planner is given all that it knows, and returns what to write"}
          - {pkg: crypto/rand, desc: *pure}
          - {pkg: math/rand, desc: *pure}
          - {pkg: net/http, desc: *pure}
          - {pkg: os, desc: *pure}
          - {pkg: k8s.io/apimachinery/pkg/util/rand, desc: *pure}
          - {pkg: k8s.io/client-go, desc: *pure}
          - {pkg: k8s.io/utils/clock, desc: *pure}
          - {pkg: sigs.k8s.io/controller-runtime, desc: *pure}
          - {pkg: github.com/fleetroll/fleetroll/agent/watch, desc: *pure}
          - {pkg: github.com/fleetroll/fleetroll/internal/analysis/source, desc: *pure}
          - {pkg: github.com/fleetroll/fleetroll/internal/reconciling, desc: *pure}
        plugins:
          list-mode: lax
          files: ["${config-path}/plugins/**"]
          allow: [github.com/fleetroll/fleetroll/apis, github.com/fleetroll/fleetroll/plugins]
          deny:
          - pkg: github.com/fleetroll/fleetroll
            desc: a shipped plugin has only what any other has, which is apis
        libraries:
          files: ["${config-path}/{agent,config,hub,internal}/**"]
          deny:
          - pkg: github.com/fleetroll/fleetroll/cmd
            desc: cmd wires the libraries, which do not know of it
          - pkg: github.com/fleetroll/fleetroll/plugins
            desc: plugins are programs of their own
        product:
          files: ["${config-path}/{agent,cmd,config,hub,internal}/**", "!$test"]
          deny:
          - pkg: github.com/fleetroll/fleetroll/test
            desc: only tests import test
          - pkg: github.com/fleetroll/fleetroll/hack
            desc: hack holds the project's tools, and is no part of the product
        internal:
          files: ["${config-path}/internal/**", "!${config-path}/internal/cli/**"]
          deny:
          - pkg: github.com/fleetroll/fleetroll/agent
            desc: both sides import internal, so it imports neither
          - pkg: github.com/fleetroll/fleetroll/hub
            desc: both sides import internal, so it imports neither
        cli:
          files: ["${config-path}/internal/cli/**"]
          deny:
          - pkg: github.com/fleetroll/fleetroll/agent
            desc: the kubectl plugin knows the agent only by its API
          - {pkg: github.com/fleetroll/fleetroll/hub$, desc: &controller "the kubectl plugin asks the hub's planners, and runs none of its controllers"}
          - {pkg: github.com/fleetroll/fleetroll/hub/clusterapi, desc: *controller}
          - {pkg: github.com/fleetroll/fleetroll/hub/membership, desc: *controller}
          - {pkg: github.com/fleetroll/fleetroll/hub/metrics, desc: *controller}
          - {pkg: github.com/fleetroll/fleetroll/hub/release, desc: *controller}
        servers:
          files: ["${config-path}/{agent,hub,internal,cmd/fleetroll-agent,cmd/fleetroll-hub}/**", "!${config-path}/internal/cli/**"]
          deny:
          - pkg: github.com/fleetroll/fleetroll/internal/cli
            desc: internal/cli runs only in the kubectl plugin
    forbidigo:
      forbid:
      - pattern: ^time\.Sleep$
        msg: wait for a condition, not for time to pass
      - pattern: ^(time\.(Now|Since|Until)|metav1\.Now(Micro)?)$
        msg: a planner is told the time
      - pattern: ^context\.TODO$
        msg: pass the caller's context
      - pattern: (\.(Message|Refusal|state|record|caches|cacheOf|seen|memory|report|fault|alarm|views?)|^read|^hold\.Of)$
        msg: the simulation's checks go by the ledger, and not by the product's records or messages
      - pattern: \.(CurrentStepState|FinalisingStep)$
        msg: the step planner goes by the decoded stage
    ginkgolinter:
      forbid-focus-container: true
    gocyclo:
      min-complexity: 20
    importas:
      alias:
      - {pkg: 'k8s.io/api/(\w+)/(v\w+)', alias: $1$2}
      - {pkg: k8s.io/apimachinery/pkg/api/errors, alias: apierrors}
      - {pkg: k8s.io/apimachinery/pkg/apis/meta/v1, alias: metav1}
      - {pkg: sigs.k8s.io/controller-runtime, alias: ctrl}
    modernize:
      # Whether an API field is omitempty or omitzero is a matter of its schema.
      disable: [omitzero]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
      - name: dot-imports
        arguments:
        - allowed-packages: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega, github.com/onsi/gomega/gstruct]
      - name: early-return
      - name: use-any
    staticcheck:
      # revive checks dot imports and the form of doc comments.
      checks: [all, -ST1001, -ST1020, -ST1021, -ST1022]
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
    - text: a planner is told the time
      path-except: ^(agent/progress(/\w+)?|agent/podhealth|agent/link/follow|hub/(planner|snapshot|history|trigger|waves|status|placement|window)|internal/analysis(/query)?)/[^/]+$
    - text: the step planner goes by the decoded stage
      path-except: ^agent/progress/(routing/|status/)?[^/]+$
    - text: the step planner goes by the decoded stage
      path: _test\.go$
    - text: the simulation's checks go by the ledger
      path-except: ^test/simulation/(check|ledger|people|ending|writes)[^/]*$
    # A fuzzed property is the test itself.
    - linters: [thelper]
      source: fuzzing\.Run\(

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/fleetroll/fleetroll]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
