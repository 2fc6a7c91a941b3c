site_name: causaltourney
theme: readthedocs
extra_css: [site.css]
exclude_docs: examples/
markdown_extensions:
  - tables
  - pymdownx.superfences
nav:
  - Start: index.md
  - Rank a strategy:
      - how-to/write-a-strategy.md
      - how-to/experiment.md
      - how-to/enter-a-learner.md
      - how-to/state-a-goal.md
      - how-to/write-a-scenario.md
      - how-to/run-long-tournaments.md
  - Read the results:
      - background/method.md
      - how-to/map-the-winners.md
      - how-to/find-out-why.md
      - how-to/share-results.md
  - Test on real experiments:
      - how-to/use-a-real-trial.md
  - Fit to people:
      - how-to/fit-people.md
      - reference/stimuli.md
      - background/people.md
  - Advise on a table:
      - how-to/advise.md
      - background/advice.md
      - how-to/use-your-own-rows.md
      - how-to/query-a-network.md
  - Reference:
      - reference/cli.md
      - reference/api.md
      - reference/toolkit.md
      - reference/strategies.md
      - reference/scenarios.md
      - reference/limits.md
  - Formats:
      - reference/scenario-format.md
      - reference/network-files.md
      - reference/tables.md
      - reference/saved-runs.md
  - Background:
      - background/paper.md
      - leaderboard.md
      - background/posterior.md
      - performance.md
      - architecture.md
