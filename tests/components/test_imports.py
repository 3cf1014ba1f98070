"""Importing the SDK is most of a run's time, so a stack pays only for the services that it uses."""

import subprocess
import sys

import pytest

from tests.support.stacks import ROOT

pytestmark = pytest.mark.programs

# What prod loaded under 0.1.0.
RELEASED = {
    *("app", "authorization", "containerregistry", "cosmosdb", "keyvault", "managedidentity"),
    *("monitor", "network", "operationalinsights", "privatedns", "resources", "servicebus"),
}
PROGRAM = """
import sys
from tests.support.mocked import deployed
from tests.support.stacks import PROD, settings_of

deployed({"environment": "prod", **settings_of(PROD)})
# The SDK registers a lazy stub for every service. One that was loaded has submodules.
parts = (name.split(".") for name in list(sys.modules))
print(*{it[1] for it in parts if it[0] == "pulumi_azure_native" and len(it) > 2})
"""


def test_prod_loads_no_more_of_the_sdk_than_it_did_when_released():
    loaded = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=ROOT, text=True).split()
    assert "app" in loaded
    assert set(loaded) <= RELEASED
