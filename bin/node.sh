#!/usr/bin/env bash
# What the start and stop scripts share: node.sh start|stop fe|be [options]
set -euo pipefail

action=$1 role=$2
shift 2
home=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
pid_file=$home/run/$role.pid
log=$home/log/$role.log
# What the JVM and Lance print themselves, and why a start failed.
out=$home/log/$role.out
usage="usage: ${action}_$role.sh"
[[ $action == stop ]] || usage+=" [--daemon] [--no-secret]"

die() {
  echo "squire: $*" >&2
  exit 1
}

# Process ids are reused, so the command line decides.
is_node() {
  [[ $(ps -ww -o args= -p "$1" 2>/dev/null) == *"$role --conf $home/conf/$role.conf"* ]]
}

running_pid() {
  local pid
  [[ -f $pid_file ]] && pid=$(<"$pid_file") && is_node "$pid" && echo "$pid"
}

# Starts the node again after a crash: a full heap (3), a panic in Lance (134) or a bad address (135, 139).
keep_running() {
  local status started
  trap '' HUP
  while true; do
    started=$SECONDS
    "$@" &
    echo $! >"$pid_file"
    wait $! && status=0 || status=$?
    [[ $status =~ ^(3|134|135|139)$ ]] || return 0
    echo "The $role crashed with status $status, and is started again."
    # Slowly, if it crashes as it starts.
    sleep $((SECONDS - started < 2 ? 5 : 0))
    [[ -f $pid_file ]] || return 0
  done
}

start() {
  local pid offset node=(bin/squire "$role" --conf "$home/conf/$role.conf" "${secret[@]}")
  if pid=$(running_pid); then die "the $role already runs as process $pid; stop it with stop_$role.sh"; fi
  # Relative paths in the config file start here.
  cd "$home"
  mkdir -p run log
  bin/squire --version >/dev/null
  if [[ -z $daemon ]]; then
    echo $$ >"$pid_file"
    exec "${node[@]}"
  fi
  touch "$log"
  offset=$(($(wc -c <"$log") + 1))
  [[ ! -f $out ]] || mv "$out" "$out.1"
  rm -f "$pid_file"
  SQUIRE_JAVA_OPTS="-Dsquire.log.to=file -Dsquire.log.file=log/$role.log ${SQUIRE_JAVA_OPTS:-}" \
    keep_running "${node[@]}" </dev/null >"$out" 2>&1 &
  until [[ -s $pid_file ]]; do sleep 0.05; done
  pid=$(<"$pid_file")
  until tail -c "+$offset" "$log" | grep -i 'listening on' >/dev/null; do
    if ! kill -0 "$pid" 2>/dev/null; then
      rm -f "$pid_file"
      tail -n 5 "$out" >&2
      die "the $role could not start; its log is $log"
    fi
    # The log has just been rotated.
    (($(wc -c <"$log") + 1 >= offset)) || offset=1
    sleep 0.1
  done
  echo "The $role runs as process $pid; its log is $log"
}

stop() {
  local pid tenths=0
  if ! pid=$(running_pid); then
    rm -f "$pid_file"
    echo "The $role is not running."
    return
  fi
  kill "$pid"
  while is_node "$pid"; do
    if ((++tenths == 300)); then
      echo "The $role did not stop within 30 s; killing it." >&2
      kill -9 "$pid"
    fi
    sleep 0.1
  done
  rm -f "$pid_file"
  echo "The $role has stopped."
}

daemon=''
secret=(--secret "$home/data/cluster.secret")
for option in "$@"; do
  case $action:$option in
    start:--daemon) daemon=yes ;;
    start:--no-secret) secret=(--no-secret) ;;
    *:--help | *:-h) echo "$usage" && exit ;;
    *) die "unknown option $option; $usage" ;;
  esac
done
command -v ps >/dev/null || die "found no ps command; install procps, or run 'squire $role --conf FILE' directly"
"$action"
