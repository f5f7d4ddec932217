"""The vocabulary, the model client, the policy and the search step."""
