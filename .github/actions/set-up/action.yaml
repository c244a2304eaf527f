name: Set up
description: Installs Go, and restores the tools and the build caches that a job left last time.

inputs:
  cache:
    description: Names the caches. Jobs that build different things need different names.
    required: true

runs:
  using: composite
  steps:
  - uses: actions/setup-go@v6
    with:
      go-version-file: .go-version
      # It has one cache for all jobs, which the quickest would fill.
      cache: false
  - uses: actions/cache@v4
    with:
      path: |
        ~/.cache/go-build
        ~/.cache/golangci-lint
        ~/go/pkg/mod
      key: go-${{ inputs.cache }}-${{ hashFiles('.go-version', '**/go.sum') }}
      restore-keys: go-${{ inputs.cache }}-
  - uses: actions/cache@v4
    with:
      path: bin
      key: bin-${{ inputs.cache }}-${{ hashFiles('.go-version', 'Makefile', 'hack/tools/go.*', 'hack/install-*.sh') }}
  - name: Keep make from taking the new checkout for a change of the tools
    shell: bash
    run: touch --date=2000-01-01 hack/tools/go.mod hack/tools/go.sum
  - name: Let the traffic suite make its network namespace
    shell: bash
    run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
