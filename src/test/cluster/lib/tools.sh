# shellcheck shell=bash
# Installs the programs that the tests need.

CONTAINERD_SUITE=forky
CONTAINERD_PROGRAMS=(containerd containerd-shim-runc-v2 ctr)

# Two JVMs of tests may ask at once, so it locks this file.
install_tools() {
  {
    flock 9
    install_missing_tools 9<&-
  } 9<"${BASH_SOURCE[0]}"
}

install_missing_tools() {
  # The client stays the same, because the tests compare Podwright with it.
  [ -x "$TOOLS/bin/coredns" ] || micromamba create -q -y -p "$TOOLS" -c conda-forge \
    kubernetes-server="$KUBERNETES" kubernetes-client="$NEWEST_KUBERNETES" kubernetes-helm crane coredns >&2
  local version
  for version in 2.6.0 3.0.4; do
    [ ! -x "$TOOLS/bin/cosign${version%%.*}" ] || continue
    micromamba create -q -y -p "$TOOLS/cosign-$version" -c conda-forge cosign="$version" >&2
    ln -sf "../cosign-$version/bin/cosign" "$TOOLS/bin/cosign${version%%.*}"
  done
  ln -sf cosign3 "$TOOLS/bin/cosign"
  [ -x "$TOOLS/bin/actionlint" ] || micromamba install -q -y -p "$TOOLS" -c conda-forge actionlint >&2
  # Without root: what the control-plane tests need, and no more.
  if [ "$(id -u)" != 0 ]; then
    command -v etcd >/dev/null || micromamba install -q -y -p "$TOOLS" -c conda-forge etcd >&2
    return
  fi
  install_debian_packages
  ! has_image_volumes || [ -d "$TOOLS/containerd" ] || install_containerd
}

install_debian_packages() {
  local debs=(etcd-server containerd runc containernetworking-plugins docker-registry
    busybox-static bash-static iptables conntrack iproute2 openssl apache2-utils shellcheck python3
    openssh-server openssh-client curl git tinyproxy-bin
    isal) # containerd unpacks layers sooner with its igzip.
  dpkg -s "${debs[@]}" >/dev/null 2>&1 && [ -x "$TOOLS/bin/promtool" ] && return
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debs[@]}" >&2
  # Only the tool: installing the package would start a server.
  (cd "$TOOLS" && apt-get download -qq prometheus 2>/dev/null &&
    dpkg --fsys-tarfile prometheus_*.deb | tar -x --strip-components=2 ./usr/bin/promtool && rm prometheus_*.deb)
}

# Image volumes need containerd 2.1, and Debian 12 has 1.6. This unpacks the programs of a later
# suite, from the mirror that this machine uses, and leaves the machine's own packages as they are.
install_containerd() {
  local work=$TOOLS/containerd.part mirror
  local advice="To go on, put ${CONTAINERD_PROGRAMS[*]} of containerd 2.1 or newer in $TOOLS/containerd."
  [ -n "$(debian_mirror)" ] || apt-get update -qq
  mirror=$(debian_mirror)
  [ -n "$mirror" ] || fail "apt has no source of Debian's packages. $advice"
  rm -rf "$work"
  mkdir -p "$work/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $CONTAINERD_SUITE main" \
    >"$work/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User=root)
  (cd "$work" && "${apt[@]}" update && "${apt[@]}" download "containerd/$CONTAINERD_SUITE") >&2 ||
    fail "cannot download containerd from Debian's suite $CONTAINERD_SUITE. $advice"
  dpkg -x "$work"/containerd_*.deb "$work"
  for program in "${CONTAINERD_PROGRAMS[@]}"; do
    "$work/usr/bin/$program" -v >/dev/null ||
      fail "$program of Debian's suite $CONTAINERD_SUITE does not run here. It may need that suite's C library. $advice"
  done
  mv "$work/usr/bin" "$TOOLS/containerd"
  rm -rf "$work"
}

debian_mirror() {
  # shellcheck disable=SC2016 # It is apt's variable.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p
}

minor_version() { cut -d. -f2 <<<"$KUBERNETES"; }

# An older Kubernetes stands for an older cluster: it has the machine's own containerd, and no image volumes.
has_image_volumes() { [ "$(minor_version)" -ge 34 ]; }
