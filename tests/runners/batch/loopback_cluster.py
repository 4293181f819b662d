"""A Ray head with no cores and two nodes with one each, which test_ray.py runs as a program.

One node declares a GPU, which Ray takes on its word.

It prints the address, then reads process ids and kills the node that each runs on. It stops when its input closes.
Ray gives the helpers of a node 15 s to start, so this can fail on an overloaded machine.
"""

import sys
from pathlib import Path

from ray.cluster_utils import Cluster


def ancestors(pid):
    while pid > 1:
        pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
        yield pid


if __name__ == "__main__":
    small = {
        "node_ip_address": "127.0.0.1",
        "include_log_monitor": False,
        "object_store_memory": 100 * 2**20,
    }
    cluster = Cluster()
    try:
        cluster.add_node(num_cpus=0, num_gpus=0, include_dashboard=False, no_monitor=True, **small)
        nodes = [cluster.add_node(num_cpus=1, num_gpus=gpus, **small) for gpus in (0, 1)]
        by_raylet = {node.all_processes["raylet"][0].process.pid: node for node in nodes}
        print(cluster.address, flush=True)
        for line in sys.stdin:
            doomed = next(by_raylet[pid] for pid in ancestors(int(line)) if pid in by_raylet)
            cluster.remove_node(doomed, allow_graceful=False)
            print("killed", flush=True)
    finally:
        cluster.shutdown()
