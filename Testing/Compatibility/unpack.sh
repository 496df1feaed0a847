#!/bin/bash
# Unpacks packages of any Debian release and architecture, with all that they need, into a folder. Installs nothing.
set -euo pipefail
if (($# < 4)); then
  echo "Usage: $0 FOLDER RELEASE ARCHITECTURE PACKAGE..." >&2
  exit 2
fi
folder=$(realpath -m "$1")
[[ ! -d $folder ]] || exit 0

work=$folder.partial
rm -rf "$work"
mkdir -p "$work"/{lists,archives}/partial "$work/root"
touch "$work/status"
# shellcheck disable=SC2016 # The variable is apt's.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$')
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$work/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists"
  -o "Dir::State::status=$work/status" -o "Dir::Cache=$work" -o "APT::Architecture=$3" -o "APT::Architectures=$3"
  -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends "${@:4}"
for package in "$work"/archives/*.deb; do
  dpkg-deb --extract "$package" "$work/root"
done
mv "$work/root" "$folder"
rm -rf "$work"
