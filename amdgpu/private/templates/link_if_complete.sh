#!/bin/sh
# The device link of a hip_library. Usage: link_if_complete.sh OUTPUT COMMAND...
#
# A library may leave symbols for a program to define, and then the program's own link is the one that
# counts. So undefined symbols are written to OUTPUT, and fail only a host link that uses this result.

output=$1
shift
errors=$("$@" 2>&1)
status=$?
case $status:$errors in
  1:*"error: undefined"*) printf '%s\n' "$errors" > "$output" ;;
  *)
    [ -z "$errors" ] || printf '%s\n' "$errors" >&2
    exit "$status"
    ;;
esac
