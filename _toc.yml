format: jb-book
root: index
defaults:
  titlesonly: false # The contents bar lists the open page's sections.
parts:
  - caption: I. The distribution
    numbered: 2
    chapters:
      - file: chapters/01-beta
      - file: chapters/02-simplex
      - file: chapters/03-density
      - file: chapters/04-alpha
      - file: chapters/05-sampling
  - caption: II. Learning from counts
    numbered: 2
    chapters:
      - file: chapters/06-conjugacy
      - file: chapters/07-prediction
      - file: chapters/08-evidence
  - caption: III. In practice
    numbered: 2
    chapters:
      - file: chapters/09-priors
      - file: chapters/10-fitting
      - file: chapters/11-markov
      - file: chapters/12-federalist
      - file: chapters/13-limits
      - file: chapters/14-numerics
      - file: chapters/15-your-data
  - caption: IV. Comparing and deciding
    numbered: 2
    chapters:
      - file: chapters/16-comparing
      - file: chapters/17-tables
      - file: chapters/18-bootstrap
  - caption: V. Models built from Dirichlets
    numbered: 2
    chapters:
      - file: chapters/19-clusters
      - file: chapters/20-topics
      - file: chapters/21-process
      - file: chapters/22-hierarchy
      - file: chapters/23-field-guide
  - caption: Teaching
    chapters:
      - file: chapters/problem-sets
      - file: chapters/instructors
      - file: chapters/grading
      - file: chapters/writing-problems
  - caption: Reference
    chapters:
      - file: chapters/recipes
      - file: chapters/formula-sheet
      - file: chapters/mistakes
      - file: chapters/glossary
      - file: chapters/checks
      - file: chapters/data
      - file: chapters/api
      - file: chapters/bibliography
