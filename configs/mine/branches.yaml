_target_: harness.learning.mining.branches.MineBranches
