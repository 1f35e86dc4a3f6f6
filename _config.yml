# Jupyter Book 1 reads this file. docs/site.md explains the site, and docs/publishing.md its hosting.
title: Adam from Scratch
author: ""
copyright: ""

repository:
  # The one place for the repository's address, as https://github.com/OWNER/NAME.
  # Once it is set, every notebook gets an "Open in Colab" link.
  url: ""

html:
  # Where the site is served, unless that is the repository's GitHub Pages. Only a notebook that is
  # fetched without its page needs this, to know where to install minigrad from.
  baseurl: ""

only_build_toc_files: true
exclude_patterns: [".*", ".*/**", "**/node_modules", "node_modules"]

execute:
  execute_notebooks: force
  timeout: 300
  run_in_temp: true

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # In place of Jupyter Book's list, whose theme and buttons the site does not use.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_comments  # switched off, but Jupyter Book always configures it
      - sphinx_external_toc
      - sphinx.ext.autodoc
      - sphinx.ext.githubpages
      - sphinx.ext.mathjax
      - sphinx-mathjax-offline
      - minigrad.site.extension
    include_patterns: ["book/**"]  # never assignments/, which holds the solutions
    language: en
    html_theme: minigrad
    html_copy_source: false
    html_use_index: false
    html_domain_indices: false
    html_permalinks_icon: "#"
    html_secnumber_suffix: "\u2002"
    myst_heading_anchors: 4
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_merge_streams: true
    # A widget would load scripts from other hosts.
    nb_mime_priority_overrides: [[html, application/vnd.jupyter.widget-view+json, null]]
    nb_ipywidgets_js: {}
    default_role: code  # docstrings write `name` as Markdown does
    autodoc_member_order: bysource
    autodoc_typehints: none
