#!/usr/bin/env bash
# A real one-node Kubernetes cluster for a Debian machine that has root but no Docker and no image registry.
#
#   cluster.sh up        install what is missing, start it, print the path of its kubeconfig
#   cluster.sh down      stop it and delete its state (programs stay cached)
#   cluster.sh clients   install kubectl and helm alone, print their folder
#
# Exit status 3 means that this machine cannot do it, and the message says why.
#
# The node lives in its own network, mount, PID and cgroup namespaces: ending its first process
# ends every pod, and its only link is a veth pair to this machine, so pods reach nothing outside.
# Services work inside it; DNS and NetworkPolicy enforcement do not.
set -euo pipefail
CACHE=${TU_TEST_CACHE:-/var/tmp/terminal-universe-tests-$UID}
STATE=$CACHE/cluster
LINK=tu-test0 HOST_IP=10.223.0.1 NODE_IP=10.223.0.2 POD_NET=10.224.0.0/22 SERVICE_NET=10.225.0
KUBERNETES=1.34.3 PAUSE_IMAGE=localhost/pause:test
export KUBECONFIG=$STATE/kubeconfig KUBECACHEDIR=$STATE/kube-cache PATH=$CACHE/clients/bin:$CACHE/servers/bin:$PATH

cannot() {
  echo "$1" >&2
  exit 3
}

from_conda_forge() {
  local folder=$CACHE/$1
  shift
  [[ ! -f $folder/complete ]] || return 0
  type micromamba &>/dev/null || cannot "micromamba is not installed, and is needed to get $*"
  rm -rf "$folder"
  micromamba create -y -q -p "$folder" -c conda-forge "$@" >&2
  touch "$folder/complete"
}

clients() {
  from_conda_forge clients "kubernetes-client=$KUBERNETES" kubernetes-helm
  echo "$CACHE/clients/bin"
}

install() {
  ((EUID == 0)) || cannot "starting a cluster needs root"
  unshare --net --mount --pid --cgroup --fork true || cannot "this machine does not let root create namespaces"
  if ! type containerd runc buildah catatonit iptables ip openssl &>/dev/null || [[ ! -x /usr/lib/cni/bridge ]]; then
    "${SELF%/*}/../scripts/apt-install.sh" \
      containerd runc containernetworking-plugins iproute2 iptables buildah catatonit openssl >&2 || exit 3
  fi
  clients >/dev/null
  from_conda_forge servers kubernetes-{server,node}="$KUBERNETES" etcd
  [[ -f $CACHE/pause.tar ]] || build_pause_image
}

build_pause_image() {
  local box buildah=(buildah --root "$CACHE/pause" --runroot "$CACHE/pause/run" --storage-driver vfs)
  box=$("${buildah[@]}" from scratch)
  "${buildah[@]}" copy -q "$box" "$(readlink -f "$(command -v catatonit)")" /pause
  "${buildah[@]}" config --entrypoint '["/pause","-P"]' "$box"
  "${buildah[@]}" commit -q --rm "$box" "docker-archive:$CACHE/pause/image.tar:$PAUSE_IMAGE" >/dev/null
  mv "$CACHE/pause/image.tar" "$CACHE/pause.tar"
  rm -rf "$CACHE/pause"
}

configure() {
  mkdir -m 700 "$STATE"
  mkdir "$STATE"/{cni,log,var-lib,var-log}
  cd "$STATE"
  openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=test-cluster -keyout tls.key -out tls.crt \
    -addext "subjectAltName=IP:$NODE_IP,IP:$SERVICE_NET.1" 2>/dev/null
  local token
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >tokens.csv
  {
    kubectl config set-cluster test --server "https://$NODE_IP:6443" --certificate-authority tls.crt --embed-certs
    kubectl config set-credentials admin --token "$token"
    kubectl config set-context test --cluster test --user admin --namespace default
    kubectl config use-context test
  } >/dev/null
  cat >containerd.toml <<END
version = 2
root = "$STATE/containerd"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$PAUSE_IMAGE"
  restrict_oom_score_adj = true # root in a container may lack CAP_SYS_RESOURCE
  disable_apparmor = true
  disable_hugetlb_controller = true
  cni = { bin_dir = "/usr/lib/cni", conf_dir = "$STATE/cni" }
END
  cat >cni/10-pods.conflist <<END
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods0", "isGateway": true,
  "ipam": {"type": "host-local", "subnet": "$POD_NET", "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
  cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: false}, x509: {clientCAFile: $STATE/tls.crt}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
cgroupsPerQOS: false
featureGates: {InPlacePodVerticalScaling: false} # without those cgroups, a forced deletion can crash the kubelet
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
maxPods: 250
resolvConf: ""
makeIPTablesUtilChains: false
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 100Mi}
END
}

# Runs as the first process of the new namespaces.
node() {
  cd "$STATE"
  mount --make-rshared /
  mount -t tmpfs tmpfs /run
  mount --bind var-lib /var/lib
  mount --bind var-log /var/log
  # Mount each cgroup hierarchy again, so that its root is this process's own cgroup and pods nest below it.
  local mounts type dir options
  mounts=$(findmnt -rn -t cgroup,cgroup2 -o FSTYPE,TARGET,FS-OPTIONS)
  umount -R /sys/fs/cgroup
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while read -r type dir options; do mkdir -p "$dir" && mount -t "$type" -o "$options" none "$dir"; done <<<"$mounts"
  # The kubelet wants these machine-wide settings: show it copies, and leave the machine's as they are.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=/run/sysctl-${setting//[\/=]/-}
    echo "${setting#*=}" >"$file"
    [[ ! -e /proc/sys/${setting%=*} ]] || mount --bind "$file" "/proc/sys/${setting%=*}"
  done
  until ip link show node0 >/dev/null 2>&1; do sleep 0.1; done
  ip link set lo up
  ip addr add "$NODE_IP/30" dev node0
  ip link set node0 up

  etcd --data-dir /run/etcd --quota-backend-bytes 4000000000 >log/etcd 2>&1 &
  containerd --config containerd.toml >log/containerd 2>&1 &
  while :; do # started again if a test kills it
    kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$NODE_IP" \
      --tls-cert-file tls.crt --tls-private-key-file tls.key --token-auth-file tokens.csv \
      --authorization-mode RBAC --allow-privileged --service-cluster-ip-range "$SERVICE_NET.0/24" \
      --service-account-issuer https://kubernetes.default.svc \
      --service-account-key-file tls.key --service-account-signing-key-file tls.key \
      --kubelet-client-certificate tls.crt --kubelet-client-key tls.key \
      --kubelet-preferred-address-types InternalIP >>log/apiserver 2>&1 || sleep 1
  done &
  ctr -n k8s.io images import "$CACHE/pause.tar"
  until kubectl get --raw /readyz >/dev/null 2>&1; do sleep 0.3; done
  kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 \
    --service-account-private-key-file tls.key --root-ca-file tls.crt >log/controller-manager 2>&1 &
  kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0 >log/scheduler 2>&1 &
  kube-proxy --kubeconfig kubeconfig --hostname-override node --cluster-cidr "$POD_NET" \
    --conntrack-max-per-core 0 >log/proxy 2>&1 &
  kubelet --config kubelet.yaml --kubeconfig kubeconfig --node-ip "$NODE_IP" --hostname-override node \
    >log/kubelet 2>&1 &
  wait
}

running() { [[ -f $STATE/pid ]] && grep -qs cluster.sh "/proc/$(<"$STATE/pid")/cmdline"; }

up() {
  if ! running; then
    install
    down
    configure
    setsid unshare --net --mount --pid --cgroup --uts --ipc --fork --kill-child --mount-proc \
      "$SELF" node </dev/null >"$STATE/log/node" 2>&1 &
    echo $! >"$STATE/pid"
    until [[ $(readlink "/proc/$!/ns/net") != "$(readlink /proc/self/ns/net)" ]]; do sleep 0.1; done
    ip link add "$LINK" type veth peer name node0 netns "$!"
    ip addr add "$HOST_IP/30" dev "$LINK"
    ip link set "$LINK" up
    ip route add "$POD_NET" via "$NODE_IP"
  fi
  if ! timeout 180 bash -c 'until kubectl wait --for condition=Ready node/node && kubectl get sa default; do sleep 0.5; done' \
    &>/dev/null; then
    echo "the cluster did not start:" >&2
    tail -n 5 "$STATE"/log/* >&2
    exit 1
  fi
  echo "$KUBECONFIG"
}

down() {
  if running; then kill -KILL "$(<"$STATE/pid")" && sleep 1; fi
  if [[ -d $STATE ]]; then ip link del "$LINK" 2>/dev/null || true; fi
  rm -rf "$STATE"
}

SELF=$(readlink -f "$0")
mkdir -p "$CACHE"
case ${1:-} in
  up | down | clients | node) "$1" ;;
  *) sed -n '2,8s/^# \?//p' "$0" >&2 && exit 2 ;;
esac
