task: {{ task | tojson }}
dataset_path: parquet
dataset_kwargs:
  data_files:
    test: {{ data | tojson }}
test_split: test
output_type: generate_until
doc_to_messages: !function utils.doc_to_messages
doc_to_visual: !function utils.doc_to_visual
doc_to_text: prompt
doc_to_target: answer
process_results: !function utils.process_results
# The parser passes over a model's thinking itself.
reasoning_tags: none
generation_kwargs:
  max_new_tokens: {{ max_tokens }}
  temperature: 0
  do_sample: false
  # By default a reply would end at its first empty line.
  until: []
metric_list:
  - metric: score
    aggregation: !function utils.aggregate
    higher_is_better: true
metadata:
  version: {{ parser }}
