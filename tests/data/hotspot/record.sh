#!/bin/sh
# Writes the logs in this folder: sh record.sh PATH/TO/java
# Each starts with the flags and the script, which tests/collectors/textbook.c plays again.
set -eu
java=$1
cd "$(dirname "$0")"

record() {
    flags="-XX:+UseSerialGC -Xms300m -Xmx300m -Xmn100m${2:+ $2}"
    {
        echo "flags $flags"
        echo "script $3"
        # shellcheck disable=SC2086
        "$java" $flags '-Xlog:gc*,gc+age=trace:stdout:tags' -cp "$classes" Tenuring $3 |
            grep -E 'Version|Desired|- age|DefNew:|Tenured:|Pause.*ms'
    } >"$1.log"
}

classes=$(mktemp -d)
trap 'rm -r "$classes"' EXIT
"${java}c" -d "$classes" Tenuring.java
record threshold -XX:MaxTenuringThreshold=3 "k3 g7x60"
record threshold-zero -XX:MaxTenuringThreshold=0 "k3 g7x25"
record threshold-default "" "k3 g7x190"
record dynamic-age "" "k3 g7x21 k3 g7x35"
record target-survivor -XX:TargetSurvivorRatio=80 "k3 g7x21 k3 g7x21 k3 g7x35"
record overflow "" "k3x5 g7x35"
record too-big-for-survivors "" "k14 g7x25"
record pretenure -XX:PretenureSizeThreshold=8m "k3 k9 g7x25 k12 g7x12"
record too-big-for-eden "" "k90 k3 g7x25"
