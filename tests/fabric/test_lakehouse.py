"""Lakehouses on Fabric: Livy, OneLake, shortcuts, barriers and Environments."""

import shutil

import pytest
from deltalake import DeltaTable
from fabric.cloud import DROP_AFTER, Refusal
from fabric.routes.onelake import add_lakehouse
from support.lakehouse import Lakehouse
from support.loading import counts, message
from support.project import ROOT, Project

NUMBER = "Schema: {n: int}"
CONFIGURATION = "workspace: Sales\nenvironment: Shared/Runtime\n"


@pytest.fixture
def wheel(project):
    name = f"weaver-{project.run('--version').stdout.split()[-1]}-py3-none-linux_x86_64.whl"
    project.write(name, b"PK\0")
    return name


@pytest.fixture
def environment(cloud):
    return cloud.add_item(cloud.add_workspace("Shared"), "Environment", "Runtime")["id"]


@pytest.fixture
def spark(fabric, cloud, sql, environment, wheel, tmp_path):
    """A project in Sales, whose Environment, in another workspace, holds Weaver."""
    cloud.onelake, cloud.sql = tmp_path / "onelake", sql
    cloud.state["libraries"][environment] = [wheel]
    fabric.write("workspace-config.yml", CONFIGURATION)
    return fabric


def lakehouse(project, cloud):
    lake = Lakehouse(project)
    lake.root = add_lakehouse(cloud, "Lake")
    project.write("workspace-config.yml", CONFIGURATION)
    return lake


def test_the_example_gives_the_rows_that_it_gives_locally(spark, cloud, sql, tmp_path):
    local = Project(tmp_path / "local")
    for project in (spark, local):
        shutil.copytree(ROOT / "examples", project.root, dirs_exist_ok=True)
    doors = add_lakehouse(cloud, "Doors")
    for name in ("Lending", "Reporting", "Footfall"):
        cloud.add_item(cloud.home, "Warehouse", name, connectionString=sql.address)
    spark.run("plan", "-o", "plan.wvp")
    assert not cloud.calls(path="livyapi")
    spark.run("exec", "plan.wvp")
    local.deploy()

    query = "SELECT Branch, Visitors, [Busiest day] FROM Visit.Branch ORDER BY Branch"
    rows = spark.rows(query, item="Warehouse/Footfall")
    assert rows == local.rows(query, item="Warehouse/Footfall") and len(rows) == 3
    assert DeltaTable(doors / "Tables/Visit/Hour").count() == 8
    assert len(cloud.calls("POST", "/sessions$")) == len(cloud.calls("DELETE", "/sessions/")) == 1

    cloud.requests.clear()
    cloud.page_size = 2
    assert spark.json("build")["actions"]["total"] == 0
    spark.run("load", "--dry-run")
    spark.run("load", "Warehouse/Footfall")
    assert not cloud.calls(path="livyapi|refreshMetadata")


def test_a_runtime_is_admitted_before_any_work(spark, cloud, sql, environment, wheel):
    lake = lakehouse(spark, cloud)
    lake.sql("T.One", "SELECT 1 AS n", NUMBER)
    spark.table("S.One", "SELECT 1 AS n")
    for libraries, words in (([], "cannot run Weaver"), (["weaver-0.0.1-x.whl"], "Weaver 0.0.1")):
        cloud.state["libraries"][environment] = libraries
        error = spark.fail("build")
        assert error["code"] == "runtime_not_admitted" and words in error["message"]
    assert "fabric environment publish" in spark.run("build", status=1).stderr
    cloud.inject("POST", "/sessions$", Refusal(430, "TooManyRequestsForCapacity", "Full.").reply)
    assert "cannot start a Spark session" in spark.fail("build")["message"]
    spark.write("workspace-config.yml", "workspace: Sales\n")
    assert spark.fail("build")["code"] == "missing_environment"
    assert lake.lacks("One") and ("Shop", "S", "One") not in sql.objects
    assert not cloud.state["livy"] and not (spark.root / ".weaver").exists()


def test_faults_between_the_runtime_and_spark(spark, cloud):
    lake = lakehouse(spark, cloud)
    lake.sql("T.Log", "SELECT 1 AS n", f"Incremental: true\n{NUMBER}")
    lake.python("T.Dies", "os._exit(1)", NUMBER, "import os")
    lake.python("T.Raises", "raise ValueError('naïve 🙂')", NUMBER)
    lake.shortcuts(W__One=("table", "logical", "Warehouse/Source/S.One"))
    cloud.add_item(cloud.home, "Warehouse", "Source", connectionString=cloud.sql.address)
    spark.table("S.One", "SELECT 1 AS n", item="Warehouse/Source")
    spark.shortcut("Warehouse/Shop/L.Log", "Lakehouse/Lake/Tables/T.Log")
    spark.table("S.Copy", "SELECT n FROM L.Log")
    lake.build()
    source = (lake.root / "Tables/W/One").resolve()

    lost = []

    def lose_the_commits_reply(request):
        if '\\"do\\":\\"commit' in request.json["code"]:
            lost.append(request.body)
            return DROP_AFTER
        return cloud.inject("POST", "/statements$", lose_the_commits_reply)

    cloud.inject("POST", "/statements$", lose_the_commits_reply)
    cloud.state["unsynchronised"]["T.Log"] = {"message": "Too wide."}
    names = ["--name", "T.(Log|Raises)", "--descendants", "--fault-tolerant", "--concurrency", 1]
    failure = spark.json("load", *names, status=1)
    nodes = {node["node_id"].rsplit("/", 1)[1]: node for node in failure["report"]["nodes"]}
    assert counts(nodes["T.Log"]) == (1, 1, 0, 0, 0) and lake.records("T.Log", "n") == [(1,)]
    assert [call.body for call in cloud.calls("POST", "/statements$")].count(lost[0]) == 1
    assert message(nodes["T.Raises"]) == ("dispatch_exception", "ValueError: naïve 🙂")
    code, text = message(nodes["Lake"])
    assert code == "endpoint_refresh_failure" and "T.Log failed: Too wide." in text
    assert nodes["S.Copy"]["status"] == "blocked"
    assert "The driver exited." in spark.fail("load", "--name", "T.Dies")["message"]

    lake.shortcuts()
    lake.build()
    assert not (lake.root / "Tables/W/One").exists() and (source / "_delta_log").exists()
