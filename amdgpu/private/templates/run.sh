#!/bin/sh
# Runs a program. Usage: run.sh LOG PROGRAM ARGUMENT...
#
# If it succeeds, its warnings go to the file LOG, unless that is `-`. If it fails, the advice that fits
# what it printed follows. Each line of $AMDGPU_HINTS is WORDS|ADVICE.

log=$1 program=$2
shift 2

# Bazel has put a long command into a file, in which clang would read quotes and backslashes.
case $1 in --one-on-each-line=*)
  quoted=$(mktemp) || exit
  trap 'rm -f "$quoted"' EXIT
  LC_ALL=C sed 's/[\\"]/\\&/g; s/.*/"&"/' "${1#*=}" > "$quoted" || exit
  set -- "@$quoted"
  ;;
esac

{ errors=$("$program" "$@" 2>&1 >&3); } 3>&1
status=$?
[ "$status" != 0 ] || [ "$log" = - ] || exec 2> "$log"
[ -z "$errors" ] || printf '%s\n' "$errors" >&2
[ "$status" = 0 ] || printf '%s\n' "$AMDGPU_HINTS" | while IFS='|' read -r words advice; do
  case $errors in *"$words"*) [ -z "$advice" ] || printf 'note: %s\n' "$advice" >&2 ;; esac
done
exit "$status"
