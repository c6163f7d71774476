site_name: seqlab
theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2
extra_css: [style.css]
use_directory_urls: false
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [tools/live_docstrings.py]
            docstring_style: numpy
            docstring_options:
              warn_unknown_params: false # Generated signatures are not in the source. test_docstrings.py checks them.
            docstring_section_style: list
            filters: ["!^_"]
            show_root_heading: true
            show_source: false
            show_overloads: false
            show_bases: false
            separate_signature: true
nav:
  - index.md
  - Walk-throughs: [walkthroughs/entities.md, walkthroughs/treebank.md, walkthroughs/genome.md]
  - Data: [command-line.md, corpora.md, documents.md, raw-text.md, scale.md]
  - Models: [choosing.md, models.md, features.md, spans.md, hmm.md, pipelines.md, encoders.md]
  - Using a model: [decoding.md, evaluation.md, integrations.md, limits.md]
  - Biology and signals: [genes.md, introns.md, residues.md, signals.md]
  - API reference: [api/models.md, api/pipelines.md, api/workflows.md, api/signals.md, api/genes.md, api/integrations.md]
  - The project: [benchmarks.md, architecture.md]
