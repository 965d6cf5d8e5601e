"""A scripted promptfoo provider that traces its tool calls.

It needs opentelemetry-sdk and opentelemetry-exporter-otlp-proto-http.
"""

import json
from typing import Any

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.propagate import extract
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.trace import StatusCode

provider = TracerProvider()
provider.add_span_processor(
    SimpleSpanProcessor(OTLPSpanExporter("http://127.0.0.1:4318/v1/traces"))
)
tracer = provider.get_tracer("agent")


def call_api(prompt: str, options: dict[str, Any], context: dict[str, Any]) -> dict[str, Any]:
    arguments = json.dumps({"id": context["vars"]["order"]})

    def call(tool: str, error: str | None = None) -> None:
        attributes = {"tool.name": tool, "tool.arguments": arguments}
        with tracer.start_as_current_span(tool, attributes=attributes) as span:
            span.set_status(StatusCode.ERROR if error else StatusCode.OK, error)

    with tracer.start_as_current_span("agent", context=extract(context)):
        call("lookup", "no such order" if context["vars"]["order"] == "B-7" else None)
        call("refund")
    return {"output": "Refunded.", "cost": 0.002}
