# Nine public benchmarks in their original formats. docs/measurements.md says where to get them.
pipeline: curate
name: pool
seed: 0
cache: ../outputs/cache

sources:
  - name: open-eqa
    path: ../../shared/data/pool/open-eqa/open-eqa-v0.json
    columns: {video: episode_history}
    missing_media: keep
    license: mit

  - name: egothink
    path: ../../shared/data/pool/egothink/**/annotations.json
    columns: {category: _file.dir}
    missing_media: keep
    license: apache-2.0

  - name: vsr
    path: ../../shared/data/pool/vsr/test.jsonl
    columns:
      question: "True or false: {caption}"
      category: relation
    media_root: coco                    # spatialmqa names COCO's pictures too
    missing_media: keep
    license: apache-2.0

  - name: spatialmqa
    path: ../../shared/data/pool/spatialmqa/test.jsonl
    media_root: coco
    missing_media: keep
    license: apache-2.0

  - name: piqa
    path: ../../shared/data/pool/piqa/valid.jsonl
    join: {label: ../../shared/data/pool/piqa/valid-labels.lst}
    license: afl-3.0

  - name: tri-bench
    path: ../../shared/data/pool/tri-bench/data/tri_bench_triangles_3d.csv
    media_root: ../../shared/data/pool/tri-bench/images
    columns:
      id: img_original
      images: img_original
      hint:
        value: >-
          The red, yellow and blue stickers are corners A, B and C of a triangle,
          which lies in the plane of the taped square.
    parts:
      - name: sides
        columns:
          question: {value: "Going by its sides, what kind of triangle is it?"}
          choices: {value: [equilateral, isosceles, scalene]}
          answer: side_type
      - name: angles
        columns:
          question: {value: "Going by its angles, what kind of triangle is it?"}
          choices: {value: [acute, right, obtuse]}
          answer: angle_type
      - name: side-ratio
        columns:
          question: {value: "Estimate the length of AB divided by the length of AC."}
          answer: ab_over_ac
      - name: angle-gap
        columns:
          question: {value: "How many degrees apart are the angles at B and at C?"}
          answer: abs_b_minus_c_deg
      - name: side-spread
        columns:
          question: {value: "Estimate the longest side divided by the shortest."}
          answer: max_over_min_side
      - name: angle-spread
        columns:
          question: {value: "How many degrees wider is the widest angle than the narrowest?"}
          answer: angle_range_deg
    license: cc-by-4.0

  - name: nlvr
    path: ../../shared/data/pool/nlvr/dev.json
    columns:
      question: "True or false: {sentence}"
      images: "images/{directory}/dev-{identifier}-0.png"
    license: cc-by-4.0

  - name: algopuzzlevqa
    path: ../../shared/data/pool/algopuzzlevqa/*.json
    columns: {category: _file.stem}
    license: mit

  - name: math-vision
    path: ../../shared/data/math-vision/items.jsonl
    license: mit

embed:
  image: facebook/dinov2-small

select:
  size: 2000

splits: {dev: 0.2, test: 0.8}
