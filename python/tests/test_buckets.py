"""Inputs and outputs on a local server that speaks S3."""

import io

import boto3
import polars as pl
import pytest
from moto.moto_server.werkzeug_app import DomainDispatcherApplication
from moto.server import ThreadedMotoServer
from polars.testing import assert_frame_equal

import onefold


@pytest.fixture
def bucket(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "AWS_ALLOW_HTTP": "true",
        "AWS_ACCESS_KEY_ID": "tester",
        "AWS_SECRET_ACCESS_KEY": "sesame",
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    bucket = boto3.resource("s3").create_bucket(Bucket="lake")
    yield bucket
    bucket.objects.all().delete()
    server.stop()


def put(bucket, key, frame):
    frame.write_parquet(body := io.BytesIO())
    bucket.put_object(Key=key, Body=body.getvalue())


def table(bucket, key):
    return pl.read_parquet(bucket.Object(key).get()["Body"].read())


def keys(bucket, prefix):
    return {stored.key.removeprefix(prefix) for stored in bucket.objects.filter(Prefix=prefix)}


@pytest.mark.parametrize("address", ["exports/all", "exports/all/", "exports/all/*.parquet"])
def test_a_prefix_is_read_as_a_folder_is(bucket, command, records, result, address):
    put(bucket, "exports/all/1.parquet", records[:700])
    put(bucket, "exports/all/2.parquet", records[700:])
    put(bucket, "exports/allied.parquet", records[:5])
    bucket.put_object(Key="exports/all/_SUCCESS", Body=b"")
    command(f"dedupe s3://lake/{address} -o s3://lake/out")
    assert_frame_equal(table(bucket, "out/deduplicated.parquet"), result.deduplicated)


def test_a_run_replaces_its_own_objects_and_no_others(bucket, command, firms):
    put(bucket, "firms.parquet", firms)
    bucket.put_object(Key="out/notes.txt", Body=b"mine")
    command("dedupe s3://lake/firms.parquet -o s3://lake/out --pairs")
    before = keys(bucket, "out/")
    onefold.dedupe("s3://lake/firms.parquet").write("s3://lake/out")
    assert before - keys(bucket, "out/") == {"pairs.parquet"}
    assert {"notes.txt", "summary.json"} <= keys(bucket, "out/")


def test_an_object_of_several_parts_goes_both_ways(bucket, command, firms):
    noise = pl.Series(range(2_000_000)).hash().cast(pl.String)
    large = firms.with_columns(
        note=pl.Series([noise.gather_every(3, at).str.join().item() for at in range(3)])
    )
    put(bucket, "large.parquet", large)
    command("sync s3://lake/large.parquet --store s.db -o s3://lake/out")
    command("feed --store s.db -o s3://lake/feed.jsonl")
    assert bucket.Object("feed.jsonl").content_length > 16 << 20
    feed = pl.read_ndjson(bucket.Object("feed.jsonl").get()["Body"].read())
    assert set(feed["note"]) < set(large["note"])


def test_what_is_not_there_is_named_and_a_sync_changes_nothing(bucket, command, firms):
    assert "s3://lake/none.csv" in command("dedupe s3://lake/none.csv -o out", status=2).stderr
    firms.write_csv("f.csv")
    assert "s3://pond/out" in command("sync f.csv --store s.db -o s3://pond/out", status=2).stderr
    assert "no store" in command("status --store s.db", status=2).stderr


@pytest.mark.parametrize("address", ["firms.parquet", "firms.parquet/", "*.parquet", ""])
@pytest.mark.parametrize("marker", ["firms.parquet/", "firms.parquet", "firms.parquet_$folder$"])
def test_the_marker_of_a_folder_is_no_file(bucket, firms, address, marker):
    put(bucket, "spark/firms.parquet/part-0.parquet", firms)
    for key in (marker, "firms.parquet/_SUCCESS", "firms.parquet/empty.parquet/"):
        bucket.put_object(Key=f"spark/{key}", Body=b"")
    result = onefold.dedupe(f"s3://lake/spark/{address}")
    assert (result.summary["records"], result.summary["warnings"]) == (3, [])


def test_an_empty_object_is_still_a_file(bucket, command, firms):
    put(bucket, "firms/1.parquet", firms)
    bucket.put_object(Key="firms/2.parquet", Body=b"")
    assert "2.parquet" in command("dedupe s3://lake/firms -o out", status=2).stderr


@pytest.fixture
def refuse(bucket, monkeypatch):
    """A list of predicates for a test to fill. The server refuses a request that satisfies any of them."""
    serve = DomainDispatcherApplication.__call__
    tests = []

    def serve_unless_refused(self, request, start_response):
        if not any(test(request) for test in tests):
            return serve(self, request, start_response)
        start_response("400 Bad Request", [("Content-Type", "application/xml")])
        return [b"<Error><Code>NotImplemented</Code></Error>"]

    monkeypatch.setattr(DomainDispatcherApplication, "__call__", serve_unless_refused)
    yield tests
    tests.clear()


def test_a_server_without_delete_objects_is_written_to(bucket, refuse, command, firms):
    refuse.append(lambda request: request["QUERY_STRING"].startswith("delete"))
    firms.write_csv("f.csv")
    command("dedupe f.csv -o s3://lake/out --pairs")
    before = keys(bucket, "out/")
    command("dedupe f.csv -o s3://lake/out")
    assert before - keys(bucket, "out/") == {"pairs.parquet"}
    assert ".onefold-probe" not in before


def test_a_run_that_was_cut_short_does_not_bar_the_next(bucket, refuse, command, firms):
    firms.write_csv("f.csv")
    firms.head(2).write_csv("g.csv")
    command("dedupe f.csv -o s3://lake/out")
    refuse.append(lambda request: request["REQUEST_METHOD"] == "PUT" and "report" in request["PATH_INFO"])
    command("dedupe g.csv -o s3://lake/out --pairs", status=1)
    refuse.clear()
    command("dedupe f.csv -o s3://lake/out")
    assert "pairs.parquet" not in keys(bucket, "out/")


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_users_object_is_neither_removed_nor_replaced(bucket, command, firms, is_listed):
    firms.write_csv("f.csv")
    command("dedupe f.csv -o s3://lake/out --pairs")
    if not is_listed:
        bucket.Object("out/.onefold/files.json").delete()
    users = bucket.put_object(Key="out/clusters.csv", Body=b"mine")
    command("dedupe f.csv -o s3://lake/out")
    assert "pairs.parquet" not in keys(bucket, "out/")
    assert "clusters.csv" in command("dedupe f.csv -o s3://lake/out --output-format csv", status=2).stderr
    assert users.get()["Body"].read() == b"mine"
