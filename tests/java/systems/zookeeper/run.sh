# Three ZooKeeper servers from their start script. The leader is killed while a client writes, and comes back as a follower.
#: jdks 17
#: packages zookeeper iproute2 procps
#: timeout 300
#: modes tiered
#: on-request
#: home
set -eo pipefail
. "$SHARED/servers.sh"
mapfile -t ports < <(free_ports 9)
# Debian's settings name /usr/bin/java, but the script prefers those in a libexec beside it.
# Its JMX agent would listen on every address.
mkdir bin libexec
cp /usr/share/zookeeper/bin/zkServer.sh bin/
echo 'JAVA=$JAVA_HOME/bin/java CLASSPATH=/usr/share/java/zookeeper.jar JVMFLAGS=-Xmx128m JMXDISABLE=true' > libexec/zkEnv.sh
for id in 1 2 3; do
  mkdir $id
  echo $id > $id/myid
  printf '%s\n' tickTime=1000 initLimit=60 syncLimit=30 maxSessionTimeout=120000 "dataDir=$PWD/$id" snapCount=300 \
    clientPortAddress=127.0.0.1 "clientPort=${ports[id - 1]}" admin.enableServer=false 4lw.commands.whitelist=srvr,envi > $id/zoo.cfg
  for peer in 1 2 3; do echo "server.$peer=127.0.0.1:${ports[peer + 2]}:${ports[peer + 5]}"; done >> $id/zoo.cfg
done

server() { ZOOCFGDIR=$PWD/$2 ZOO_LOG_DIR=$PWD/$2 bash bin/zkServer.sh "$1" zoo.cfg 2> /dev/null; }
pid() { cat "$1/zookeeper_server.pid"; }
ask() (exec 5<> "/dev/tcp/127.0.0.1/${ports[$2 - 1]}" && printf %s "$1" >&5 && cat <&5)
mode() { ask srvr "$1" | sed -n 's/^Mode: //p'; }
serves() { [[ $(mode "$1") ]]; }
modes() { for id; do await serves "$id" && mode "$id"; done | sort | xargs; }
ledger() { $VM -cp "/usr/share/java/zookeeper.jar:$BUILT" Ledger "$@"; }

for id in 1 2 3; do server start $id; done
modes 1 2 3
home=$($VM -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')
for id in 1 2 3; do
  echo "$id runs on the VM under test: $(ask envi $id | grep -cxF "java.home=$home"), and listens on $(listeners "$(pid $id)")"
  if [[ $(mode $id) == leader ]]; then leader=$id; else followers+=("$id"); fi
done

ledger "127.0.0.1:${ports[0]},127.0.0.1:${ports[1]},127.0.0.1:${ports[2]}" "$(pid "$leader")"
modes "${followers[@]}"
rm "$leader/zookeeper_server.pid"
server start "$leader"
modes "$leader"
ledger "127.0.0.1:${ports[leader - 1]}"
for id in 1 2 3; do server stop $id; done
