# shellcheck shell=bash
# The registry that every registry name leads to, and its first images.

REGISTRY_NAMES=(mcr.microsoft.com docker.io registry-1.docker.io index.docker.io ghcr.io registry.test)

write_registry_configs() {
  issue registry /CN=registry "IP:$CONTROL_IP$(printf ',DNS:%s' "${REGISTRY_NAMES[@]}")"
  cat >etc/registry.yaml <<E
version: 0.1
storage: {filesystem: {rootdirectory: $DIR/registry}, delete: {enabled: true}}
http: {addr: "$CONTROL_IP:443", tls: {certificate: $DIR/pki/registry.crt, key: $DIR/pki/registry.key}}
E
  # The same images again, behind a password.
  htpasswd -Bbc etc/htpasswd tester correct-horse 2>/dev/null
  sed "s/:443/:$PRIVATE_PORT/" etc/registry.yaml >etc/private-registry.yaml
  echo "auth: {htpasswd: {realm: testbed, path: $DIR/etc/htpasswd}}" >>etc/private-registry.yaml
  lead_nodes_to_registry _default "$CONTROL_IP"
  lead_nodes_to_registry "$PRIVATE_REGISTRY" "$CONTROL_IP:$PRIVATE_PORT"
}

# As the server and not as a mirror, after which containerd would try the registry's own name.
# containerd 1.6 refuses the file without its empty table of mirrors.
lead_nodes_to_registry() { # name address
  mkdir -p "etc/certs.d/$1"
  cat >"etc/certs.d/$1/hosts.toml" <<E
server = "https://$2"
ca = "$DIR/pki/ca.crt"
[host]
E
}

crane_here() { SSL_CERT_FILE=$DIR/pki/ca.crt crane "$@" 2>>"$DIR/log/crane"; }

configure_image() { # repository:tag [crane mutate flags]
  crane_here mutate "$CONTROL_IP/$1" --set-platform linux/amd64 -t "$CONTROL_IP/$1" "${@:2}"
}

push() { # rootfs repository:tag [crane mutate flags]
  local layer
  layer=$(mktemp)
  tar -C "$1" -cf "$layer" .
  crane_here append -f "$layer" -t "$CONTROL_IP/$2" >/dev/null
  rm "$layer"
  configure_image "${@:2}"
}

push_sample_images() {
  mkdir -p rootfs/shell/{bin,tmp} rootfs/bare/app
  chmod 1777 rootfs/shell/tmp
  cp /bin/busybox rootfs/shell/bin/
  for applet in $(/bin/busybox --list | grep -vx busybox); do ln -s busybox "rootfs/shell/bin/$applet"; done
  cp /bin/busybox rootfs/bare/app/env
  push rootfs/shell "${PAUSE#*/}" --entrypoint /bin/sh,-c,'trap exit TERM; sleep 2147483647 & wait'
  push rootfs/shell mirror/docker/library/busybox:1.35 --cmd sh --env PATH=/bin
  push rootfs/bare samples/no-shell:1 --entrypoint /app/env --user 65532
}
