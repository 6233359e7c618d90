#!/usr/bin/env bash
# Has a built release write FOLDER/stored from FOLDER/input, against an API server on loopback.
# Usage: record.sh RELEASE_CHECKOUT FOLDER
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
release=$(readlink -f "$1") input=$(readlink -f "$2")/input stored=$(readlink -f "$2")/stored
podwright=$release/podwright port=${FIRST_PORT:-27440} work=$(mktemp -d) started=()
trap 'kill -KILL "${started[@]}"; echo "The logs are in $work"' EXIT
mkdir -p "$stored"
cd "$work"
export KUBECONFIG=$work/kubeconfig DOCKER_CONFIG=$work

start() { "${@:2}" >"$1.out" 2>"$1.err" & started+=($!); }
await() {
  for _ in $(seq 240); do if "$@" &>/dev/null; then return; fi; sleep 0.5; done
  echo "Gave up on: $*" >&2
  return 1
}

openssl req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=loopback \
  -addext subjectAltName=IP:127.0.0.1 2>/dev/null
token=$(openssl rand -hex 16)
echo "$token,alice,1,system:masters" >tokens
cat >kubeconfig <<END
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: "https://127.0.0.1:$port", certificate-authority: $work/tls.crt}}]
users: [{name: u, user: {token: "$token"}}]
END
etcd=http://127.0.0.1:$((port + 1))
start etcd etcd --unsafe-no-fsync --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
  --listen-peer-urls "http://127.0.0.1:$((port + 2))"
start apiserver kube-apiserver --etcd-servers "$etcd" --bind-address 127.0.0.1 --secure-port "$port" \
  --advertise-address 127.0.0.1 --endpoint-reconciler-type none --tls-cert-file tls.crt \
  --tls-private-key-file tls.key --token-auth-file tokens --service-account-issuer https://loopback \
  --service-account-key-file tls.key --service-account-signing-key-file tls.key \
  --disable-admission-plugins ServiceAccount,TaintNodesByCondition
start registry python3 "$here/registry.py" $((port + 3)) "$input/registry.json" "$stored/pushed.json"
echo "registries: {'*': {endpoint: 'http://127.0.0.1:$((port + 3))'}}" >registries.yaml

"$podwright" bundle pack "$input/source" -o "$stored/bundle.zip" >"$stored/bundle.digest"
digest=$(cat "$stored/bundle.digest")
sed "s/DIGEST/$digest/" "$input/job.yaml" >"$stored/submitted-job.yaml"

await kubectl get --raw /readyz
kubectl create -f "$release/charts/podwright/crds" -f "$input/cluster.yaml"
await kubectl apply -f "$input/policies.yaml"
# It is there before the webhook is, so the scan finds a violation, and its image is not pre-pulled.
sed 's/name: forbidden/name: earlier/; s/^spec:/&\n  suspend: true/' "$input/forbidden-job.yaml" | kubectl create -f -
kubectl create -f - <<END
apiVersion: podwright.dev/v1
kind: SourceBundle
metadata: {name: code, namespace: research}
spec: {digest: "$digest", claimName: data, source: {url: "https://code.test/bundle.zip"}}
END

common=(--host=127.0.0.1 --registries=registries.yaml --helper-image=mirror.test/podwright:released --hooks-on-nodes)
start webhook "$podwright" serve "${common[@]}" --port=$((port + 4)) --health-port=$((port + 5)) \
  --tls-cert=tls.crt --tls-key=tls.key
start controller "$podwright" controller "${common[@]}" --health-port=$((port + 6)) \
  --evict --waiting-jobs --startup-taint=example.com/starting
await curl -f "http://127.0.0.1:$((port + 5))/readyz"
for stage in Mutating:mutate Validating:validate; do
  kubectl create -f - <<END
apiVersion: admissionregistration.k8s.io/v1
kind: ${stage%:*}WebhookConfiguration
metadata: {name: podwright}
webhooks:
- name: ${stage#*:}.podwright.dev
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  clientConfig: {url: "https://127.0.0.1:$((port + 4))/${stage#*:}", caBundle: $(base64 -w0 tls.crt)}
  rules: [{apiGroups: ["", batch], apiVersions: [v1], resources: [jobs, pods], operations: [CREATE, UPDATE]}]
  matchConditions:
  - {name: not-podwrights-own, expression: "!request.name.startsWith('podwright-') && !request.namespace.startsWith('podwright-')"}
END
done
refused() { [[ $(kubectl create -f "$input/forbidden-job.yaml" --dry-run="$1" 2>&1) == *denied* ]]; }
await refused server
kubectl apply -f "$stored/submitted-job.yaml" -f "$input/excepted-job.yaml" -f "$input/waiting-job.yaml"
refused none
refused none

cp -R "$input/source" source
git -C source init -q -b main
git -C source add .
git -C source -c user.name=alice -c user.email=alice@example.com commit -qm 'Train'
"$podwright" submit -f "$input/registry-job.yaml" -n team-a --source source --entrypoint run --no-claim \
  --oci code.test/team-a/code --registries registries.yaml

# No kubelet or Job controller runs here, so this does their part.
fail_pod() { # namespace name container message
  kubectl patch -n "$1" "pod/$2" --subresource=status -p "status: {phase: Failed, containerStatuses: [{name: $3,
    state: {terminated: {exitCode: 1, message: '$4', finishedAt: '$(date -u +%FT%TZ)'}}}]}"
}
kubectl run -n team-a stopped --image=python:3.12 --restart=Never
fail_pod team-a stopped stopped 'podwright: namespace hook "team" failed with exit status 1'
checks=(kubectl -n podwright-node-health)
find_check() {
  check=$("${checks[@]}" get jobs -o jsonpath='{.items[?(@.metadata.annotations.podwright\.dev/node=="failed-its-check")].metadata.name}')
  [ -n "$check" ]
}
await find_check
"${checks[@]}" run "$check" --image=mirror.test/gpu-check:1 --restart=Never --labels="podwright.dev/health-check=$check" \
  --annotations=podwright.dev/node=failed-its-check
fail_pod podwright-node-health "$check" "$check" 'GPU 3 is missing'
"${checks[@]}" patch "job/$check" --subresource=status -p "status: {startTime: '$(date -u +%FT%TZ)', failed: 1,
  conditions: [{type: FailureTarget, status: 'True'}, {type: Failed, status: 'True'}]}"

await_field() { kubectl wait --timeout=2m --for="jsonpath=$1" "${@:2}"; }
await_field '{.status.digest}' curatedimage/trainer
await_field '{.status.failures}=1' -n team-a namespacehook/team
await_field '{.status.tainted}=2' nodehealthpolicy/gpus
await_field '{.status.heldBack}=1' nodehealthpolicy/strict
await_field '{.status.waitingJobs.pulling}=1' nodewarmup/a100
await_field '{.spec.denials[0].count}=2' -n research denialhistory/podwright
# A new policy starts a scan, which now sees every workload.
kubectl delete imagepolicy/trial
kubectl apply -f "$input/policies.yaml"
await_field '{.status.violations}=1' imagepolicy/trial policyexception/legacy
sleep 5

kubectl get -n research job/train -o yaml >"$stored/admitted-job.yaml"
kubectl get -n team-a job/tune -o yaml >"$stored/registry-job.yaml"
kubectl get -f "$input/policies.yaml" -o yaml >"$stored/policies.yaml"
kubectl get -n research sourcebundle/code -o yaml >"$stored/source-bundle.yaml"
kubectl get -A nodes,jobs,daemonsets,pods,denialhistories -o yaml >"$stored/cluster.yaml"
cp webhook.out "$stored/audit.log"
"$podwright" audit -f "$stored/audit.log" --dry-runs -o json >"$stored/audit.json"
# As an hour later, when only the history is left.
kubectl delete events -A --all >/dev/null
"$podwright" audit -A -o json >"$stored/history.json"
curl -fsS "http://127.0.0.1:$((port + 6))/metrics" | grep '^podwright_' >"$stored/controller-metrics.txt"
