"""A two-node Ray cluster on loopback. Prints its address, and lives until its input ends.

Each line of input kills the second node and all its Ray processes.
"""

import sys

from harness.executors.cluster.connection import on_loopback

if __name__ == "__main__":
    with on_loopback():
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        cluster.add_node(num_cpus=1, include_dashboard=False, temp_dir=sys.argv[1])
        second = cluster.add_node(num_cpus=1)
    print(f"address={cluster.address}", flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
    cluster.shutdown()
