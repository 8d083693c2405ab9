#!/bin/sh
# Usage: release_notes.sh TAG URL FOLDER
# Packs the last commit into FOLDER, and prints the notes of a release whose files will be under URL.
set -eu

[ $# = 3 ] || { echo "usage: $0 TAG URL FOLDER" >&2; exit 2; }
tools=$(dirname "$0")
version=${1#v}
usage=$("$tools/release_archive.sh" "$3")
case $usage in
  *"version = \"$version\""*) ;;
  *) echo "error: the tag is $1, and MODULE.bazel has another version; set it there first" >&2; exit 1 ;;
esac
changes=$(git -C "$tools" show HEAD:CHANGELOG.md | awk -v title="## $version" '/^## / { on = $0 == title; next } on')
[ "$changes" ] || { echo "error: CHANGELOG.md has no section $version; rename Unreleased" >&2; exit 1; }

printf '%s\n' '```starlark' "${usage%file://*}$2/${usage##*/}" '```' "$changes"
