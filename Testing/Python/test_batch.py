import csv
import os
import signal
import threading
import time
from pathlib import Path

import psutil
import pytest
import SimpleITK as sitk
from conftest import assert_same, phantom

import clreg
from clreg._cluster import local_client

distributed = pytest.importorskip("distributed")


def cohort(count):
    sitk.WriteImage(phantom([96, 80]), "fixed.mha")
    for n in range(count):
        sitk.WriteImage(phantom([96, 80], n / 4), f"m{n}.mha")
    Path("pairs.csv").write_text("fixed;moving\n" + "".join(f"fixed.mha;m{n}.mha\n" for n in range(count)))


def rows_in(folder):
    with open(f"{folder}/summary.csv", newline="") as table:
        return [{**row, "seconds": ""} for row in csv.DictReader(table)]


def test_a_worker_that_is_killed_midway_loses_nothing(command):
    cohort(12)
    command("batch pairs.csv -o theirs --backend cpu")
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = min(client.run(os.getpid).values())
        done_at_the_kill = []

        def kill_one():
            deadline = time.monotonic() + 120
            while not list(Path("ours").glob("*/report.json")) and time.monotonic() < deadline:
                time.sleep(0.005)
            os.kill(victim, signal.SIGKILL)
            done_at_the_kill.append(len(list(Path("ours").glob("*/report.json"))))

        killer = threading.Thread(target=kill_one)
        killer.start()
        rows = clreg.batch("pairs.csv", "ours", client=client, backend="cpu")
        killer.join()
    assert 0 < done_at_the_kill[0] < 12
    assert [row["status"] for row in rows] == ["ok"] * 12
    assert rows_in("ours") == rows_in("theirs")
    for row in rows:
        ours, theirs = Path("ours", row["name"]), Path("theirs", row["name"])
        assert_same(sitk.ReadImage(ours / "warped.nii.gz"), sitk.ReadImage(theirs / "warped.nii.gz"))
        transforms = [sitk.ReadTransform(str(folder / "transform.h5")) for folder in (ours, theirs)]
        assert transforms[0].GetParameters() == transforms[1].GetParameters()
        assert 'data-volume="after">H4sI' in (ours / "report.html").read_text()


def test_with_no_client_it_resumes_what_the_command_began_and_reports_a_bad_pair(command):
    cohort(3)
    os.rename("m1.mha", "late.mha")
    os.remove("m2.mha")
    command("batch pairs.csv -o out --transform rigid", status=2)
    earlier = Path("out/1-m0/report.json").read_text()
    os.rename("late.mha", "m1.mha")
    rows = clreg.batch("pairs.csv", "out", transform="rigid")
    assert [row["status"] for row in rows] == ["ok", "ok", "failed"]
    assert "m2.mha" in rows[2]["message"]
    assert Path("out/1-m0/report.json").read_text() == earlier
    assert command("batch pairs.csv -o out --transform rigid", status=2).count("earlier run") == 2


def test_a_local_cluster_listens_only_for_its_own_messages():
    with local_client({"backend": "cpu"}) as client:
        workers = client.scheduler_info()["workers"]
        own = {client.scheduler.address, *workers, *(worker["nanny"] for worker in workers.values())}
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [socket for process in processes for socket in process.net_connections() if socket.status == "LISTEN"]
        assert {f"tcp://{socket.laddr.ip}:{socket.laddr.port}" for socket in sockets} == own
