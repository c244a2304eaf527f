#!/usr/bin/env bash
# Runs a cluster in namespaces and cgroups of its own until standard input ends, and then removes all of it.
# The caller holds the other end of that pipe, which the kernel closes however the caller dies.
set -euo pipefail
: "${STATE:?names a folder for the state of the cluster}"
here=$(dirname "$(realpath "$0")")
name=fleetroll-node-$$-$RANDOM

# The cluster's cgroups are children of ours, so every limit on the caller still holds.
parents=()
while IFS=: read -r _ controller path; do
  controller=${controller#name=}
  parent=/sys/fs/cgroup/${controller:-unified}${path%/}
  if [[ -d $parent ]]; then
    parents+=("$parent")
  elif [[ -n $controller ]]; then
    # As in a container that sees its host's paths. The kubelets' cgroups could not be removed afterwards.
    echo "this process's own cgroup is not at $parent" >&2
    exit 1
  fi
done </proc/self/cgroup

# The kernel refuses to remove a cgroup that has a process.
remove() {
  [[ ! -d $1 ]] || find "$1" -depth -type d -exec rmdir {} + 2>/dev/null
}

# If this script gets SIGKILL, its cluster dies too, but leaves empty cgroups for the next run.
sweep() {
  for cgroup in "$1"/fleetroll-node-*-*; do
    owner=${cgroup##*/fleetroll-node-}
    [[ -d /proc/${owner%-*} ]] || remove "$cgroup" || true
  done
}

confine() {
  for parent in "${parents[@]}"; do
    mkdir "$parent/$name"
    case $parent/ in
      /sys/fs/cgroup/cpuset/*) for file in cpus mems; do cat "$parent/cpuset.$file" >"$parent/$name/cpuset.$file"; done ;;
      # The whole cluster weighs as much as four processes.
      /sys/fs/cgroup/cpu[,/]*) echo 4096 >"$parent/$name/cpu.shares" ;;
    esac
    echo $BASHPID >"$parent/$name/cgroup.procs"
  done
}

# A PID namespace ends with its PID 1, and the mounts and the network end with their last process.
down() {
  trap '' HUP INT TERM
  for job in $(jobs -pr); do kill -KILL "$job"; done
  wait
  local deadline=$((SECONDS + 60))
  for parent in "${parents[@]}"; do
    until remove "$parent/$name"; do
      ((SECONDS < deadline)) || { echo "$parent/$name is still in use" >&2; exit 1; }
      sleep 0.2
    done
  done
  rm -rf --one-file-system "$STATE"
}

for parent in "${parents[@]}"; do sweep "$parent"; done
trap down EXIT
(
  confine
  exec setpriv --pdeathsig KILL unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc "$here/init.sh"
) </dev/null &
cluster=$!
echo $cluster >"$STATE/pid"

# A status above 128 is read's timeout.
until read -r -t 1 || (($? <= 128)); do
  kill -0 $cluster 2>/dev/null || { echo "the cluster has ended" >&2; exit 1; }
done
