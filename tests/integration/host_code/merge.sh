#!/bin/sh
# Stands in for Bazel's merger of reports, which is a download. It keeps all that the merger reads.
for option; do
  case $option in
    --coverage_dir=*) folder=${option#*=} ;;
    --output_file=*) output=${option#*=} ;;
    --source_file_manifest=*) manifest=${option#*=} ;;
  esac
done
[ "${folder-}" ] || exec touch "$output"
cp "$manifest" "$folder/manifest"
tar -cf "$output" -C "$folder" .
