#!/usr/bin/env bash
# usage: unshare --map-root-user --net --mount two_hosts.sh COMMAND...
# Runs COMMAND beside two hosts, 10.0.0.1 and 10.0.0.2, which vanish when it ends. Each has its own
# network, name and shared memory. Leaves in `received` the bytes that each host's link took in.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
mount -t tmpfs tmpfs /run

ip link set lo up
ip link add switch up type bridge
ip address add 10.0.0.254/24 dev switch
for number in 1 2; do
  host=10.0.0.$number
  ip netns add "$host"
  ip link add "port$number" up master switch type veth peer name eth0 netns "$host"
  ip -n "$host" address add "$host/24" dev eth0
  ip -n "$host" link set eth0 up
  ip -n "$host" link set lo up
done

# Both MPIs reach a host as: ssh [FLAGS] HOST COMMAND...
cat >/run/ssh <<'SSH'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
host=$1
shift
exec ip netns exec "$host" unshare --uts --ipc \
  sh -c "hostname host${host##*.}; mount -t tmpfs tmpfs /dev/shm; $*"
SSH
chmod +x /run/ssh
export HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC=/run/ssh HYDRA_IFACE=switch
export PRTE_MCA_plm_ssh_agent=/run/ssh PRTE_MCA_plm_ssh_no_tree_spawn=1
export UCX_TLS=tcp,self OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,self

"$@"
for host in 10.0.0.1 10.0.0.2; do
  ip netns exec "$host" cat /sys/class/net/eth0/statistics/rx_bytes
done >received
