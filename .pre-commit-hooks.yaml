- id: trajc-fmt
  name: trajc fmt
  description: Lays out specs.
  entry: trajc fmt --
  language: system
  files: \.traj$
- id: trajc-lint
  name: trajc lint
  description: Finds rules that contradict each other, add nothing or check nothing.
  entry: trajc lint --
  language: system
  files: \.traj$
- id: trajc-test
  name: trajc test
  description: Runs the tests in specs.
  entry: trajc test --
  language: system
  files: \.traj$
