#!/usr/bin/env bash
# Has a built release write FOLDER/stored from FOLDER/input, against an API server on loopback.
# Usage: record.sh RELEASE_CHECKOUT FOLDER
set -euo pipefail
release=$(readlink -f "$1") input=$(readlink -f "$2")/input stored=$(readlink -f "$2")/stored
podwright=$release/podwright port=${FIRST_PORT:-27440} work=$(mktemp -d) started=()
trap 'kill -KILL "${started[@]}"; echo "The logs are in $work"' EXIT
mkdir -p "$stored"
cd "$work"
export KUBECONFIG=$work/kubeconfig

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
  --disable-admission-plugins ServiceAccount
start registry python3 -c '
import http.server, json, sys
bodies = json.load(open(sys.argv[1]))
class Registry(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path in bodies else 404)
        self.end_headers()
        self.wfile.write(bodies.get(self.path, "").encode())
http.server.HTTPServer(("127.0.0.1", int(sys.argv[2])), Registry).serve_forever()
' "$input/registry.json" $((port + 3))
echo "registries: {'*': {endpoint: 'http://127.0.0.1:$((port + 3))'}}" >registries.yaml

"$podwright" bundle pack "$input/source" -o "$stored/bundle.zip" >"$stored/bundle.digest"
digest=$(cat "$stored/bundle.digest")
sed "s/DIGEST/$digest/" "$input/job.yaml" >"$stored/submitted-job.yaml"

await kubectl get --raw /readyz
kubectl create -f "$release/charts/podwright/crds" -f "$input/cluster.yaml"
await kubectl apply -f "$input/policies.yaml"
# It is there before the webhook is, so the scan finds a violation.
sed 's/name: forbidden/name: earlier/' "$input/forbidden-job.yaml" | kubectl create -f -
kubectl create -f - <<END
{apiVersion: podwright.dev/v1, kind: SourceBundle, metadata: {name: code, namespace: research},
  spec: {digest: "$digest", claimName: data, source: {url: "https://code.test/bundle.zip"}}}
END

common=(--host=127.0.0.1 --registries=registries.yaml --helper-image=mirror.test/podwright:released)
start webhook "$podwright" serve "${common[@]}" --port=$((port + 4)) --health-port=$((port + 5)) \
  --tls-cert=tls.crt --tls-key=tls.key
start controller "$podwright" controller "${common[@]}" --health-port=$((port + 6))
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
  rules: [{apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}]
END
done
refused() { [[ $(kubectl create -f "$input/forbidden-job.yaml" --dry-run="$1" 2>&1) == *denied* ]]; }
await refused server
kubectl apply -f "$stored/submitted-job.yaml" -f "$input/excepted-job.yaml"
refused none

kubectl wait --timeout=2m --for=jsonpath='{.status.violations}'=1 imagepolicy/mirror
kubectl wait --timeout=2m --for=jsonpath='{.status.digest}' curatedimage/trainer
kubectl wait --timeout=2m --for=jsonpath='{.metadata.annotations.podwright\.dev/health}' node/faulty
kubectl get -n research job/train -o yaml >"$stored/admitted-job.yaml"
kubectl get -f "$input/policies.yaml" -o yaml >"$stored/policies.yaml"
kubectl get -n research sourcebundle/code -o yaml >"$stored/source-bundle.yaml"
cp webhook.out "$stored/audit.log"
"$podwright" audit -f "$stored/audit.log" --dry-runs -o json >"$stored/audit.json"
curl -fsS "http://127.0.0.1:$((port + 6))/metrics" | grep '^podwright_' >"$stored/controller-metrics.txt"
