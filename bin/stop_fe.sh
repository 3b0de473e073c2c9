#!/usr/bin/env bash
self=${BASH_SOURCE[0]}
while [[ -L $self ]]; do
  link=$(readlink "$self")
  if [[ $link == /* ]]; then self=$link; else self=$(dirname "$self")/$link; fi
done
exec "$(dirname "$self")/node.sh" stop fe "$@"
