# 200 items that predict the whole of MMLU-Pro. docs/measurements.md says where to get the data.
name: mmlu-pro
cache: ../outputs/cache
sources:
  - {name: mmlu-pro, path: ../../shared/data/mmlu-pro/items.jsonl, license: apache-2.0}
dimensions: {method: column}
select:
  size: 200
  allocation: proportional
  method: spread
  results: ../../shared/data/mmlu-pro/results.csv
