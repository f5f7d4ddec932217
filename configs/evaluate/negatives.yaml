_target_: harness.learning.evaluating.negatives.ExecuteNegatives
data: results/preferences
