_target_: harness.learning.evaluating.study.recipe.PublishStudy
runs:
  - results/study-runs/gitea
  - results/study-runs/miniwob
  - results/study-runs/gitea-controls
  - results/study-runs/miniwob-controls
  - results/study-runs/gitea-untrained
  - results/study-runs/miniwob-untrained
  - results/study-runs/gitea-timed
out: results/study
headline: [react, bo5, bo5_state]
