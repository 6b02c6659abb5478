# 200 items that predict the whole of MATH-Vision. docs/measurements.md says where to get the data.
name: math-vision
cache: ../outputs/cache
sources:
  - {name: math-vision, path: ../../shared/data/math-vision/items.jsonl, license: mit}
embed: {image: facebook/dinov2-small}
dimensions: {method: column}
select:
  size: 200
  allocation: proportional
  method: spread
  results: ../../shared/data/math-vision/results.csv
