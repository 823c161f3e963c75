# What the other scripts here share. Everything that they build is kept in one folder, outside the checkout.
RIG=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
CHECKOUT=$(readlink -f "$RIG/../../..")
KEPT=${TRIALVEC_CLUSTER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/trialvec-cluster}
# Flaws are known in this version, so it runs only on the test cluster's private network.
ARGO=v4.0.5
REGISTRY=localhost:5000
# Appended, since conda's folder also holds libraries' tools that would hide the system's.
export PATH=$PATH:$CHECKOUT/.tools/bin:$KEPT/argo-$ARGO

until_ok() {
  for _ in $(seq 900); do "$@" >/dev/null 2>&1 && return; sleep 0.2; done
  echo "gave up waiting for: $*" >&2
  return 1
}

# Only ever called in a private network namespace.
serve_registry() {
  docker-registry serve <(echo "{version: 0.1, log: {level: error, accesslog: {disabled: true}},
    storage: {filesystem: {rootdirectory: $KEPT/registry}}, http: {addr: '127.0.0.1:5000'}}") 2>"$KEPT/registry.log" &
  until_ok curl --fail --noproxy '*' "http://$REGISTRY/v2/"
}
