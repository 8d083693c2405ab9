#!/usr/bin/env bash
# Runs a link that needs more than one call of ld.lld.
# Usage: link.sh LLD FOLDER FATAL FIRST_ARGUMENT... [--then SECOND_ARGUMENT...]
#
# FATAL is a regular expression for the warnings that fail the link, or empty.
#
# A second link applies a user's version script. LTO deletes the kernels that a script hides, so the
# first link, without the script, only generates machine code into FOLDER.
set -euo pipefail
shopt -s nullglob

lld=$1 folder=$2 fatal=$3 first=()
shift 3
while [ $# -gt 0 ] && [ "$1" != --then ]; do
  # Clang has accepted each of these. One that lld lacks was for clang's own part of the work.
  if [[ $1 != --mllvm=* ]] || "$lld" -flavor gnu -v "$1" &> /dev/null; then
    first+=("$1")
  fi
  shift
done
[ $# = 0 ] || first+=(--no-demangle "-Map=$folder/link.map" -o /dev/null)

status=0
printed=$("$lld" "${first[@]}" 2>&1) || status=$?
[ -z "$printed" ] || printf '%s\n' "$printed" >&2
[ $status = 0 ] || exit $status
pattern="warning: [^"$'\n'"]*($fatal)"
if [[ $fatal && $printed =~ $pattern ]]; then
  echo "error: -Werror makes this warning of code generation an error" >&2
  exit 1
fi
[ $# -gt 0 ] || exit 0

# The runtimes need each kernel's function and its descriptor, so one more script names them.
shift
{
  echo '{ global: *.kd;'
  while read -r _ _ _ _ symbol; do
    [[ $symbol != *.kd ]] || echo "\"${symbol%.kd}\";"
  done < "$folder/link.map"
  echo '};'
} > "$folder/kernels.map"
exec "$lld" "$@" "$folder"/lto.o* "--version-script=$folder/kernels.map"
