"""The ledger's tables as they are now. A change here needs a migration, and a test holds that."""

import json
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    TypeDecorator,
    UniqueConstraint,
    types,
)

REVISION = "0006"
# Baselines, results and sightings name the default branch so, whatever git calls it.
DEFAULT_LINE = ""


class Moment(TypeDecorator[datetime]):
    """Stored in UTC, because SQLite keeps no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Text(TypeDecorator[str]):
    """PostgreSQL holds no NUL, and no driver takes half of a surrogate pair."""

    impl = types.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or (value.isascii() and "\0" not in value):
            return value
        return value.replace("\0", "\\u0000").encode(errors="backslashreplace").decode()


class Encoded(str):
    """The value of a JSON column as its text, made before the store's lock is taken."""


def encoded(value: Any) -> Encoded:
    return value if isinstance(value, Encoded) else Encoded(json.dumps(value))


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _link(name: str, table: str, nullable: bool = False) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.id"), nullable=nullable)


metadata = MetaData()

identity = Table("identity", metadata, Column("store_id", Text, primary_key=True))

runs = Table(
    "runs",
    metadata,
    _id(),
    _required("kind", Text),
    _required("suite", Text),
    _required("environment", Text),
    _required("branch", Text),
    _required("started_at", Moment),
    Column("commit_id", Text),
    Column("ci_url", Text),
    Column("suite_file", Text),
    Column("base_url", Text),
    Index("runs_by_time", "started_at"),
)

shards = Table(
    "shards",
    metadata,
    Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    _required("total", Integer),
    # What the shards of one run have in common, such as the id of their CI pipeline.
    _required("key", Text),
    Index("shards_by_key", "key"),
)

requests = Table(
    "requests",
    metadata,
    _id(),
    _required("suite", Text),
    _required("environment", Text),
    _required("name", Text),
    UniqueConstraint("suite", "environment", "name", name="one_request").ddl_if(dialect="sqlite"),
    # PostgreSQL's usual index holds no long text. There, the one writer keeps the names unique.
    Index("requests_by_name", "name", postgresql_using="hash"),
)

bodies = Table("bodies", metadata, Column("hash", Text, primary_key=True), _required("text", Text))

shapes = Table(
    "shapes",
    metadata,
    _id(),
    _required("hash", Text),
    _required("endpoint", Text),
    _required("status", Integer),
    Column("body_hash", Text, ForeignKey("bodies.hash"), nullable=False),
    _required("kind", Text),
    UniqueConstraint("hash", name="one_shape"),
    Index("shapes_by_body", "body_hash"),
)

shape_fields = Table(
    "shape_fields",
    metadata,
    _link("shape_id", "shapes"),
    _required("path", Text),
    _required("name", Text),
    _required("type", Text),
    Index("fields_by_shape", "shape_id"),
    Index("fields_by_name", "name"),
)

responses = Table(
    "responses",
    metadata,
    _id(),
    _link("request_id", "requests"),
    # Both are null for a sample that `accept --path` composed, which no service ever sent.
    _link("run_id", "runs", nullable=True),
    _link("shape_id", "shapes", nullable=True),
    _required("gist", Text),
    _required("method", Text),
    _required("url", Text),
    _required("status", Integer),
    _required("headers", JSON),
    Column("body_hash", Text, ForeignKey("bodies.hash"), nullable=False),
    _required("is_binary", Boolean),
    _required("elapsed_ms", Float),
    _required("captured_at", Moment),
    _required("definition", JSON),
    Column("echoes", JSON),
    Index("responses_by_shape", "shape_id", "gist", "id"),
    Index("responses_by_run", "run_id"),
    Index("responses_by_body", "body_hash"),
)

baselines = Table(
    "baselines",
    metadata,
    _id(),
    _link("request_id", "requests"),
    _required("line", Text),
    _required("version", Integer),
    _required("action", Text),
    _link("replaces_id", "baselines", nullable=True),
    _link("source_response_id", "responses", nullable=True),
    _required("carried", JSON),
    _required("definition", JSON),
    _required("summary", Text),
    _required("author", Text),
    Column("reason", Text),
    _required("created_at", Moment),
    # A version ends when it is undone, or when it is promoted and so leaves its branch.
    Column("ended_as", Text),
    Column("ended_by", Text),
    Column("ended_at", Moment),
    # The data behind the summary's words, where there is any.
    Column("details", JSON(none_as_null=True)),
    UniqueConstraint("request_id", "version", name="one_version"),
    Index("baselines_by_source", "source_response_id"),
)

baseline_samples = Table(
    "baseline_samples",
    metadata,
    _id(),
    _link("baseline_id", "baselines"),
    _required("variant", Integer),
    _link("response_id", "responses"),
    Index("samples_by_baseline", "baseline_id"),
    Index("samples_by_response", "response_id"),
)

sightings = Table(
    "sightings",
    metadata,
    _id(),
    _link("baseline_id", "baselines"),
    _required("line", Text),
    _required("sighting", JSON),
    Index("sightings_by_baseline", "baseline_id"),
)

results = Table(
    "results",
    metadata,
    _id(),
    _link("run_id", "runs"),
    _link("request_id", "requests"),
    _required("line", Text),
    _required("verdict", Text),
    # Judged, and with no finding above `info`, whatever --fail-on made of it.
    _required("is_clean", Boolean),
    _required("recorded", Boolean),
    _link("response_id", "responses", nullable=True),
    _link("shape_id", "shapes", nullable=True),
    _link("baseline_id", "baselines", nullable=True),
    Column("error", Text),
    _required("muted", JSON),
    _required("notes", JSON),
    # The response that it was compared with: a sample of its baseline, or a reference's.
    Column("compared_id", Integer),
    Column("details", JSON(none_as_null=True)),
    Index("results_by_run", "run_id"),
    Index("results_by_request", "request_id", "line", "id"),
    Index("results_by_shape", "shape_id", "request_id", "line", "id"),
    Index("results_by_response", "response_id"),
)

findings = Table(
    "findings",
    metadata,
    _id(),
    _link("result_id", "results"),
    _required("kind", Text),
    Column("path", Text),
    Column("before", Text),
    Column("after", Text),
    _required("message", Text),
    _required("count", Integer),
    Column("detail", Text),
    _link("first_run_id", "runs", nullable=True),
    _link("last_good_run_id", "runs", nullable=True),
    Column("known", Text),
    Column("memories", JSON(none_as_null=True)),
    Index("findings_by_result", "result_id"),
    Index("findings_by_first_run", "first_run_id"),
    Index("findings_by_last_good_run", "last_good_run_id"),
)

claims = Table(
    "claims",
    metadata,
    Column("key", Text, primary_key=True),
    _required("claimed_at", Moment),
    Index("claims_by_time", "claimed_at"),
)

threads = Table(
    "threads", metadata, Column("conversation", Text, primary_key=True), _link("run_id", "runs")
)

notices = Table(
    "notices",
    metadata,
    Column("audience", Text, primary_key=True),
    Column("request_id", Integer, ForeignKey("requests.id"), primary_key=True),
    Column("line", Text, primary_key=True),
    _required("findings", JSON),
    _required("conversation", Text),
)

approvals = Table(
    "approvals",
    metadata,
    _id(),
    _required("author", Text),
    _required("proposal", Text),
    Column("reason", Text),
    _required("approved_at", Moment),
)
