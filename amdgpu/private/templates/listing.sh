#!/usr/bin/env bash
# Repeats a link as far as LTO, and writes as text what it makes.
# Usage: listing.sh OUTPUT.s ASSEMBLY_SOURCE... -- LLD ARGUMENT...
#        listing.sh OUTPUT.ll CLANG -- LLD ARGUMENT...
set -euo pipefail
shopt -s nullglob

output=$1 others=()
shift
while [ "$1" != -- ]; do
  others+=("$1")
  shift
done
shift

# lld picks the names of its assembly files, and writes nothing if no input is bitcode.
folder=$output.parts
mkdir -p "$folder"
trap 'rm -rf "$folder"' EXIT
if [[ $output == *.s ]]; then
  "$@" --lto-emit-asm -o "$folder/code"
  cat /dev/null "$folder"/code*.s ${others[@]+"${others[@]}"} > "$output"
else
  "$@" --plugin-opt=emit-llvm --lto-partitions=1 -o "$folder/code"
  if [ -s "$folder/code" ]; then
    "${others[0]}" -cc1 -triple amdgcn-amd-amdhsa -emit-llvm -disable-llvm-passes -w -x ir -o - < "$folder/code"
  fi > "$output"
fi
