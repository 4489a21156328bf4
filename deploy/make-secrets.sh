#!/bin/sh
# Make the installation's secrets in a folder, unless an earlier start has made them.
set -eu
umask 077
cd "$1"

for name in postgres_password nats_token tamiz_metrics_key tamiz_secret_key; do
    if [ ! -s "$name" ]; then
        od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"$name.new"
        mv "$name.new" "$name"
    fi
done

# Moved into place, since running services may be reading these.
derive() {
    echo "$2" >"$1.new"
    mv "$1.new" "$1"
}

derive tamiz_database_url "postgresql://tamiz:$(cat postgres_password)@postgres/tamiz"
derive tamiz_nats_url "nats://$(cat nats_token)@nats:4222"
derive nats.conf "authorization { token: \"$(cat nats_token)\" }"
