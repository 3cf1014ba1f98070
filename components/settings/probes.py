"""An app's health probes."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from .faults import shown
from .values import SECTION, WHOLE, Also, Model, Port, Positive, Switch, Text, switch

USUAL_PATHS = {
    "startup": "/healthz/live",
    "liveness": "/healthz/live",
    "readiness": "/healthz/ready",
}


def _path(value: str) -> str:
    if not value.startswith("/"):
        raise ValueError(f'{shown(value)} is not a path. Start it with "/".')
    return value


class ProbeSettings(Model):
    path: Annotated[Text, AfterValidator(_path)] | None = None
    """What is requested. By default `/healthz/ready` for readiness, and `/healthz/live` for the others."""
    tcp: Switch = False
    """Only opens a connection. An app that speaks gRPC gets this unless it names a path."""
    port: Port | None = None
    """By default the app's."""
    initial_delay_seconds: Annotated[int, Field(ge=1, le=60), WHOLE] | None = None
    """The wait before the first check."""
    period_seconds: Annotated[int, Field(ge=1, le=240), WHOLE] | None = None
    """The time between checks."""
    timeout_seconds: Annotated[int, Field(ge=1, le=240), WHOLE] | None = None
    """How long a check may take."""
    failure_threshold: Positive | None = None
    """The failures in a row that count as a failed probe: at most 240 for startup, 30 for liveness and 48 for readiness."""


def _probe(value: object) -> object:
    if isinstance(value, dict | ProbeSettings):
        return value
    if str(value).startswith("/"):
        return {"path": value}
    if str(value).lower() == "tcp":
        return {"tcp": True}
    try:
        return {} if switch(value) else None
    except ValueError:
        raise ValueError(
            f"{shown(value)} is not a probe. Write a path such as /healthz, tcp, off, or a map."
        ) from None


Probe = Annotated[ProbeSettings | None, BeforeValidator(_probe), Also("string", "boolean")]


class ProbesSettings(Model):
    startup: Annotated[Probe, SECTION] = None
    """Holds back the other two until it passes. A path, `tcp`, `off` (the default), or a map."""
    liveness: Probe = Field(default_factory=ProbeSettings)
    """Restarts a container that fails it. A path, `tcp`, `off`, or a map."""
    readiness: Probe = Field(default_factory=ProbeSettings)
    """Keeps requests from a replica that fails it. A path, `tcp`, `off`, or a map."""

    @property
    def active(self) -> dict[str, ProbeSettings]:
        return {kind: probe for kind, probe in self if probe}


def _for_both(value: Any) -> Any:
    if isinstance(value, dict | ProbesSettings):
        return value
    return dict.fromkeys(("liveness", "readiness"), value if _probe(value) is not None else "off")


Probes = Annotated[ProbesSettings, BeforeValidator(_for_both), Also("string", "boolean")]
