#!/usr/bin/env bash
# Writes a clang offload bundle in which entries may share their bytes, as clang's bundler cannot.
# Usage: bundle.sh OUTPUT FILE... -- LABEL=INDEX...      where INDEX counts the files from 0
set -euo pipefail

output=$1 files=()
shift
while [ "$1" != -- ]; do
  files+=("$1")
  shift
done
shift

# Prints a number as 8 bytes, the lowest first.
number() {
  local bit escape
  for bit in 0 8 16 24 32 40 48 56; do
    printf -v escape '\\x%02x' $(($1 >> bit & 255))
    printf %b "$escape"
  done
}

end=32
for entry; do
  label=${entry%=*}
  end=$((end + 24 + ${#label}))
done
offsets=() sizes=() gaps=()
for index in "${!files[@]}"; do
  gaps[index]=$((-end & 4095))
  offsets[index]=$((end + gaps[index]))
  sizes[index]=$(($(wc -c < "${files[index]}")))
  end=$((offsets[index] + sizes[index]))
done

{
  printf __CLANG_OFFLOAD_BUNDLE__
  number $#
  for entry; do
    label=${entry%=*} index=${entry##*=}
    number "${offsets[index]}"
    number "${sizes[index]}"
    number ${#label}
    printf %s "$label"
  done
  for index in "${!files[@]}"; do
    [ "${gaps[index]}" = 0 ] || head -c "${gaps[index]}" /dev/zero
    cat "${files[index]}"
  done
} > "$output"
