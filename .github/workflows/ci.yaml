name: CI

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  # Together, these run what .ci/run does with no arguments, but for test-pods.
  # That needs cgroup v1, which these runners lack. Here the job kind runs the images.
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
        - {name: static, targets: verify-generated lint test-alerts}
        - {name: unit, targets: test-unit}
        - {name: fleet, targets: test-fleet}
        - {name: solo, targets: test-solo}
        - {name: others, targets: test-traffic test-others}
    steps:
    - uses: actions/checkout@v5
      with:
        # test/upgrade builds an earlier commit.
        fetch-depth: 0
        persist-credentials: false
    - uses: ./.github/actions/set-up
      with:
        cache: ${{ matrix.name }}
    - run: .ci/run ${{ matrix.targets }}

  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-go@v6
      with:
        go-version-file: .go-version
        cache-dependency-path: "**/go.sum"
    - name: Make room for four clusters
      run: sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288
    - run: make kind-up
    - run: make kind-test
    - name: Collect the clusters' logs
      if: failure()
      run: bin/kind get clusters | xargs -I NAME bin/kind export logs --name NAME "$RUNNER_TEMP/logs/NAME"
    - uses: actions/upload-artifact@v4
      if: failure()
      with:
        name: kind-logs
        path: ${{ runner.temp }}/logs
    - run: make kind-down
      if: always()
