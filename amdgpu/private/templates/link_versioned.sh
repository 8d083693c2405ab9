#!/usr/bin/env bash
# Links with a user's version script, which must not hide a kernel.
# Usage: link_versioned.sh LLD FOLDER FIRST_ARGUMENT... --then SECOND_ARGUMENT...
#
# LTO deletes the kernels that a script hides. So the first link, without the script, only generates
# machine code into FOLDER. The second applies the script, and one more that names each kernel.
set -euo pipefail
shopt -s nullglob

lld=$1 folder=$2 first=()
shift 2
while [ "$1" != --then ]; do
  first+=("$1")
  shift
done
shift

"$lld" "${first[@]}" --no-demangle "-Map=$folder/link.map" -o /dev/null
{
  echo '{ global: *.kd;'
  while read -r _ _ _ _ symbol; do
    [[ $symbol != *.kd ]] || echo "\"${symbol%.kd}\";"
  done < "$folder/link.map"
  echo '};'
} > "$folder/kernels.map"
exec "$lld" "$@" "$folder"/lto.o* "--version-script=$folder/kernels.map"
