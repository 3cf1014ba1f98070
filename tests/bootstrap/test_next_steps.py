"""The commands to paste, run by a shell, and held against the workflows that rely on them."""

import re
import subprocess

import pytest
import yaml

from components import testing
from tests.support.stacks import ROOT

pytestmark = pytest.mark.programs


def calls(commands):
    """Each call's arguments, as a shell hands them to gh or pulumi."""
    record = 'if [ "$2" = user ]; then echo 42; else printf "%s\\t" "$@"; echo; fi'
    script = f'gh() {{ {record}; }}\npulumi() {{ gh $PULUMI_BACKEND_URL "$@"; }}\n{commands}'
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True)
    return [line.split("\t")[:-1] for line in done.stdout.splitlines()]


def test_the_stack_is_made_on_the_new_backend_with_the_new_key(bootstrap):
    outputs = bootstrap().outputs
    backend = outputs["backendUrl"]
    subscription = testing.SUBSCRIPTION.rpartition("/")[2]
    assert calls(outputs["stackCommands"]) == [
        [backend, "stack", "init", "prod", "--secrets-provider", outputs["secretsProvider"]],
        [backend, "config", "set", "azure-native:subscriptionId", subscription, "-s", "prod"],
    ]


def test_every_job_finds_its_environment_and_variables(bootstrap):
    variables = {}
    for call in calls(bootstrap(stagingRegistry=True).outputs["githubCommands"]):
        match call:
            case ["variable", "set", key, "--repo", "acme/shop", "--env", name, "--body", value]:
                variables.setdefault(name, {})[key] = value

    signs_in_as = {}
    for file in (ROOT / ".github/workflows").glob("*.yml"):
        for name, job in yaml.safe_load(file.read_bytes())["jobs"].items():
            if "environment" in job:
                given = variables[re.sub(r"\$\{\{.*?\}\}", "prod", job["environment"])]
                assert set(re.findall(r"vars\.(\w+)", str(job["env"]))) == given.keys()
                signs_in_as[name] = given["AZURE_CLIENT_ID"]

    reader, deployer, builder = (
        testing.guid("client", f"id-orders-prod-{it}") for it in ("reader", "deployer", "builder")
    )
    readers = dict.fromkeys(("preview", "plan", "drift"), reader)
    assert signs_in_as == readers | {"up": deployer, "build": builder}


def test_only_main_may_build_plan_or_deploy_and_deploying_takes_a_reviewer(bootstrap):
    made = calls(bootstrap(stagingRegistry=True).outputs["githubCommands"])
    path = "repos/acme/shop/environments/prod"

    assert {call[2] for call in made if "name=main" in call} == {
        f"{path}/deployment-branch-policies",
        f"{path}-read/deployment-branch-policies",
        f"{path}_build/deployment-branch-policies",
    }
    assert {
        path,
        "reviewers[][id]=42",
        "deployment_branch_policy[custom_branch_policies]=true",
    } <= set(made[-1])
