#!/usr/bin/env bash
# Measures pre-pulls on the testbed, which must be up and deployed. See docs/curated-images.md.
#
#   measure-prepull.sh start    a pod's start with and without a pre-pull, for 1 GiB images
#   measure-prepull.sh scale    the controller's cost with 1,000 Node objects and 100 CuratedImages
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
eval "$("$here/testbed" env)"
run=measure-$$
label=podwright.dev/test=$run
labels="labels: {podwright.dev/test: $run}"
work=$(mktemp -d)

now() { date +%s%3N; }

create() { kubectl create --validate=false -f - >/dev/null; }

curated() { # name image prepull
  echo "---"
  echo "{apiVersion: podwright.dev/v1, kind: CuratedImage, metadata: {name: $run-$1, $labels}, spec: {image: '$2', prepull: {$3}}}"
}

await_status() { # name field value
  kubectl wait "curatedimage/$run-$1" --for="jsonpath={.status.$2}=$3" --timeout=5m >/dev/null
}

time_pod() { # name image
  local began
  began=$(now)
  kubectl -n "$run" run "$1" --image "$2" --command -- /busybox sleep 600 >/dev/null
  kubectl -n "$run" wait "pod/$1" --for=condition=Ready --timeout=5m >/dev/null
  echo "$1: $(($(now) - began)) ms from kubectl run to Ready"
}

measure_start() {
  trap 'kubectl delete curatedimages,namespaces -l "$label" --wait=false >/dev/null; rm -r "$work"' EXIT
  echo "{apiVersion: v1, kind: Namespace, metadata: {name: $run, $labels}}" | create
  chmod 755 "$work"
  cp /bin/busybox "$work/"
  for name in cold warm; do
    head -c 1G /dev/urandom >"$work/weights"
    "$here/testbed" push "$work" "$run/$name:1"
  done
  time_pod without-prepull "registry.test/$run/cold:1"
  curated warm "registry.test/$run/warm:1" "" | create
  await_status warm nodes 2/2
  kubectl get curatedimage "$run-warm"
  for attempt in 1 2 3; do time_pod "with-prepull-$attempt" "registry.test/$run/warm:1"; done
}

# The API server counts requests by FlowSchema. These two leave out watches and the leader's Lease.
count_requests() { # name verbs
  create <<E
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: $run-$1, $labels}
spec:
  matchingPrecedence: 500
  priorityLevelConfiguration: {name: workload-low}
  rules:
  - subjects: [{kind: ServiceAccount, serviceAccount: {namespace: podwright-system, name: podwright-controller}}]
    resourceRules:
    - {verbs: [$2], apiGroups: ["", apps, batch, events.k8s.io, podwright.dev], resources: ["*"], namespaces: ["*"], clusterScope: true}
E
}

in_controller() { kubectl -n podwright-system exec deployment/podwright-controller -- busybox "$@"; }

totals() { # prints reads, writes and milliseconds of CPU
  kubectl get --raw /metrics | awk -v run="$run" '
    /^apiserver_flowcontrol_dispatched_requests_total/ && index($0, run "-reads") { reads = $NF }
    /^apiserver_flowcontrol_dispatched_requests_total/ && index($0, run "-writes") { writes = $NF }
    END { printf "%d %d ", reads, writes }'
  in_controller cat /proc/1/stat | awk '{ print ($14 + $15) * 10 }'
}

step() { # title command...
  local title=$1 before after began
  shift
  read -ra before < <(totals)
  began=$(now)
  "$@"
  sleep 5
  read -ra after < <(totals)
  echo "$title: $((after[0] - before[0])) reads, $((after[1] - before[1])) writes," \
    "$((after[2] - before[2])) ms of CPU, in $((($(now) - began) / 1000)) s"
}

add_nodes() {
  for i in $(seq 1000); do
    echo "---"
    echo "{apiVersion: v1, kind: Node, metadata: {name: $run-$i, labels: {podwright.dev/test: $run, kubernetes.io/os: linux}},"
    echo " spec: {taints: [{key: pool-$((i % 5)), effect: NoSchedule}]}}"
  done | create
}

# The nodes' taints keep these DaemonSets without pods: the testbed could not hold 100,000.
add_images() {
  for i in $(seq 100); do
    curated "$i" "registry.test/samples/no-shell:1" "nodeSelector: {podwright.dev/test: $run}"
  done | create
  until [ "$(kubectl get curatedimages -l "$label" | grep -c NoNodes)" = 100 ]; do sleep 2; done
}

cover_one_pool() {
  local tolerations='[{"key":"pool-0"},{"key":"node.kubernetes.io/not-ready"},{"key":"node.kubernetes.io/unreachable"}]'
  kubectl patch "curatedimage/$run-1" --type=merge -p "{\"spec\":{\"prepull\":{\"tolerations\":$tolerations}}}" >/dev/null
  kubectl -n podwright-prepull wait "daemonset/prepull-$run-1" --for='jsonpath={.status.currentNumberScheduled}=200' --timeout=3m >/dev/null
}

await_leader() {
  kubectl -n podwright-system rollout status deployment/podwright-controller >/dev/null
  until kubectl -n podwright-system logs deployment/podwright-controller | grep "is the leader" >/dev/null; do sleep 1; done
}

set_cap() {
  helm -n podwright-system upgrade podwright "$here/../../../charts/podwright" --reuse-values --set "prepull.maxImages=$1" --wait >/dev/null
}

remove_all() { # path
  # A large collection takes more than one request's time limit.
  for _ in 1 2 3 4 5; do kubectl delete --raw "/$1" >/dev/null && return; done
}

remove_scale() {
  for path in apis/podwright.dev/v1/{curatedimages,nodehealthpolicies} apis/flowcontrol.apiserver.k8s.io/v1/flowschemas api/v1/nodes; do
    remove_all "$path?labelSelector=$label"
  done
  remove_all "api/v1/namespaces/podwright-prepull/pods?labelSelector=podwright.dev/prepull=prepull-$run-1"
  set_cap 20
  rmdir "$work"
}

measure_scale() {
  trap remove_scale EXIT
  set_cap 100
  await_leader
  count_requests reads "get, list"
  count_requests writes "create, update, patch, delete"
  echo "{apiVersion: podwright.dev/v1, kind: NodeHealthPolicy, metadata: {name: $run, $labels}, spec: {}}" | create
  sleep 3
  step "1,000 nodes join" add_nodes
  step "100 images are created" add_images
  step "Nothing changes" sleep 10
  step "One image is refreshed, and is the same" kubectl annotate "curatedimage/$run-1" podwright.dev/refresh=1
  read -ra before < <(totals)
  kubectl -n podwright-system delete pods -l app.kubernetes.io/component=controller >/dev/null
  await_leader
  sleep 10
  read -ra after < <(totals)
  echo "The controller restarts: $((after[0] - before[0])) reads, $((after[1] - before[1])) writes, ${after[2]} ms of CPU"
  step "One image gets 200 pods that cannot start" cover_one_pool
  in_controller grep VmHWM /proc/1/status
}

case ${1:-} in
  start) measure_start ;;
  scale) measure_scale ;;
  *) echo "usage: measure-prepull.sh start|scale" >&2 && exit 2 ;;
esac
