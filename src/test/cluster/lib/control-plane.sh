# shellcheck shell=bash
# The API server, etcd, the controllers, the scheduler and DNS, with their credentials and network.

issue() { # name subject [subjectAltName]
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 \
    -CA pki/ca.crt -CAkey pki/ca.key -keyout "pki/$1.key" -out "pki/$1.crt" -subj "$2" \
    -addext basicConstraints=CA:FALSE ${3:+-addext "subjectAltName=$3"} 2>/dev/null
}

write_credentials() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 \
    -keyout pki/ca.key -out pki/ca.crt -subj /CN=testbed-ca 2>/dev/null
  openssl genrsa -out pki/sa.key 2048 2>/dev/null
  issue admin /O=system:masters/CN=admin
  issue apiserver /CN=apiserver "IP:$CONTROL_IP,IP:10.96.0.1,DNS:kubernetes.default.svc"
  issue proxy /CN=proxy "IP:$CONTROL_IP"
  issue host /CN=host "IP:$HOST_IP,IP:127.0.0.1,DNS:localhost"
  {
    kubectl config set-cluster testbed --server "https://$CONTROL_IP:6443" \
      --certificate-authority pki/ca.crt --embed-certs
    kubectl config set-credentials admin --client-certificate pki/admin.crt \
      --client-key pki/admin.key --embed-certs
    kubectl config set-context testbed --cluster testbed --user admin
    kubectl config use-context testbed
  } >/dev/null
}

write_control_plane_configs() {
  cp "$ROOT/src/test/cluster/audit.yaml" etc/
  # The API server shows this certificate to the webhook, if that asks for one.
  cat >etc/webhook.kubeconfig <<E
{apiVersion: v1, kind: Config, users: [{name: podwright.podwright-system.svc,
  user: {client-certificate: $DIR/pki/apiserver.crt, client-key: $DIR/pki/apiserver.key}}]}
E
  local admission="{apiVersion: apiserver.config.k8s.io/v1, kind: WebhookAdmissionConfiguration, kubeConfigFile: $DIR/etc/webhook.kubeconfig}"
  cat >etc/admission.yaml <<E
apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
- {name: MutatingAdmissionWebhook, configuration: $admission}
- {name: ValidatingAdmissionWebhook, configuration: $admission}
E
  # It forwards nothing: a name outside the cluster does not exist.
  cat >etc/Corefile <<E
cluster.local in-addr.arpa {
  bind $CONTROL_IP
  errors
  kubernetes cluster.local in-addr.arpa {
    kubeconfig $KUBECONFIG testbed
    ttl 5
  }
}
. {
  bind $CONTROL_IP
  template ANY ANY {
    rcode NXDOMAIN
  }
}
E
}

# The cluster's network reaches this machine's end of one veth pair and nothing else.
connect_control_plane() {
  ip netns add "$NETNS"
  ip link add pw-host type veth peer name eth0 netns "$NETNS"
  ip addr add "$HOST_IP/30" dev pw-host
  ip link set pw-host up
  ip -n "$NETNS" addr add "$CONTROL_IP/30" dev eth0
  ip -n "$NETNS" link set lo up
  ip -n "$NETNS" link set eth0 up
  ip -n "$NETNS" route add "$SERVICES" dev eth0
  ip netns exec "$NETNS" sysctl -qw net.ipv4.ip_forward=1
  ip netns exec "$NETNS" iptables -t nat -A POSTROUTING -o eth0 -d "$HOST_IP" -j MASQUERADE
}

start_control_plane() {
  setsid nsenter --net="/run/netns/$NETNS" unshare --mount --uts --ipc --pid --fork \
    --kill-child --mount-proc "$SELF" _control-plane </dev/null &>log/testbed &
  echo $! >pid
  await "the API server" kubectl get serviceaccount default
}

run_api_server() {
  local features=()
  ! has_image_volumes || features=(
    --feature-gates 'MutatingAdmissionPolicy=true,ImageVolume=true'
    --runtime-config admissionregistration.k8s.io/v1beta1=true)
  kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$CONTROL_IP" \
    --tls-cert-file pki/apiserver.crt --tls-private-key-file pki/apiserver.key \
    --client-ca-file pki/ca.crt --authorization-mode Node,RBAC --allow-privileged \
    --service-cluster-ip-range "$SERVICES" --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file pki/sa.key --service-account-signing-key-file pki/sa.key \
    --kubelet-client-certificate pki/admin.crt --kubelet-client-key pki/admin.key \
    --kubelet-preferred-address-types InternalIP \
    --audit-policy-file etc/audit.yaml --audit-log-path log/audit \
    --admission-control-config-file etc/admission.yaml "${features[@]}"
}

# Process 1 of the cluster's namespaces.
run_control_plane() {
  cd "$DIR" || exit
  hide_host_state
  export GOGC=$SERVERS_GOGC
  docker-registry serve etc/registry.yaml &>log/registry &
  docker-registry serve etc/private-registry.yaml &>log/private-registry &
  etcd --data-dir etcd --unsafe-no-fsync &>log/etcd &
  # It comes back when a test kills it.
  while true; do run_api_server || sleep 1; done &>log/apiserver &
  await "the API server" kubectl get --raw /readyz
  kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --root-ca-file pki/ca.crt \
    --service-account-private-key-file pki/sa.key --use-service-account-credentials --kube-api-qps 200 \
    --flex-volume-plugin-dir "$DIR/volume-plugins" &>log/controller-manager &
  kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false &>log/scheduler &
  coredns -conf etc/Corefile &>log/coredns &
  wait
}

control_plane_init() { pgrep -P "$(cat "$DIR/pid")"; }
