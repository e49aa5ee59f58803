#!/bin/sh
# Makes the secrets that are missing under a folder. Each subfolder is the volume of one service, which
# runs as a user of its own: the volume keeps others out, not the file's mode.
set -eu
cd "$1"
mkdir -p console prometheus grafana

secret() { python3 -c 'import secrets; print(secrets.token_hex(16))'; }

[ -s grafana/password ] || secret >grafana/password
[ -s prometheus/token ] || secret >prometheus/token
[ -s console/tokens ] || echo "admin:admin:$(secret)" >console/tokens
scraper="prometheus:reviewer:$(cat prometheus/token)"
if ! grep -qF "$scraper" console/tokens; then
  sed -i '/^prometheus:/d' console/tokens
  printf '\n%s\n' "$scraper" >>console/tokens
fi

echo "The console's token: docker compose exec console cat /secrets/console/tokens"
echo "Grafana's password:  docker compose exec grafana cat /secrets/grafana/password"
