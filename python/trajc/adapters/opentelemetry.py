"""Runs that the OpenTelemetry SDK traced."""

from collections.abc import Iterable
from typing import Any

from trajc._errors import TraceError
from trajc._trajectory import Trajectory

__all__ = ["to_trajectory"]


def to_trajectory(spans: Iterable[Any]) -> Trajectory:
    """Reads the finished spans of one trace, as from `InMemorySpanExporter.get_finished_spans`."""
    spans = list(spans)
    if not spans:
        raise TraceError("there are no spans; check that they reach the exporter and have ended")
    traces = {span.context.trace_id for span in spans if hasattr(span, "context")}
    if len(traces) > 1:
        raise TraceError(
            f"the spans belong to {len(traces)} traces, and a run is one; "
            "put the run inside one span, and clear the exporter between runs"
        )
    return Trajectory.read(spans)
