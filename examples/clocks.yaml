# benchloom build examples/clocks.yaml --plugin examples/clocks.py --out outputs/clocks
pipeline: clocks
seed: 0

clocks:
  count: 60

splits: {dev: 0.25, test: 0.75}
