# Written for GNU make 3.81 and BSD tools, which is what macOS ships.

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:

# The flags of the images, so that programs, tests, tools and images all share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(GOFLAGS)) -trimpath

ACTIONLINT_VERSION := 1.7.12
CNI_PLUGINS_VERSION := 1.3.0
HELM_VERSION := 4.2.0
KUBERNETES_VERSION := 1.34.3
OLDER_KUBERNETES_VERSIONS := 1.31.4 1.33.4
NODE_VERSION := 22.22.3
PROMETHEUS_VERSION := 2.34.0
RUNC_VERSION := 1.4.1
SHELLCHECK_VERSION := 0.11.0
TRAEFIK_VERSION := 3.7.1
# The last release, from which test/upgrade starts.
RELEASED_COMMIT := 7935c26510fbe619d136dcc0b2f09660800b4f7f

# Stamp files carry the version, so that a new version is a missing file.
ACTIONLINT := bin/conda/.actionlint-$(ACTIONLINT_VERSION)
HELM := bin/conda/.helm-$(HELM_VERSION)
KUBERNETES := bin/conda/.kubernetes-$(KUBERNETES_VERSION)
NODE := bin/conda/.node-$(NODE_VERSION)
OLDER_KUBERNETES := $(foreach version,$(OLDER_KUBERNETES_VERSIONS),bin/kubernetes-$(basename $(version))/.$(version))
PROMETHEUS := bin/conda/.prometheus-$(PROMETHEUS_VERSION)
RELEASED := bin/released/.$(RELEASED_COMMIT)
RUNC_AND_CNI := bin/conda/.runc-$(RUNC_VERSION)-cni-$(CNI_PLUGINS_VERSION)
SHELLCHECK := bin/conda/.shellcheck-$(SHELLCHECK_VERSION)
TRAEFIK := bin/conda/.traefik-$(TRAEFIK_VERSION)
PAGE_TOOLS := internal/cli/dashboard/node_modules/.package-lock.json
# FLEETROLL_KUBERNETES=1.31, 1.33 or 1.33-as-1.31 runs any suite on that version.
CLUSTER_TOOLS := bin/etcd bin/kwok $(KUBERNETES) $(if $(FLEETROLL_KUBERNETES),$(OLDER_KUBERNETES))
# Real traffic needs a network namespace, which only Linux has.
TRAFFIC_TOOLS := $(if $(filter Linux,$(shell uname -s)),$(TRAEFIK))
# Real pods need root and cgroup v1. Elsewhere their suite skips, and needs nothing.
POD_TOOLS := $(if $(shell [ "$$(id -u)" = 0 ] && ls /sys/fs/cgroup/memory/tasks 2>/dev/null),$(RUNC_AND_CNI) bin/node/.unpacked bin/etcd $(HELM) bin/release)

PROMTOOL := $(shell command -v promtool || echo bin/promtool)
# What a release is called, and where it goes.
VERSION ?= dev
REGISTRY ?= ghcr.io/fleetroll
IMAGE_PLATFORMS ?= linux/amd64,linux/arm64
CLI_PLATFORMS ?= linux/amd64,linux/arm64,darwin/amd64,darwin/arm64
CHART_VERSION = $(if $(filter v%,$(VERSION)),$(VERSION:v%=%),0.0.0-$(VERSION))
# These have dependencies that the programs do without.
SIDE_MODULES := hack/fluxapply hack/kind hack/release

REFERENCE := docs/reference
FUZZTIME ?= 1m

# What is marked nightly runs only if this is true, as in make test-all.
NIGHTLY ?= false
# make lint vets everything, so go test need not do it again.
GO_TEST := go test -vet=off
GO_SUITE := $(GO_TEST) -count=1 -timeout 25m
E2E_SUITE := test/e2e/e2e.test
GINKGO := bin/ginkgo --timeout=40m --silence-skips
E2E_FILTER := $(if $(filter true,$(NIGHTLY)),,&& !nightly)
E2E_TOOLS := build bin/fluxapply bin/ginkgo $(E2E_SUITE) bin/controller-gen $(CLUSTER_TOOLS) $(HELM) $(PROMETHEUS)

# The packages with tests that match a pattern.
tested = $(shell go list -e -f '{{if or .TestGoFiles .XTestGoFiles}}.{{slice .ImportPath (len .Module.Path)}}{{end}}' $(1))
# A simulated history has one thread, and the sandbox caps its address space below what the race detector needs.
UNRACED := ./test/simulation ./agent/traffic/script/sandbox
UNIT_IN_TEST := ./test/argocd ./test/bench/% ./test/process ./test/simulation
UNIT = $(filter-out ./test/%,$(call tested,./...)) $(filter $(UNIT_IN_TEST),$(call tested,./test/...))
# Any other folder of test/ runs in test-others. Every suite proves the harness, so its own test is nightly.
OTHER_SUITES = $(filter-out $(UNIT_IN_TEST) ./test/e2e ./test/gitops ./test/openkruise ./test/pods ./test/traffic $(if $(filter true,$(NIGHTLY)),,./test/cluster),$(call tested,./test/...))

MICROMAMBA := $(shell command -v micromamba || echo bin/micromamba)
NPM := PATH="$(CURDIR)/bin/conda/bin:$$PATH" npm --prefix internal/cli/dashboard
CONDA_FORGE := --yes --quiet --override-channels --channel conda-forge
CONDA_FLAGS := $(CONDA_FORGE) --prefix "$(CURDIR)/bin/conda"

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^##@ / { printf "\n%s\n", substr($$0, 5) } /^[a-z0-9-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

##@ Try it

.PHONY: demo
demo: build bin/fleet $(CLUSTER_TOOLS) ## Show a good and a bad release on a temporary fleet
	@bin/fleet demo

.PHONY: up
up: build bin/fleet $(CLUSTER_TOOLS) $(HELM) ## Start a hub and three members in the background
	@bin/fleet up

.PHONY: down
down: bin/fleet ## Stop that fleet and remove its state
	@bin/fleet down

##@ kind, which needs Docker

.PHONY: kind-up
kind-up: build bin/kind $(HELM) ## Run the charts in a hub and three members
	$(MAKE) images VERSION=dev REGISTRY=ghcr.io/fleetroll IMAGE_PLATFORMS=linux/$$(go env GOARCH)
	PATH="$(CURDIR)/bin:$(CURDIR)/bin/conda/bin:$$PATH" hack/kind/kind.sh up

.PHONY: kind-test
kind-test: build ## Run the fleet suite on those clusters
	FLEETROLL_KIND="$(CURDIR)/.kind" go test -count=1 -timeout 40m ./test/e2e -v -ginkgo.v -ginkgo.focus-file 'e2e/fleet_(release|failure|regions|decisions)_test.go'

.PHONY: kind-down
kind-down: bin/kind ## Delete those clusters
	PATH="$(CURDIR)/bin:$$PATH" hack/kind/kind.sh down

##@ Release

.PHONY: images
images: bin/release ## Write the images into dist/, and print their digests
	bin/release images --version $(VERSION) --registry $(REGISTRY) --platforms $(IMAGE_PLATFORMS)

.PHONY: push-images
push-images: bin/release ## Push the images to REGISTRY, tagged VERSION
	mkdir -p dist
	bin/release images --version $(VERSION) --registry $(REGISTRY) --platforms $(IMAGE_PLATFORMS) --push >dist/images.txt
	@cat dist/images.txt

.PHONY: charts
charts: $(HELM) ## Package the charts into dist/, for the images in REGISTRY
	rm -rf dist/charts && mkdir -p dist/charts && cp -R charts/fleetroll-* dist/charts
	for chart in fleetroll-hub fleetroll-agent; do \
	  sed "s|^  repository: .*|  repository: $(REGISTRY)/$$chart|" charts/$$chart/values.yaml >dist/charts/$$chart/values.yaml || exit; \
	done
	bin/conda/bin/helm package dist/charts/* --version $(CHART_VERSION) --app-version $(VERSION) --destination dist
	rm -r dist/charts

.PHONY: push-charts
push-charts: charts ## Push the charts to REGISTRY/charts
	bin/conda/bin/helm push dist/fleetroll-hub-$(CHART_VERSION).tgz oci://$(REGISTRY)/charts
	bin/conda/bin/helm push dist/fleetroll-agent-$(CHART_VERSION).tgz oci://$(REGISTRY)/charts

.PHONY: archives
archives: bin/release ## Write archives of the kubectl plugin, and their checksums, into dist/
	bin/release archives --version $(VERSION) --platforms $(CLI_PLATFORMS)

##@ Build

.PHONY: build
build: ## Build the hub, the agent, the kubectl plugin and the resource plugins into bin/
	go build -o bin/ ./cmd/...
	go build -o bin/plugins/ ./plugins/...

.PHONY: generate
generate: generate-code ## Write deep-copy code, CRDs, RBAC roles, the charts' copies and docs/reference
	$(MAKE) generate-reference

.PHONY: generate-reference
generate-reference: build
	rm -rf "$(REFERENCE)"
	go run ./hack/reference "$(REFERENCE)"

.PHONY: generate-code
generate-code: bin/controller-gen $(HELM)
	bin/controller-gen object paths=./apis/... paths=./agent/link/state
	bin/controller-gen crd paths=./apis/fleet/... output:crd:dir=config/hub/crd
	bin/controller-gen crd paths=./apis/rollouts/... paths=./agent/link/state output:crd:dir=config/agent/crd
	go run ./hack/spellings
	bin/controller-gen rbac:roleName=fleetroll-hub paths=./hub/... output:rbac:dir=config/hub/rbac
	bin/controller-gen rbac:roleName=fleetroll-agent paths=./agent/... output:rbac:dir=config/agent/rbac
	bin/controller-gen rbac:roleName=fleetroll-plugins paths=./plugins/... output:rbac:dir=config/plugins/rbac
	go run ./hack/charts
	hack/render-agent.sh

.PHONY: tools
tools: $(CLUSTER_TOOLS) $(OLDER_KUBERNETES) $(RELEASED) $(TRAFFIC_TOOLS) $(POD_TOOLS) $(HELM) $(PROMETHEUS) bin/controller-gen bin/fluxapply bin/golangci-lint $(SHELLCHECK) $(ACTIONLINT) $(PAGE_TOOLS) ## Install the pinned tools into bin/

.PHONY: clean
clean: down ## Stop the fleet and remove bin/, tools included
	rm -rf bin

##@ Check

.PHONY: test
test: test-unit test-clusters ## Run the tests of every commit

.PHONY: test-all
test-all: ## Run those, the ones that are marked nightly, and the ones on real neighbours
	$(MAKE) test NIGHTLY=true
	$(MAKE) test-gitops
	$(MAKE) test-openkruise

# A program with the race detector sleeps for a second before it exits, and some tests start hundreds.
.PHONY: test-unit
test-unit: ## Run the tests that need no cluster, with the race detector
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 $(GO_TEST) -race $(filter-out $(UNRACED),$(UNIT))
	$(GO_TEST) $(UNRACED)
	for module in $(SIDE_MODULES); do go -C $$module test -vet=off ./... || exit; done

# A suite spends about half its time waiting, so two run at once, the longest first.
.PHONY: test-clusters
test-clusters: $(E2E_TOOLS) $(PAGE_TOOLS) $(OLDER_KUBERNETES) $(RELEASED) $(TRAFFIC_TOOLS) $(POD_TOOLS) ## Run the suites on real control planes
	$(MAKE) -j2 test-fleet test-solo test-pods test-others test-traffic

.PHONY: test-fleet
test-fleet: $(E2E_TOOLS) $(PAGE_TOOLS) ## Run the specs of test/e2e that need a hub
	$(GINKGO) --label-filter='fleet $(E2E_FILTER)' $(E2E_SUITE)

.PHONY: test-solo
test-solo: $(E2E_TOOLS) ## Run the others, on two single clusters
	$(GINKGO) --label-filter='!fleet $(E2E_FILTER)' --procs=2 $(E2E_SUITE)

.PHONY: test-traffic
test-traffic: build $(CLUSTER_TOOLS) $(TRAFFIC_TOOLS) ## Send real requests through releases
	$(GO_SUITE) -v ./test/traffic -nightly=$(NIGHTLY)

.PHONY: test-pods
test-pods: build $(POD_TOOLS) ## Install the images and charts on real kubelets, and release a real program there
	$(GO_SUITE) -v ./test/pods

.PHONY: test-others
test-others: build $(CLUSTER_TOOLS) $(OLDER_KUBERNETES) $(RELEASED) $(HELM) ## Run the remaining suites: charts, routers, the upgrade and older Kubernetes
	$(GO_SUITE) -p 1 $(OTHER_SUITES)

.PHONY: test-gitops
test-gitops: build $(CLUSTER_TOOLS) ## Release from Git through Argo CD and Flux, given their paths as docs/testing.md says
	$(GO_SUITE) -v ./test/gitops

.PHONY: test-openkruise
test-openkruise: $(E2E_TOOLS) ## Run the specs of OpenKruise's kinds on its own manager, given FLEETROLL_KRUISE_MANAGER and FLEETROLL_KRUISE_CONFIG
	$(GO_SUITE) -v ./test/openkruise

HISTORIES ?= 200000
FIRST_SEED ?= 1

.PHONY: soak
soak: ## Play HISTORIES simulated histories from FIRST_SEED
	go test ./test/simulation -v -count=1 -timeout 0 -run TestHistories -histories $(HISTORIES) -first-seed $(FIRST_SEED)

.PHONY: mutants
mutants: ## Break each promise on purpose, and see the simulation catch it
	go test ./test/simulation -v -count=1 -timeout 0 -run TestMutantsAreCaught -mutants -histories 20000

.PHONY: fuzz
fuzz: ## Fuzz every target for FUZZTIME
	@set -e; grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]+' . | while IFS=': ' read -r file _ target; do \
	  echo "$$target in $${file%/*}"; \
	  go test "$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x $(FUZZFLAGS); \
	done

.PHONY: test-alerts
test-alerts: $(PROMTOOL) ## Check the alert rules, and run their unit tests
	$(PROMTOOL) check rules config/prometheus/alerts.yaml
	$(PROMTOOL) test rules config/prometheus/alerts_test.yaml

.PHONY: faults
faults: build $(CLUSTER_TOOLS) $(TRAFFIC_TOOLS) ## Release under real faults, for ROUNDS seeds from SEED on
	go test -v -count=1 -timeout 0 ./test/traffic -run TestFaults -rounds $(or $(ROUNDS),10) -seed $(or $(SEED),0)

.PHONY: lint
lint: bin/golangci-lint $(SHELLCHECK) $(ACTIONLINT) $(PAGE_TOOLS) ## Lint Go code, shell scripts, workflows and the dashboard's page
	bin/golangci-lint run ./...
	go vet ./...
	for module in $(SIDE_MODULES); do (cd $$module && ../../bin/golangci-lint run ./... && go vet ./...) || exit; done
	$(NPM) run lint
	find .ci/run hack test -type f \( -name '*.sh' -o -path .ci/run \) -exec bin/conda/bin/shellcheck {} +
	bin/conda/bin/actionlint -shellcheck bin/conda/bin/shellcheck .github/workflows/*.yaml

# Only the packages that make system calls: the others would compile client-go again.
.PHONY: vet-darwin
vet-darwin: ## Vet the code that differs on macOS
	GOOS=darwin go vet ./test/process ./hack/fleet/pidlock ./agent/traffic/script/sandbox

.PHONY: verify-generated
verify-generated: bin/controller-gen $(HELM) ## Fail if generated files, go.mod or go.sum are stale
	hack/verify-generated.sh

##@ Measure

.PHONY: bench-agent
bench-agent: build $(CLUSTER_TOOLS) $(HELM) ## Measure the agent against plain rolling updates; BENCH_FLAGS=--help lists the options
	@go run ./test/bench/agent $(BENCH_FLAGS)

.PHONY: bench-hub
bench-hub: build $(CLUSTER_TOOLS) ## Measure the hub with 1,000 members; BENCH_FLAGS=--help lists the options
	@go run ./test/bench/hub $(BENCH_FLAGS)

# Go knows best whether these are stale.
.PHONY: bin/fleet bin/fluxapply bin/ginkgo bin/kind bin/release $(E2E_SUITE)
bin/fleet:
	go build -o $@ ./hack/fleet
bin/fluxapply:
	go -C hack/fluxapply build -o ../../$@ .
bin/ginkgo:
	go build -o $@ github.com/onsi/ginkgo/v2/ginkgo
bin/kind:
	go -C hack/kind build -o ../../$@ sigs.k8s.io/kind
bin/release:
	go -C hack/release build -o ../../$@ .
$(E2E_SUITE):
	$(GO_TEST) -c -ldflags=-w -o $@ ./test/e2e

bin/controller-gen: PACKAGE := sigs.k8s.io/controller-tools/cmd/controller-gen
bin/etcd: PACKAGE := go.etcd.io/etcd/server/v3
bin/golangci-lint: PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint
bin/kwok: PACKAGE := sigs.k8s.io/kwok/cmd/kwok
bin/controller-gen bin/etcd bin/golangci-lint bin/kwok: hack/tools/go.mod hack/tools/go.sum
	go -C hack/tools build -o ../../$@ $(PACKAGE)

$(RELEASED):
	rm -rf $(@D)
	hack/build-commit.sh $(RELEASED_COMMIT) $(@D)
	touch $@

bin/promtool:
	hack/install-promtool.sh $@

# conda-forge has none of these, so their versions are the distribution's.
bin/node/.unpacked:
	hack/unpack-debs.sh $(@D) busybox-static containerd docker-registry
	touch $@

bin/micromamba:
	hack/install-micromamba.sh $@

$(KUBERNETES): | $(MICROMAMBA)
	rm -rf bin/conda
	$(MICROMAMBA) create $(CONDA_FLAGS) kubernetes-server=$(KUBERNETES_VERSION) kubernetes-client=$(KUBERNETES_VERSION)
	touch $@

$(OLDER_KUBERNETES): | $(MICROMAMBA)
	rm -rf $(@D)
	$(MICROMAMBA) create $(CONDA_FORGE) --prefix "$(CURDIR)/$(@D)" kubernetes-server=$(@F:.%=%)
	touch $@

$(ACTIONLINT): $(KUBERNETES) | $(MICROMAMBA)
	$(MICROMAMBA) install $(CONDA_FLAGS) actionlint=$(ACTIONLINT_VERSION)
	touch $@

$(HELM): $(KUBERNETES) | $(MICROMAMBA)
	$(MICROMAMBA) install $(CONDA_FLAGS) kubernetes-helm=$(HELM_VERSION)
	touch $@

$(NODE): $(KUBERNETES) | $(MICROMAMBA)
	$(MICROMAMBA) install $(CONDA_FLAGS) nodejs=$(NODE_VERSION)
	touch $@

$(PAGE_TOOLS): internal/cli/dashboard/package-lock.json $(NODE)
	$(NPM) ci --ignore-scripts --no-audit --no-fund
	touch $@

$(PROMETHEUS): $(KUBERNETES) | $(MICROMAMBA)
	$(MICROMAMBA) install $(CONDA_FLAGS) prometheus=$(PROMETHEUS_VERSION)
	touch $@

$(RUNC_AND_CNI): $(KUBERNETES) | $(MICROMAMBA)
	$(MICROMAMBA) install $(CONDA_FLAGS) kubernetes-node=$(KUBERNETES_VERSION) runc=$(RUNC_VERSION) cni-plugins=$(CNI_PLUGINS_VERSION)
	touch $@

$(SHELLCHECK): $(KUBERNETES) | $(MICROMAMBA)
	$(MICROMAMBA) install $(CONDA_FLAGS) shellcheck=$(SHELLCHECK_VERSION)
	touch $@

$(TRAEFIK): $(KUBERNETES) | $(MICROMAMBA)
	$(MICROMAMBA) install $(CONDA_FLAGS) traefik=$(TRAEFIK_VERSION)
	touch $@
