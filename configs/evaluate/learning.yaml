_target_: harness.learning.evaluating.learning.MeasureLearning
runs:
  miniwob: {before: results/study-runs/miniwob, after: results/rounds-miniwob/test}
  gitea: {before: results/study-runs/gitea-controls, after: results/rounds-gitea/test}
out: results/learning.json
