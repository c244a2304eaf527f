name: Nightly

on:
  schedule:
  - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        include:
        - {name: all, targets: test-all}
        - {name: oldest, targets: test-fleet test-solo, kubernetes: "1.31"}
        - {name: demo, targets: demo vet-darwin}
        - {name: faults, targets: faults}
        - {name: mutants, targets: mutants}
        - {name: soak, targets: soak}
        - {name: fuzz, targets: fuzz}
    env:
      FLEETROLL_KUBERNETES: ${{ matrix.kubernetes }}
      HISTORIES: 100000
      # The run's number and six zeros, so that no night plays the seeds of another.
      FIRST_SEED: ${{ github.run_number }}000000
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
    - name: Keep the inputs that have failed
      uses: actions/upload-artifact@v4
      if: failure() && matrix.name == 'fuzz'
      with:
        name: fuzz-inputs
        path: "**/testdata/fuzz/**"
