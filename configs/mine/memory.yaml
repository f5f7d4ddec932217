_target_: harness.learning.mining.branches.MineMemory
