# shellcheck shell=bash
# Small stand-ins for the public training images that the manual's tasks name. They hold real
# PyTorch for CPUs, from conda-forge, and real Open MPI and OpenSSH, from Debian.

LAYERS=${TESTBED_TOOLS:-/var/tmp/podwright-tools}-layers

add_debs() { # rootfs package...
  local rootfs=$1 cache
  shift
  cache=$(mktemp -d)
  mkdir -p "$cache/partial" "$rootfs"/{bin,etc,tmp}
  chmod 1777 "$rootfs/tmp"
  # As on a machine where nothing is installed, so that every dependency comes too.
  apt-get install -y -qq --download-only --no-install-recommends -o Dir::State::status=/dev/null \
    -o Dir::Cache::archives="$cache" -o APT::Sandbox::User=root "$@" >&2
  for deb in "$cache"/*.deb; do dpkg -x "$deb" "$rootfs"; done
  rm -rf "$cache" "$rootfs"/usr/share/{doc,man,locale,info}
}

build_pytorch() {
  add_debs "$1" libc6 dash
  micromamba create -q -y -p "$1/opt/conda" --relocate-prefix /opt/conda --always-copy -c conda-forge \
    python=3.12 pytorch-cpu nomkl numpy >&2
  rm -rf "$1"/opt/conda/{include,share/{doc,man},lib/*.a,lib/python3.12/site-packages/torch/{include,test}}
  echo 'root:x:0:0::/root:/bin/sh' >"$1/etc/passwd"
}

# The user, the port and the files of ssh are those of Kubeflow Trainer's MPI images.
build_mpi() {
  add_debs "$1" python3-mpi4py openmpi-bin openssh-server dash
  ln -s mpirun.openmpi "$1/usr/bin/mpirun"
  printf '%s\n' root:x:0:0::/root:/bin/sh mpiuser:x:1000:1000::/home/mpiuser:/bin/sh >"$1/etc/passwd"
  mkdir -p "$1/home/mpiuser"
  printf '%s\n' 'Port 2222' 'HostKey /home/mpiuser/.ssh/id_rsa' 'PidFile none' 'StrictModes no' \
    >"$1/home/mpiuser/.sshd_config"
  printf '%s\n' 'Port 2222' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' >"$1/etc/ssh/ssh_config"
  chown -R 1000:1000 "$1/home/mpiuser"
}

build_training_layers() {
  local rootfs
  mkdir -p "$LAYERS"
  for name in pytorch mpi; do
    [ ! -e "$LAYERS/$name.tar.gz" ] || continue
    rootfs=$LAYERS/$name
    rm -rf "$rootfs"
    "build_$name" "$rootfs"
    tar -C "$rootfs" -c . | gzip -1 >"$LAYERS/part"
    mv "$LAYERS/part" "$LAYERS/$name.tar.gz"
    rm -rf "$rootfs"
  done
}

push_training_images() {
  require_up
  build_training_layers
  push_layer "$LAYERS/pytorch.tar.gz" pytorch/pytorch:2.8.0-cuda12.8-cudnn9-runtime --env PATH=/opt/conda/bin:/bin
  push_layer "$LAYERS/mpi.tar.gz" kubeflow/trainer/deepspeed-runtime:v2.1.0 --env PATH=/usr/bin:/bin --user 1000
}
