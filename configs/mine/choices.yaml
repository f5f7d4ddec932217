_target_: harness.learning.rollouts.choices.MineChoices
