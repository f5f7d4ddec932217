# Any provider that litellm reaches, with its usual key variable.
policy: {provider: litellm, name: anthropic/claude-sonnet-4-5}
world_model: {provider: litellm, name: anthropic/claude-sonnet-4-5}
ranker: {provider: litellm, name: anthropic/claude-sonnet-4-5}
