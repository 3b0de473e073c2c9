#!/usr/bin/env bash
# entrypoint.sh fe|be [options]: runs a node whose settings are the variables named squire_<key>.
set -euo pipefail

role=${1:?name the node to run: fe or be}
for variable in "${!squire_@}"; do
  printf '%s = "%s"\n' "${variable#squire_}" "${!variable}"
done >"$role.conf"
exec "$(dirname "$0")/squire" "$role" --conf "$role.conf" "${@:2}"
