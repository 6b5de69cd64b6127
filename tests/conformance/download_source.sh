#!/usr/bin/env bash
# usage: download_source.sh SOURCE BINARY FOLDER
# Puts the files of Debian's source package SOURCE in FOLDER, from the archives that offer its package BINARY.
set -euo pipefail
source=$1 binary=$2
mkdir -p "$3/lists/partial"
cd "$3"

# With apt's state in a folder of our own, since the system need not list source packages.
apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null
  -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)")
apt-cache madison "$binary" | awk '{ sub("/", " ", $6); print "deb-src", $5, $6 }' >sources.list
"${apt[@]}" update
"${apt[@]}" source --download-only "$source"
