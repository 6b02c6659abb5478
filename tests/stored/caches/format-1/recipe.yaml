# The replies in cache/ are scripted. One batch is still out.
name: stored
cache: cache
sources: [{name: a, path: items.jsonl}]
dimensions:
  given: {Count: how many there are, Place: where it is}
  voters: [live, live, batched]
  early_stop: false
prompts: {vote: vote.txt}
models:
  live: {model: "openai:m", base_url: "http://127.0.0.1:18099/v1", price: {input: 2, output: 10}}
  batched:
    {model: "gemini:m", base_url: "http://127.0.0.1:18099", price: {input: 2, output: 10}, batch: true}
