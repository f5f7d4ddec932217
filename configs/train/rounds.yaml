_target_: harness.learning.rollouts.rounds.Rounds
env: miniwob
out: results/rounds
trained: pkg:agent/trained
collect: {arms: [react, bo5_state], env: {split: train}}
evaluate: {arms: [react], env: {split: validation}}
