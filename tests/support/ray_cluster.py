"""A two-node Ray cluster on loopback, in a process of its own."""

import re
import secrets
import sys

from harness.executors.cluster.connection import on_loopback
from tests.support.commands import Command


class TwoNodes(Command):
    def __init__(self, folder):
        """Ray keeps its logs and sockets in `folder`, whose path must be short."""
        self.login = {
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_TMPDIR": str(folder),
        }
        super().__init__(program=("-m", __name__), variables=self.login)

    async def settings(self):
        """For a run on it, which also needs the variables in `login`."""
        await self.reaches(lambda: re.search(r"ray\.address=\S+\n", self.output))
        return ["executor=ray", re.search(r"ray\.address=\S+", self.output)[0]]

    def workers(self):
        return [each for each in self.processes() if each.name().startswith("ray::Worker")]

    def kill_a_node(self):
        self.process.stdin.write(b"\n")


if __name__ == "__main__":
    with on_loopback():
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        cluster.add_node(num_cpus=1, include_dashboard=False)
        second = cluster.add_node(num_cpus=1)
    print(f"ray.address={cluster.address}", flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
    cluster.shutdown()
