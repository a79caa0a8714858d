# Solr from its start script, under its security manager and in a heap of 128 MB: indexing, searches, facets, a reload and a restart.
#: jdks 17
#: packages curl jq iproute2 procps
#: timeout 600
#: modes tiered
#: on-request
#: home
set -eo pipefail
. "$SHARED/servers.sh"
{ read -r SOLR_PORT && read -r STOP_PORT; } < <(free_ports 2)
export SOLR_PORT STOP_PORT SOLR_HOST=127.0.0.1 SOLR_JETTY_HOST=127.0.0.1 SOLR_HEAP=128m SOLR_ULIMIT_CHECKS=false
export SOLR_HOME=$PWD/data SOLR_LOGS_DIR=$PWD/logs SOLR_PID_DIR=$PWD
solr=$BUILT/solr/libexec/apache-solr
mkdir -p data/goods logs
cp -r "$solr/server/solr/configsets/_default/conf" data/goods/

ask() { curl --silent --show-error --fail --noproxy '*' "http://127.0.0.1:$SOLR_PORT/solr/$1" "${@:2}"; }
update() { ask 'goods/update?commit=true' -H 'Content-Type: application/json' --data-binary @- | jq -c .responseHeader.status; }
search() { ask goods/select -d omitHeader=true -d fl=id -d rows=3 -d 'sort=price_i desc,id asc' "$@" | jq -cS .; }
start() {
  "$solr/bin/solr" start --foreground --force >> console 2>&1 &
  server=$!
  await is_up
  kill -0 $server || { cat console >&2 && exit 1; }
}
is_up() { ask admin/info/system || ! kill -0 $server; }
stop() {
  "$solr/bin/solr" stop --port "$SOLR_PORT" >&2
  wait $server || echo "status $?"
}
goods() {
  awk -v first="$1" 'BEGIN {
    for (id = first; id < first + 5000; id++) {
      text = ""
      for (n = 1; n <= 30; n++) text = text " w" (id * n * 7919 + n * n) % (50 + n * 100)
      printf "%s{\"id\":\"%d\",\"text_t\":\"%s\",\"kind_s\":\"k%d\",\"price_i\":%d}", id == first ? "[" : ",", id, text, id % 7, id * 31 % 1000
    }
    print "]"
  }'
}

start
name=$($VM -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.vm.name = //p')
echo "runs on the VM under test: $(ask admin/info/system | jq --arg name "$name" '.jvm.vm.name == $name')"
echo "listens on: $(listeners $server)"
ask 'admin/cores?action=CREATE&name=goods' | jq -c .core
for first in 0 5000 10000 15000; do goods $first | update; done
# One curl makes all the requests that its braces and brackets spell.
searches='q=text_t:w[1-250]{,1*,+OR+text_t:w7}&fq=price_i:%5B{100,400}+TO+900%5D&facet={true,false}&facet.field=kind_s'
ask "goods/select?$searches&omitHeader=true&fl=id&rows=3&sort=price_i+desc,id+asc" | jq -cS . > answers
echo "$(wc -l < answers) answers, $(cksum < answers)"
search -d 'q=text_t:w100~1' -d 'json.facet={kinds:{terms:{field:kind_s,sort:index,facet:{total:"sum(price_i)"}}}}'
search -d 'q=*:*' -d group=true -d group.field=kind_s
echo '{"delete": {"query": "kind_s:k3"}}' | update
ask 'admin/cores?action=RELOAD&core=goods' | jq -c .responseHeader.status
search -d 'q=*:*'
ask 'admin/metrics?group=jvm' | jq '.metrics["solr.jvm"] | .["memory.heap.used"] > 0 and .["threads.count"] > 0'
# Where the memory is, for whoever reads the log.
"$JAVA_HOME/bin/jcmd" $server VM.native_memory >&2
stop

start
await ask goods/admin/ping
search -d 'q=*:*'
stop
