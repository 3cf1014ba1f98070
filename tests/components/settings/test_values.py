"""Unambiguous spellings give the same settings as the clean file."""

import subprocess
import sys

import pytest
from hypothesis import given, note
from hypothesis import strategies as st
from pydantic import ValidationError

from components import Settings, SettingsError, parse_settings
from tests.support.refusals import BASE, warned
from tests.support.stacks import EXAMPLES, ROOT, SHOP, edited, settings_of

APP = "apps.orders-api"


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("location", "West Europe"),
        ("zoneRedundant", "yes"),
        ("protect", "True"),
        ("logRetentionDays", "90"),
        ("network.appsPrefixLength", "/23"),
        ("network.subnets", None),
        ("dapr.statestore.scopes", "orders-api"),
        ("dapr.statestore.scopes", ["orders-api", "orders-api"]),
        (f"{APP}.port", "8080"),
        (f"{APP}.cpu", "0.50"),
        (f"{APP}.memory", "1.0Gi"),
        (f"{APP}.memory", "1024Mi"),
        (f"{APP}.env", None),
    ],
)
def test_another_spelling(path, value):
    assert parse_settings(edited(BASE, {path: value})) == parse_settings(BASE)


def test_an_empty_entry_means_all_defaults():
    settings = parse_settings(
        edited(BASE, {"queues.audit": None, f"{APP}.ingress": None, f"{APP}.scale": None})
    )
    app = settings.apps["orders-api"]
    assert settings.queues["audit"].senders == ()
    assert app.ingress.reach == "environment"
    assert (app.scale.min_replicas, app.scale.max_replicas) == (1, 10)


def test_settings_are_frozen():
    with pytest.raises(ValidationError, match="frozen"):
        parse_settings(BASE).workload = "other"


def paths_in(value, path=()):
    for key, item in value.items() if isinstance(value, dict) else ():
        yield ".".join((*path, key))
        yield from paths_in(item, (*path, key))


junk = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-5, 5000)
    | st.floats(allow_nan=False)
    | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=4,
)


def test_junk_anywhere_is_accepted_or_refused_and_never_crashes():
    bases = {file: settings_of(file) for file in (SHOP, *EXAMPLES)}
    paths = {file: sorted(paths_in(base)) for file, base in bases.items()}

    @given(junk, st.randoms(use_true_random=True))
    def check(value, draw):
        for file, base in bases.items():
            path = draw.choice(paths[file])
            note(f"{file.name}: {path}")
            try:
                settings = parse_settings(edited(base, {path: value}))
            except SettingsError as refusal:
                assert refusal.faults
                assert not any("is not valid:" in fault.message for fault in refusal.faults)
            else:
                assert isinstance(settings, Settings)

    check()


def test_settings_import_no_provider():
    code = "import sys, components; components.load_settings; print([m for m in sys.modules if m.startswith('pulumi_')])"
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "[]"
    )


QUIET = {"workloadProfiles.D4.minNodes": 0}
TOPICS = "dapr.orders-pubsub.topics"


@pytest.mark.parametrize(
    ("changes", "path"),
    [
        ({"workloadProfiles.D4.minNodes": 1}, "workloadProfiles.D4"),
        ({f"{TOPICS}.audit": {"publishers": ["orders-api"]}}, f"{TOPICS}.audit"),
        ({"dapr.empty": {"type": "servicebus", "scopes": ["orders-api"]}}, "dapr.empty"),
        ({f"{APP}.scale.minReplicas": 0}, f"{APP}.scale.minReplicas"),
        ({"network.gateway": "none"}, f"{APP}.ingress.reach"),
        ({f"{APP}.ingress.allow.office": "192.168.0.0/24"}, f"{APP}.ingress.allow"),
    ],
)
def test_a_warning(changes, path):
    assert list(warned(QUIET | changes)) == [path]


def test_sound_settings_get_no_warning():
    assert warned({f"{APP}.profile": "D4"}) == {}
    assert warned({}, settings_of(SHOP)) == {}
