#!/usr/bin/env bash
# Repeats a link as far as LTO, and writes as text what it makes.
# Usage: listing.sh OUTPUT.s OUTPUT.ll CLANG ASSEMBLY_SOURCE... -- LLD ARGUMENT...
set -euo pipefail
shopt -s nullglob

assembly=$1 ir=$2 clang=$3 sources=()
shift 3
while [ "$1" != -- ]; do
  sources+=("$1")
  shift
done
shift

# lld picks the names of its files, and writes nothing if no input is bitcode.
folder=$assembly.parts
mkdir -p "$folder"
trap 'rm -rf "$folder"' EXIT
"$@" --lto-emit-asm --save-temps=opt -o "$folder/code"
cat /dev/null "$folder"/code*.s ${sources[@]+"${sources[@]}"} > "$assembly"
for bitcode in "$folder"/code*.opt.bc; do
  "$clang" -cc1 -triple amdgcn-amd-amdhsa -emit-llvm -disable-llvm-passes -w -x ir -o - < "$bitcode"
done > "$ir"
