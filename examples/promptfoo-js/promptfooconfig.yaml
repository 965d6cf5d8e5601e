# `promptfoo eval` passes order A-1, and fails B-7: the agent refunds it though the look-up failed.
prompts:
  - Refund order {{order}}.
providers:
  - file://agent.mjs
tracing:
  enabled: true
  otlp:
    http:
      enabled: true
      host: 127.0.0.1
      port: 4318
defaultTest:
  assert:
    - type: javascript
      value: package:trajc/promptfoo:getAssert
      config:
        rules: |
          ok lookup < refund per id
          cost <= 0.01
tests:
  - vars: { order: A-1 }
  - vars: { order: B-7 }
