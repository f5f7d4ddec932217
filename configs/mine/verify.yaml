# A teacher checks each pair and gives its reasons. Try steps=20 first, to see what it costs.
_target_: harness.learning.mining.revisions.Verify
data: results/preferences
out: results/preferences-verified
splits: [train]
teacher: {provider: openai, name: gpt-4o}
