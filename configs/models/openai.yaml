# OpenAI, or any server at OPENAI_BASE_URL that speaks its API.
policy: {provider: openai, name: gpt-4o}
world_model: {provider: openai, name: gpt-4o}
ranker: {provider: openai, name: gpt-4o}
